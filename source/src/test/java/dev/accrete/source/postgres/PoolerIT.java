package dev.accrete.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.Loopback;
import dev.accrete.source.ServerProcess;
import dev.accrete.source.SourceDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** PgBouncer, with one server connection that its clients get in turn. */
class PoolerIT {
    private static final TableName TABLE = new TableName("public", "t");

    @Test
    void nothingIsLeftOnTheSessionThatTheApplicationGetsNext(@TempDir Path folder)
            throws IOException, InterruptedException, SQLException {
        Optional<Path> program =
                ServerProcess.programs("pgbouncer", List.of("/usr/sbin")).findFirst();
        assumeTrue(program.isPresent(), "PgBouncer is not installed");
        try (ScratchPostgres server = ScratchPostgres.start("bytea_output=escape");
                PostgresConnection admin = new PostgresConnection(server.endpoint())) {
            admin.execute(
                    "CREATE TABLE public.t (id int PRIMARY KEY, b bytea); INSERT INTO public.t VALUES (1, 'a'), (2, 'b')");
            Endpoint pooled = new Endpoint(Dialect.POSTGRES, Loopback.HOST, Loopback.freePort(), "postgres", "")
                    .withDatabase("postgres")
                    .withSlot("accrete_test");
            Path settings = Files.writeString(folder.resolve("pgbouncer.ini"), settings(server.endpoint(), pooled));
            Process pooler = new ProcessBuilder(program.get().toString(), settings.toString())
                    .redirectErrorStream(true)
                    .start();
            try {
                assertThat(pooler.inputReader().lines().anyMatch(line -> line.contains("process up")))
                        .as("PgBouncer started")
                        .isTrue();
                try (SourceDatabase source = SourceDatabase.open(pooled)) {
                    assertThatThrownBy(source::checkReady).hasMessageContaining("connection pooler");
                    // The driver would name a statement on the server at its fifth use.
                    for (int i = 0; i < 6; i++) {
                        assertThat(source.tables()).containsExactly(TABLE);
                    }
                    Shape shape = source.describe(TABLE).orElseThrow();
                    assertThat(source.reader(TABLE, shape)
                                    .read("SELECT b FROM public.t", shape.key(), List.of(), List.of()))
                            .toIterable()
                            .extracting(row -> row.get("b"))
                            .containsExactly("YQ==", "Yg==");
                }
                assertThat(leftovers(pooled)).isEmpty();
            } finally {
                pooler.destroyForcibly().waitFor();
            }
        }
    }

    private static String settings(Endpoint server, Endpoint pooled) {
        return """
                [databases]
                postgres = host=%s port=%d user=postgres password=%s
                [pgbouncer]
                listen_addr = %s
                listen_port = %d
                unix_socket_dir =
                auth_type = any
                pool_mode = transaction
                default_pool_size = 1
                ignore_startup_parameters = extra_float_digits, replication
                """.formatted(server.host(), server.port(), server.password(), pooled.host(), pooled.port())
                + (System.getProperty("user.name").equals("root") ? "user = nobody\n" : "");
    }

    /** What a client finds on its session, but for the settings that PgBouncer sets for each client. */
    private static String leftovers(Endpoint pooled) throws SQLException {
        try (Connection application = DriverManager.getConnection(
                        "jdbc:postgresql://" + pooled.host() + ":" + pooled.port() + "/postgres", "postgres", "");
                Statement statement = application.createStatement();
                ResultSet found = statement.executeQuery(
                        "SELECT concat((SELECT string_agg(name, ' ') FROM pg_settings WHERE source = 'session'"
                                + " AND name NOT IN ('application_name', 'client_encoding', 'DateStyle', 'TimeZone') AND name !~ '^transaction_'),"
                                + " (SELECT string_agg(statement, ' ') FROM pg_prepared_statements))")) {
            found.next();
            return found.getString(1);
        }
    }
}
