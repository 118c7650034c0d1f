package dev.accrete.system;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.awaitility.Awaitility.await;

import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.state.AuditEntry;
import dev.accrete.plan.facts.State;
import dev.accrete.source.SqlConnection;
import dev.accrete.source.postgres.PostgresConnection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;

@Execution(ExecutionMode.CONCURRENT)
class PostgresIT {
    private static final String LARGE = "ALTER TABLE t ADD body text, ALTER body SET STORAGE EXTERNAL";

    /** A new slot waits for every open transaction on the server, and a sync waits for every source's slot. */
    private static final String NEW_SLOTS = "new slots";

    private final Source source = new Source(Mixed.POSTGRES.endpoint(), Mixed.PROJECT, "pg");

    @AfterEach
    void offboard() {
        try (source) {
            source.offboard();
        }
    }

    @Test
    void largeValuesSurviveChangesOfKeyAndPartition() {
        source.onboard(
                "CREATE TABLE t (id int PRIMARY KEY, n int, body text) PARTITION BY RANGE (id)",
                "ALTER TABLE t ALTER body SET STORAGE EXTERNAL",
                "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (100)",
                "INSERT INTO t SELECT i, 0, repeat(i::text, 5000) FROM generate_series(1, 6) i");
        source.sync(
                        "UPDATE t SET id = 11 WHERE id = 1",
                        "UPDATE t SET id = 1 WHERE id = 2",
                        "UPDATE t SET id = 21 WHERE id = 11",
                        "UPDATE t SET id = 2 WHERE id = 21",
                        "UPDATE t SET body = repeat('x', 6000) WHERE id = 3",
                        "UPDATE t SET id = 13 WHERE id = 3",
                        "UPDATE t SET body = NULL WHERE id = 4",
                        "UPDATE t SET n = n + 1",
                        "CREATE TABLE high (body text, n int, id int NOT NULL)",
                        "ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (100) TO (200)",
                        "UPDATE t SET id = 105 WHERE id = 5")
                .assertCurrent();
        assertThat(Rows.column(source.cdc(), "_accrete_raw"))
                .anyMatch(raw -> String.valueOf(raw).contains("\"unchanged\":[\"body\"]"));
        source.sync(
                        "ALTER TABLE t ALTER n TYPE bigint",
                        "UPDATE t SET id = 16 WHERE id = 6",
                        "ALTER TABLE t ADD more text DEFAULT repeat('m', 3000)",
                        "UPDATE t SET n = 7")
                .assertCurrent();
        assertThat(source.history()).extracting(AuditEntry::outcome).contains("proven harmless", "backfilled");
    }

    @Test
    void aDefaultThatTheServerKeepsOnceIsNotReadAndAVolatileOneIs() {
        source.accrete.onboard(source.sql(
                        "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id)",
                        "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (1000)",
                        "CREATE TABLE high PARTITION OF t FOR VALUES FROM (1000) TO (2000)",
                        "INSERT INTO t SELECT generate_series(1, 1100)")
                .name);
        source.sink("format-version: 3").sync();
        source.sync(
                        "ALTER TABLE t ADD tier int NOT NULL DEFAULT 3, ADD since text DEFAULT now()",
                        "UPDATE t SET tier = 4 WHERE id = 1")
                .assertCurrent();
        assertThat(source.base().schema().findField("tier").initialDefault()).isEqualTo(3);

        // The first few hundred rows all get the same value, so a sample would not tell.
        source.sync("CREATE SEQUENCE counter", "ALTER TABLE t ADD page bigint DEFAULT nextval('counter') / 500")
                .assertCurrent();
    }

    @Test
    @ResourceLock(NEW_SLOTS)
    void theOrderIsThatOfCommitsBesideAMySqlSource() {
        try (Source mysql = new Source(Shared.MYSQL.endpoint(), Mixed.PROJECT, "my");
                SqlConnection slow = source.connect()) {
            Mixed.PROJECT.onboard(mysql.sql(OnSharedProject.TABLE, OnSharedProject.ROWS).name);
            source.onboard(OnSharedProject.TABLE, OnSharedProject.ROWS);
            mysql.sync();
            slow.execute("BEGIN; UPDATE t SET note = 'began first' WHERE id = 1");
            mysql.sql("DELETE FROM t WHERE id = 1");
            source.sync("UPDATE t SET note = 'ended first' WHERE id = 2").assertCurrent();
            slow.execute("UPDATE t SET note = 'ended last' WHERE id = 2; COMMIT");
            source.sync().assertCurrent();
            mysql.sync().assertCurrent().offboard();
            assertThat(Rows.records(source.cdc()).stream()
                            .sorted(Comparator.comparing(event -> (String) event.getField("_accrete_position")))
                            .map(event -> event.getField("note")))
                    .containsExactly("ended first", "began first", "ended last");
        }
    }

    @Test
    void aTransactionOfDdlAndRowsIsOneChange() {
        source.sql(
                OnSharedProject.TABLE,
                LARGE,
                "INSERT INTO t SELECT i, 0, 'old', repeat('b', 3000) FROM generate_series(1, 50) i");
        try (Writer writer = source.writer(50)) {
            writer.awaitMore();
            source.onboard()
                    .sync(
                            "BEGIN; INSERT INTO t VALUES (900, 0); ALTER TABLE t ADD tier int NOT NULL DEFAULT 3; UPDATE t SET tier = 4 WHERE id = 900; COMMIT");
            assertThat(Rows.column(source.base(), "n").stream()
                            .mapToInt(n -> (Integer) n)
                            .sum())
                    .as("whole transactions only")
                    .isZero();
        }
        List<String> before = source.sync().assertCurrent().rows();
        Schema old = source.base().schema();
        source.sync(
                        "BEGIN; UPDATE t SET note = 'before'; ALTER TABLE t RENAME note TO remark; ALTER TABLE t\n  RENAME id TO id2;"
                                + " UPDATE t SET remark = 'after' WHERE id2 = 900; COMMIT",
                        "ALTER TABLE t DROP tier")
                .assertHeld("rename-column", before);
        String command = "rename-column id --and rename-column note --and drop-column tier";
        assertThat(Mixed.PROJECT.succeed("status", source.name))
                .contains("ALTER TABLE t\n        RENAME id TO id2", "--> ALTER TABLE t DROP tier")
                .containsOnlyOnce("accrete approve " + source.name + " " + command + "\n");
        source.approve(command.split(" ", -1)).sync().assertCurrent();
        assertThat(Stream.of("id2", "remark")
                        .map(name -> source.base().schema().findField(name).fieldId()))
                .containsExactly(
                        old.findField("id").fieldId(), old.findField("note").fieldId());
        assertThat(Rows.records(source.cdc()))
                .as("the events of the hold have their typed key")
                .filteredOn(event -> "after".equals(event.getField("remark")))
                .extracting(event -> event.getField("id2"))
                .containsExactly(900);
    }

    @Test
    void anArrayCanBeAList() {
        source.sql(
                "CREATE TABLE t (id int PRIMARY KEY, nums int[], words text[], g int GENERATED ALWAYS AS (id) STORED, clock timetz)",
                "INSERT INTO t (id, nums, words, clock) VALUES (1, '{1,NULL}', ARRAY['a,\"b\\', 'NULL', NULL, ''], '01:30:00.5+02'), (2, '{{1},{2}}', '{}', NULL)");
        source.sink("columns: {nums: {convert: list}, words: {convert: list}}");
        assertThat(Mixed.PROJECT.call("onboard", source.name).error()).contains(".g is left out");
        source.sync().sync("INSERT INTO t (id, nums, words, clock) SELECT id + 2, nums, words, clock FROM t");
        assertThat(Rows.ofLake(source.base()))
                .containsExactly(
                        "id|nums|words|clock",
                        "1|[1, null]|[a,\"b\\, NULL, null, ]|23:30:00.5",
                        "2|null|[]|null",
                        "3|[1, null]|[a,\"b\\, NULL, null, ]|23:30:00.5",
                        "4|null|[]|null");
        assertThat(source.status().unrepresentableValues()).isEqualTo(2);
    }

    @Test
    void aKillInTheMiddleOfACopyLosesAndDoublesNothing() {
        int count = 200_000;
        source.onboard("CREATE TABLE t (id int PRIMARY KEY)");
        Topics topics = new Topics(Mixed.PROJECT);
        String topic = "." + source.table + ".";
        ProcessHandle capture = Mixed.PROJECT.engine("capture-pg");
        ((PostgresConnection) source.server)
                .copy(
                        "COPY t FROM STDIN",
                        IntStream.range(0, count).mapToObj(id -> id + "\n").collect(joining()));
        // Capture runs in short bursts, so that the transaction lasts long enough for a mark inside it.
        await().atMost(Accrete.PATIENCE).until(() -> {
            Mixed.PROJECT.signal(capture, "CONT");
            Mixed.PROJECT.signal(capture, "STOP");
            return topics.size(topic, "read_committed") > 0;
        });
        assertThat(topics.size(topic, "read_committed")).isLessThan(count);
        capture.destroyForcibly();
        source.sync().assertCurrent();
        assertThat(source.cdc().currentSnapshot().summary()).containsEntry("total-records", String.valueOf(count));
    }

    @Test
    @ResourceLock(value = NEW_SLOTS, mode = ResourceAccessMode.READ)
    void withoutTheTriggerItHoldsAtTheLastPlaceKnownToBeGood() {
        source.sql("CREATE ROLE plain LOGIN REPLICATION PASSWORD 'plain'", "CREATE DATABASE plain OWNER plain");
        Endpoint endpoint = Mixed.POSTGRES.endpoint().as("plain", "plain").withDatabase("plain");
        assertThat(Mixed.PROJECT
                        .call("init", Accrete.url(endpoint), "--name", "weak")
                        .error())
                .contains("DDL trigger");
        try (Source safe = new Source(endpoint, Mixed.PROJECT, "weak");
                Source using = new Source(endpoint, Mixed.PROJECT, "weak");
                Source replaced = new Source(endpoint, Mixed.PROJECT, "weak");
                Source masked = new Source(endpoint, Mixed.PROJECT, "weak")) {
            masked.sink("columns: {note: {mask: null}}");
            Stream.of(safe, using, replaced, masked)
                    .forEach(table ->
                            Mixed.PROJECT.onboard(table.sql(OnSharedProject.TABLE, OnSharedProject.ROWS).name));
            TableId[] all = {safe.id, using.id, replaced.id, masked.id};
            Mixed.PROJECT.sync(all);
            List<String> before = safe.rows();
            using.sql("ALTER TABLE t ALTER n TYPE int USING n * 100");
            replaced.sql("ALTER TABLE t DROP note, ADD note varchar(20)");
            masked.sql(
                    "BEGIN; ALTER TABLE t RENAME note TO old; ALTER TABLE t ADD note text; UPDATE t SET old = 'a secret'; COMMIT");
            safe.sql(
                    "ALTER TABLE t ADD c int DEFAULT 5, ALTER n TYPE bigint",
                    "INSERT INTO t VALUES (4, 5000000000, 'four', 6)",
                    "ALTER TABLE t ALTER c DROP DEFAULT",
                    "VACUUM FULL t");
            Mixed.PROJECT.sync(all);
            safe.assertCurrent();
            using.assertHeld("rewrite-values", before);
            replaced.assertHeld("replace-column", before);
            assertThat(masked.status().state()).isEqualTo(State.HELD);
            assertThat(new Topics(Mixed.PROJECT).content("." + masked.table + "."))
                    .contains("update")
                    .doesNotContain("a secret");
            Mixed.PROJECT.succeed("offboard", "weak:*");
        }
    }

    @Test
    @ResourceLock(value = NEW_SLOTS, mode = ResourceAccessMode.READ)
    void bytesThatAreNoTextAndALostKeyConcernOnlyTheirTables() {
        source.sql(
                "CREATE ROLE old LOGIN REPLICATION PASSWORD 'old'",
                "CREATE DATABASE old OWNER old ENCODING SQL_ASCII TEMPLATE template0");
        Endpoint endpoint = Mixed.POSTGRES.endpoint().as("old", "old").withDatabase("old");
        Mixed.PROJECT.succeed("init", Accrete.url(endpoint), "--name", "old");
        try (Source text = new Source(endpoint, Mixed.PROJECT, "old");
                Source bytes = new Source(endpoint, Mixed.PROJECT, "old");
                Source keyless = new Source(endpoint, Mixed.PROJECT, "old")) {
            Stream.of(text, bytes, keyless)
                    .forEach(table ->
                            Mixed.PROJECT.onboard(table.sql(OnSharedProject.TABLE, OnSharedProject.ROWS).name));
            Mixed.PROJECT.sync(text.id, bytes.id, keyless.id);
            List<String> before = bytes.rows();
            bytes.sql("UPDATE t SET note = convert_from('\\xe9', 'SQL_ASCII')");
            text.sql("UPDATE t SET note = 'café \uFFFD'");
            keyless.sql("ALTER TABLE t DROP id");
            Mixed.PROJECT.sync(text.id, bytes.id, keyless.id);
            text.assertCurrent();
            bytes.assertHeld("incomplete-log", before);
            // This account cannot create the trigger, which would have set a replica identity at once.
            Accrete.eventually()
                    .untilAsserted(() -> assertThatCode(() -> keyless.sql("UPDATE t SET n = 0"))
                            .doesNotThrowAnyException());
            assertThat(keyless.status().state()).isEqualTo(State.HELD);
            Mixed.PROJECT.succeed("offboard", "old:*");
        }
    }

    @Test
    @ResourceLock(value = NEW_SLOTS, mode = ResourceAccessMode.READ)
    void anAdministratorsObjectsAreUsedAndTheSlotIsLookedAfter() {
        source.sql("CREATE DATABASE managed");
        Endpoint endpoint = Mixed.POSTGRES.endpoint().withDatabase("managed");
        String script = Mixed.PROJECT.succeed("init", Accrete.url(endpoint), "--name", "dba", "--print-sql");
        try (Source managed = new Source(endpoint, Mixed.PROJECT, "dba")) {
            int last = script.lastIndexOf("SELECT");
            managed.sql(script.substring(0, last), script.substring(last));
            List<String> before = managed.onboard(OnSharedProject.TABLE, OnSharedProject.ROWS)
                    .assertCurrent()
                    .rows();
            assertThat(Mixed.PROJECT.read(Mixed.PROJECT.log.toString()))
                    .contains("dba: added " + managed.table + " to the publication", "pg: created the replication slot")
                    .doesNotContain("dba: created");

            String slot = " FROM pg_replication_slots WHERE database = 'managed'";
            String written = source.sql("CREATE TABLE elsewhere AS SELECT generate_series(1, 9999)")
                    .server
                    .string("SELECT pg_current_wal_lsn()");
            await().atMost(Accrete.PATIENCE)
                    .until(() -> managed.server
                            .string("SELECT confirmed_flush_lsn >= '" + written + "'" + slot)
                            .equals("t"));
            // `status` gives a busy server little time to answer.
            Accrete.eventually()
                    .untilAsserted(() -> assertThat(Mixed.PROJECT.succeed("status", managed.name))
                            .containsPattern("dba: the slot accrete_dba_\\w+ retains [\\d.,]+ MiB of WAL"));

            ProcessHandle capture = Mixed.PROJECT.engine("capture-dba");
            Mixed.PROJECT.signal(capture, "STOP");
            managed.sql("DELETE FROM t WHERE id = 1");
            assertThat(managed.server.string("SELECT confirmed_flush_lsn < pg_current_wal_lsn()" + slot))
                    .as("never past Kafka")
                    .isEqualTo("t");
            managed.sql(
                    "SELECT pg_terminate_backend(active_pid, 60000)" + slot,
                    "SELECT pg_drop_replication_slot(slot_name)" + slot);
            capture.destroyForcibly();
            managed.sync().assertHeld("incomplete-log", before).reonboard().assertCurrent();

            Mixed.PROJECT.succeed("offboard", managed.name);
            assertThat(managed.server.strings("SELECT slot_name" + slot
                            + " UNION SELECT pubname FROM pg_publication UNION SELECT evtname FROM pg_event_trigger"
                            + " UNION SELECT nspname FROM pg_namespace WHERE nspname LIKE 'accrete%'"))
                    .isEmpty();
        }
    }
}
