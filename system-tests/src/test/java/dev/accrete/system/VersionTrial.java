package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.source.ScratchServer;
import dev.accrete.source.postgres.ScratchPostgres;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table's life on the server that is first on the PATH, from its log and from Debezium's topics. scripts/test-versions runs it for each version. */
class VersionTrial {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void mysql(boolean throughDebezium) {
        try (ScratchServer server = Shared.mysql()) {
            live(
                    server,
                    throughDebezium,
                    "SELECT @@version",
                    "MODIFY",
                    "CREATE TABLE t (id INT PRIMARY KEY, n INT, note VARCHAR(20), price DECIMAL(9,2), at DATETIME(6),"
                            + " kind ENUM('a', 'b'), bytes BLOB, doc JSON, place POINT)",
                    "INSERT INTO t VALUES (%d, 1, 'é😀', -1.50, '2027-01-14 09:30:12.345678', 'b', x'00FF', '{\"a\": [1]}', POINT(1, 2))");
        }
    }

    @Test
    void mariadb() {
        try (ScratchServer server = Shared.mariaDb()) {
            live(
                    server,
                    false,
                    "SELECT @@version",
                    "MODIFY",
                    "CREATE TABLE t (id INT PRIMARY KEY, n INT, note VARCHAR(20), price DECIMAL(9,2), at DATETIME(6),"
                            + " address INET6, bytes BLOB COMPRESSED, doc JSON, place POINT)",
                    "INSERT INTO t VALUES (%d, 1, 'é😀', -1.50, '2027-01-14 09:30:12.345678', '1::', x'00FF', '{\"a\": [1]}', POINT(1, 2))");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void postgres(boolean throughDebezium) throws Exception {
        try (ScratchServer server = ScratchPostgres.start()) {
            live(
                    server,
                    throughDebezium,
                    "SHOW server_version",
                    "ALTER",
                    "CREATE TABLE t (id int PRIMARY KEY, n int, note varchar(20), price numeric(9,2), day date, ok boolean,"
                            + " doc jsonb, large text); ALTER TABLE t ALTER large SET STORAGE EXTERNAL",
                    "INSERT INTO t VALUES (%d, 1, 'é😀', -1.50, '2027-01-14', true, '{\"a\": [1]}', repeat('x', 9000))");
        }
    }

    @Test
    void extensions() throws Exception {
        try (ScratchServer server = ScratchPostgres.start()) {
            live(
                    server,
                    false,
                    "SHOW server_version",
                    "ALTER",
                    "CREATE EXTENSION postgis; CREATE EXTENSION vector; CREATE TABLE t (id int PRIMARY KEY, n int, note varchar(20),"
                            + " place geometry(Point, 4326), area geography, embedding vector(3), sparse sparsevec)",
                    "INSERT INTO t VALUES (%d, 1, 'a', 'SRID=4326;POINT(1 2)', 'POLYGON((0 0, 1 0, 1 1, 0 0))', '[0.1,-2,3e10]', '{1:0.5}/9')");
        }
    }

    private static Accrete project(ScratchServer server, KafkaConnect connect) {
        Accrete accrete = new Accrete();
        connect.add("main", server.endpoint(), "db[0-9]+[.]t", "");
        connect.start();
        connect.init(accrete, "main", server.endpoint());
        accrete.configure(Accrete.QUICK_ENGINES);
        return accrete;
    }

    /** {@code retype} is the word that changes a column's type, and {@code insert} has a place for the key. */
    private static void live(
            ScratchServer server,
            boolean throughDebezium,
            String askVersion,
            String retype,
            String create,
            String insert) {
        try (KafkaConnect connect = throughDebezium ? new KafkaConnect() : null;
                Accrete accrete = throughDebezium ? project(server, connect) : Accrete.on(server, "");
                Source source = new Source(server.endpoint(), accrete, "main")) {
            assertThat(source.server.string(askVersion)).startsWith(System.getenv("SERVER_VERSION") + ".");
            accrete.run();
            source.onboard(create, insert.formatted(1), insert.formatted(2)).assertCurrent();
            source.sync(insert.formatted(3), "UPDATE t SET id = id + 10, n = 2", "DELETE FROM t WHERE id = 12")
                    .assertCurrent();
            source.sync(
                            "ALTER TABLE t ADD tier INT NOT NULL DEFAULT 7",
                            "ALTER TABLE t " + retype + (retype.equals("ALTER") ? " n TYPE" : " n") + " BIGINT",
                            "UPDATE t SET n = 5000000000 WHERE id = 11")
                    .assertCurrent();
            List<String> before = source.rows();

            accrete.engine("capture-main").destroyForcibly();
            source.sql("ALTER TABLE t RENAME COLUMN note TO remark", "UPDATE t SET remark = 'later'");
            accrete.settle();
            source.assertHeld("rename-column", before).approve("rename-column", "note");
            source.sync().assertCurrent();
            accrete.succeed("verify");
        }
    }
}
