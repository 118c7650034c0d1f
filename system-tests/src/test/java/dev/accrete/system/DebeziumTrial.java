package dev.accrete.system;

import static dev.accrete.system.DebeziumRig.CONNECT;
import static dev.accrete.system.DebeziumRig.PROJECT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.accrete.core.schema.TableId;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

/** What scripts/test-debezium runs beside the scenarios: each format, kills, and what cannot be read. */
class DebeziumTrial {
    private static final int LARGE = 30_000;

    private static final String MYSQL_TABLE = """
            CREATE TABLE t (id INT PRIMARY KEY, big BIGINT UNSIGNED, d DECIMAL(9,2), f FLOAT, b BINARY(3), l BLOB, bits BIT(12),
              e ENUM('x','y'), j JSON, day DATE, span TIME(6), at DATETIME, fine DATETIME(6), ts TIMESTAMP(3) NULL, p POINT)""";
    private static final String MYSQL_ROW = """
            INSERT INTO t VALUES (1, 18446744073709551615, -1.5, 0.1, x'ff00', x'005c80', 257, 'y', '{"k": [1.5, 1e300, "a,b: c"]}',
              '0001-01-01', '-838:59:58.5', '1969-12-31 23:59:59', '9999-12-31 23:59:59.999999', '2024-01-02 03:04:05.6', POINT(1, 2))""";
    private static final String POSTGRES_TABLE = """
            CREATE TABLE t (id int PRIMARY KEY, d numeric(9,2), f real, ok boolean, b bytea, day date, span time, near timestamp(3),
              fine timestamp, ts timestamptz, u uuid, j jsonb, words text[], bits bit(5), large text, blob bytea)""";
    private static final String POSTGRES_ROW = """
            INSERT INTO t VALUES (1, -1.5, 0.1, true, '\\x00ff', '0044-03-15 BC', '24:00', '1969-12-31 23:59:59.5', '1500-01-02 03:04:05.000001',
              '2024-01-02 03:04:05.6+02', gen_random_uuid(), '{"n": 1.50}', '{"a b","",NULL,"NULL",c}', '00101', repeat('x', 3000), repeat('y', 3000)::bytea)""";

    private static void sync(List<Source> sources) {
        TableId[] tables = sources.stream().map(source -> source.id).toArray(TableId[]::new);
        Accrete.eventually().untilAsserted(() -> PROJECT.sync(tables));
    }

    private static List<Source> onboard(List<Source> sources) {
        sources.forEach(source -> PROJECT.onboard(source.name));
        sync(sources);
        return sources;
    }

    private static boolean isPostgres(Source source) {
        return source.name.startsWith("pg");
    }

    @Test
    void everyFormatGivesTheValuesThatAQueryDoes() {
        List<Source> sources = onboard(DebeziumRig.SOURCES.stream()
                .map(name -> DebeziumRig.database(name, "values"))
                .map(source -> isPostgres(source)
                        ? source.sql(
                                POSTGRES_TABLE,
                                "ALTER TABLE t ALTER large SET STORAGE EXTERNAL, ALTER blob SET STORAGE EXTERNAL")
                        : source.sql(MYSQL_TABLE))
                .toList());
        sources.forEach(source -> source.sql(
                isPostgres(source) ? POSTGRES_ROW : MYSQL_ROW,
                "INSERT INTO t (id) VALUES (2), (3)",
                "UPDATE t SET d = 7 WHERE id = 1",
                "UPDATE t SET id = 9 WHERE id = 1",
                "DELETE FROM t WHERE id = 2"));
        sync(sources);
        sources.forEach(source -> source.sql("ALTER TABLE t ADD late INT", "INSERT INTO t (id, late) VALUES (4, 44)"));
        sync(sources);

        for (Source source : sources) {
            assertThat(PROJECT.succeed("verify", source.name)).contains("equal to the source");
            assertThat(Rows.column(source.base(), "id")).containsExactlyInAnyOrder(3, 4, 9);
            assertThat(Rows.records(source.cdc())).as(source.name).hasSize(8);
        }
    }

    @Test
    void aWorkerThatIsKilledInsideATransactionLosesAndDoublesNothing() {
        List<Source> sources = onboard(List.of("myjson", "mybare", "pgbare").stream()
                .map(name -> DebeziumRig.database(name, "kills").sql(OnSharedProject.TABLE))
                .toList());
        for (Source source : sources) {
            String topic = source.id.source() + "." + source.table;
            source.sql("INSERT INTO t VALUES (0, 0, 'first')", "UPDATE t SET n = 1");
            if (isPostgres(source)) {
                source.sql("INSERT INTO t SELECT n, n, 'filler' FROM generate_series(1, " + LARGE + ") n");
            } else {
                source.fill(LARGE, "n, n, 'filler'");
            }
            source.sql("UPDATE t SET n = 2 WHERE id = 0");
            await().atMost(Accrete.PATIENCE)
                    .pollInterval(Duration.ofMillis(20))
                    .until(() -> CONNECT.messages(topic) > LARGE / 6);
            CONNECT.kill();
            assertThat(CONNECT.messages(topic))
                    .as("the kill came in the middle")
                    .isLessThan(LARGE);
            PROJECT.engine("capture-" + source.id.source()).destroyForcibly();
            CONNECT.start();
            sync(List.of(source));

            assertThat(Rows.records(source.assertCurrent().cdc())).hasSize(LARGE + 3);
        }
        sync(sources);
        sources.forEach(Source::assertCurrent);
    }

    @Test
    void aMessageThatCannotBeReadHoldsItsOwnTableAndAMaskedValueIsNeverStored()
            throws ExecutionException, InterruptedException {
        Source spoiled = DebeziumRig.database("pgbare", "spoiled").sql(OnSharedProject.TABLE, OnSharedProject.ROWS);
        Source masked = DebeziumRig.database("pgbare", "masked")
                .sql(OnSharedProject.TABLE)
                .sink("columns: {note: {mask: 'null'}}");
        List<Source> both = onboard(List.of(spoiled, masked));
        List<String> before = spoiled.rows();

        try (KafkaProducer<String, String> producer =
                new KafkaProducer<>(CONNECT.clientSettings(), new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>("pgbare." + spoiled.table, "not JSON"))
                    .get();
        }
        masked.sql(OnSharedProject.ROWS);
        sync(both);

        spoiled.assertHeld("incomplete-log", before);
        assertThat(Rows.column(masked.cdc(), "note")).hasSize(3).containsOnlyNulls();
        spoiled.sql("UPDATE t SET n = 5")
                .reonboard()
                .sync("DELETE FROM t WHERE id = 1")
                .assertCurrent();
    }

    @Test
    void withoutKafkaConnectInitNamesWhatTheMessagesDoNotShow() {
        Accrete other = new Accrete();
        String url = DebeziumRig.url("mybare");

        assertThat(other.call("init", url, "--debezium", CONNECT.topics("none")).error())
                .contains("provide.transaction.metadata=true", "heartbeat.action.query", "include.schema.changes=true");
        assertThat(other.call("init", url, "--debezium", CONNECT.topics("mybare"))
                        .error())
                .contains("skipped.operations=none", "replace.null.with.default=false", "decimal.handling.mode")
                .doesNotContain("provide.transaction.metadata", "heartbeat");
        assertThat(other.call("init", url, "--debezium", CONNECT.topics("myavro"))
                        .error())
                .contains("--registry");
        Accrete.Result unlisted =
                other.call("init", url, "--debezium", CONNECT.topics("none"), "--connect", CONNECT.address);
        assertThat(unlisted.error()).contains("no connector whose topic.prefix is none");
        assertThat(unlisted.exitCode()).isEqualTo(3);
        assertThat(other.read("accrete.yaml")).isEmpty();
        other.succeed(
                "init",
                DebeziumRig.url("myjson"),
                "--debezium",
                CONNECT.topics("myjson"),
                "--connector-setting",
                "skipped.operations=none",
                "--connector-setting",
                "value.converter.replace.null.with.default=false");
        assertThat(other.read("accrete.yaml"))
                .contains("url: mysql://reader@", "prefix: myjson", "skipped.operations: none");
    }
}
