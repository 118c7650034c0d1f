package dev.accrete.gate.postgres;

import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.text.Names;
import dev.accrete.gate.Scratch;
import dev.accrete.gate.Session;
import dev.accrete.source.ScratchServer;
import dev.accrete.source.postgres.PostgresConnection;
import dev.accrete.source.postgres.ScratchPostgres;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL server, on which each session gets a new database. */
public final class PostgresScratch implements Scratch {
    private static final String DATABASE = "accrete_check";
    private static final String ROLES = "SELECT rolname FROM pg_roles";

    private final PostgresConnection admin;
    private final List<String> roles;
    private final @Nullable ScratchServer own;

    private PostgresScratch(Endpoint endpoint, @Nullable ScratchServer own) {
        this.own = own;
        admin = new PostgresConnection(endpoint);
        roles = admin.strings(ROLES);
    }

    public static PostgresScratch start() throws IOException, InterruptedException {
        ScratchPostgres server = ScratchPostgres.start("full_page_writes=off", "max_locks_per_transaction=1024");
        return new PostgresScratch(server.endpoint(), server);
    }

    public static PostgresScratch checked(Endpoint endpoint) {
        try (PostgresConnection server = new PostgresConnection(endpoint)) {
            server.strings(
                            "SELECT oid::regclass::text FROM pg_class WHERE oid >= 16384 UNION ALL SELECT 'the database ' || datname FROM pg_database"
                                    + " WHERE NOT datistemplate AND datname NOT IN ('postgres', current_database()) LIMIT 1")
                    .forEach(object -> {
                        throw Scratch.notEmpty(endpoint, object);
                    });
            if (!endpoint.database().equals("postgres")
                    && server.isTrue("SELECT true FROM pg_database WHERE datname = 'postgres'")) {
                try (PostgresConnection usual = new PostgresConnection(endpoint.withDatabase("postgres"))) {
                    usual.strings("SELECT oid::regclass FROM pg_class WHERE oid >= 16384 LIMIT 1")
                            .forEach(object -> {
                                throw Scratch.notEmpty(endpoint, object + " in the database postgres");
                            });
                }
            }
            if (!server.isTrue(
                    "SELECT rolsuper AND current_setting('wal_level') = 'logical' FROM pg_roles WHERE rolname = current_user")) {
                throw AccreteException.usage(
                        endpoint + " cannot show what DDL does",
                        "start the scratch server with wal_level=logical, and use its superuser");
            }
        }
        return new PostgresScratch(endpoint, null);
    }

    @Override
    public Session session(String schema) {
        admin.execute("CREATE DATABASE " + DATABASE + " TEMPLATE template0");
        return new PostgresSession(admin.endpoint().withDatabase(DATABASE).withSlot(DATABASE), schema);
    }

    @Override
    public void clear() {
        // A migration tool may have left a connection open. Any other database stays, since it may be someone else's.
        admin.execute("DROP DATABASE IF EXISTS " + DATABASE + " WITH (FORCE)");
        admin.strings(ROLES).stream()
                .filter(role -> !roles.contains(role))
                .forEach(role -> admin.execute("DROP ROLE " + Names.doubleQuotes(role)));
    }

    @Override
    public void close() {
        try (own;
                admin) {
            if (own == null) {
                clear();
            }
        }
    }
}
