package dev.accrete.gate.mysql;

import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.text.Names;
import dev.accrete.gate.Scratch;
import dev.accrete.gate.Session;
import dev.accrete.source.Folders;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.ScratchMySql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A MySQL or MariaDB server, whose databases the SQL makes itself. */
public final class MySqlScratch implements Scratch {
    private static final String DATABASES =
            "SELECT schema_name FROM information_schema.schemata WHERE schema_name NOT IN ('mysql', 'sys', 'performance_schema', 'information_schema')";

    private final MySqlConnection admin;
    private final List<String> found;
    private final @Nullable Runnable stop;

    /** {@code stop} ends a server that was started here. The user's own is emptied again instead. */
    private MySqlScratch(Endpoint endpoint, @Nullable Runnable stop) {
        this.stop = stop;
        admin = new MySqlConnection(endpoint);
        found = admin.strings(DATABASES);
    }

    public static MySqlScratch start(Consumer<String> progress) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("accrete-check-");
        ScratchMySql server = ScratchMySql.start(
                folder,
                progress,
                "--innodb-doublewrite=OFF",
                "--innodb-flush-method=nosync",
                "--log-bin-trust-function-creators");
        return owning(server, folder);
    }

    public static MySqlScratch startMariaDb() throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("accrete-check-");
        return owning(
                ScratchMySql.startMariaDb(folder, "--innodb-doublewrite=OFF", "--log-bin-trust-function-creators"),
                folder);
    }

    private static MySqlScratch owning(ScratchMySql server, Path folder) {
        return new MySqlScratch(server.endpoint(), () -> {
            server.close();
            Folders.discard(folder);
        });
    }

    public static MySqlScratch checked(Endpoint endpoint) {
        try (MySqlConnection server = new MySqlConnection(endpoint);
                SourceDatabase source = SourceDatabase.open(endpoint)) {
            if (server.strings("SHOW GRANTS").stream()
                    .noneMatch(grant -> grant.matches("GRANT .*\\b(ALL PRIVILEGES|SELECT)\\b.* ON \\*\\.\\* TO .*"))) {
                throw AccreteException.usage(
                        endpoint + " cannot see every database, so it is not known to be empty",
                        "use the scratch server's root account");
            }
            Stream.of(
                            "table_schema, '.', table_name) FROM information_schema.tables WHERE table_schema",
                            "routine_schema, '.', routine_name) FROM information_schema.routines WHERE routine_schema",
                            "event_schema, '.', event_name) FROM information_schema.events WHERE event_schema")
                    .flatMap(objects ->
                            server.strings("SELECT CONCAT(" + objects + " IN (" + DATABASES + ") LIMIT 1").stream())
                    .forEach(object -> {
                        throw Scratch.notEmpty(endpoint, object);
                    });
            source.checkReady();
        }
        return new MySqlScratch(endpoint, null);
    }

    public MySqlConnection admin() {
        return admin;
    }

    @Override
    public Session session(String database) {
        MySqlConnection session = new MySqlConnection(admin.endpoint());
        session.execute("SET sql_mode = DEFAULT, time_zone = DEFAULT");
        session.execute("CREATE DATABASE IF NOT EXISTS " + Names.backticks(database));
        session.execute("USE " + Names.backticks(database));
        return new MySqlSession(session, admin, database);
    }

    @Override
    public void clear() {
        admin.execute("SET foreign_key_checks = 0, lock_wait_timeout = 60");
        for (String database : admin.strings(DATABASES)) {
            String definition = admin.query(
                            "SHOW CREATE DATABASE " + Names.backticks(database), row -> row.getString(2))
                    .get(0);
            admin.execute("DROP DATABASE " + Names.backticks(database));
            if (found.contains(database)) {
                admin.execute(definition);
            }
        }
    }

    @Override
    public void close() {
        try (admin) {
            if (stop == null) {
                clear();
            }
        }
        if (stop != null) {
            stop.run();
        }
    }
}
