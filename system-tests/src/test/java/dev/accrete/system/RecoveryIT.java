package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.control.project.Project;
import dev.accrete.lake.FirstLoad;
import dev.accrete.lake.Lake;
import dev.accrete.plan.facts.State;
import dev.accrete.source.mysql.ScratchMySql;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Kills and stops, on a project and a server of their own. Each test but the last leaves `run` up for the next. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Execution(ExecutionMode.CONCURRENT)
@Tag("long")
class RecoveryIT {
    private static ScratchMySql mysql;
    private static Accrete accrete;
    private static Process run;

    @BeforeAll
    static void start() {
        mysql = Shared.mysql();
        // The first read is so slow that it is still under way when it is killed, even on a busy machine.
        accrete = Accrete.on(mysql, readAt(50) + "commit-interval: 1s\n");
        run = accrete.run();
    }

    @AfterAll
    static void stop() {
        accrete.close();
        mysql.close();
    }

    private static String readAt(int rowsPerSecond) {
        return "read: {chunk-rows: 250, parallelism: 2, rows-per-second: " + rowsPerSecond + "}\n";
    }

    private static void killController() {
        List<ProcessHandle> engines = run.descendants().toList();
        assertThat(engines).hasSizeBetween(3, 5);
        run.destroyForcibly().onExit().join();
        Accrete.awaitEnd(engines);
    }

    private static long loadedRows(Source source) {
        try (Lake lake = Project.open(accrete.root).existingLake().orElseThrow()) {
            return new FirstLoad(lake.load(source.table))
                    .state()
                    .map(state -> state.progress().rows())
                    .orElse(0L);
        }
    }

    @Test
    @Execution(ExecutionMode.SAME_THREAD)
    @Order(1)
    void aBootstrapUnderWritesResumesAfterAKillWhileOtherTablesMerge() {
        try (Source other = new Source(mysql, accrete);
                Source source = new Source(mysql, accrete)) {
            other.sql(OnSharedProject.TABLE).sink("merge-interval: 1s").onboard();
            source.sql(OnSharedProject.TABLE).fill(8_000, "n, 0, 'filler'");
            try (Writer writer = source.writer(8_000)) {
                writer.awaitMore();
                accrete.succeed("onboard", source.name);
                Accrete.eventually().until(() -> source.status().detail().matches("reading: .* of about .* left"));
                other.sql(OnSharedProject.ROWS);
                Accrete.eventually().untilAsserted(other::assertCurrent);
                assertThat(source.status().state()).isEqualTo(State.BOOTSTRAPPING);

                killController();
                long loaded = loadedRows(source);
                assertThat(loaded).isBetween(1L, 7_999L);
                source.sql("ALTER TABLE t ADD late INT", "UPDATE t SET late = id WHERE id % 100 = 0");
                accrete.configure(readAt(500));
                run = accrete.run();
                assertThat(Accrete.eventually().until(() -> loadedRows(source), rows -> rows != loaded))
                        .isGreaterThan(loaded);
                source.sync();
                assertThat(Rows.column(source.base(), "n").stream()
                                .mapToInt(n -> (Integer) n)
                                .sum())
                        .as("whole transactions only")
                        .isZero();
            }
            source.sync().assertCurrent();
            assertThat(accrete.read(accrete.log.toString())).contains("[1/5]", "[2/5]", "[3/5]", "[4/5]", "[5/5]");
            accrete.succeed("offboard", source.name);
        }
    }

    @Test
    @Execution(ExecutionMode.SAME_THREAD)
    @Order(2)
    void eachEngineIsStartedAgainAndNoEventIsLostOrDoubled() {
        try (Source source = new Source(mysql, accrete)) {
            source.sql(OnSharedProject.TABLE).sink("merge-interval: 2s").onboard();
            try (Writer writer = source.writer(200)) {
                writer.awaitMore();
                List<ProcessHandle> killed = Stream.of("capture-main", "flink", "merge", "kafka")
                        .map(accrete::engine)
                        .toList();
                assertThat(killed).allMatch(ProcessHandle::destroyForcibly);
                Accrete.awaitEnd(killed);
                writer.awaitMore();
                source.sync();
                assertThat(Rows.column(source.base(), "n").stream()
                                .mapToInt(n -> (Integer) n)
                                .sum())
                        .as("whole transactions only")
                        .isZero();
                writer.awaitMore();
            }
            source.sync().assertCurrent();
            assertThat(Rows.column(source.cdc(), "_accrete_position"))
                    .hasSizeGreaterThan(100)
                    .doesNotHaveDuplicates();
            source.offboard();
        }
    }

    @Test
    @Execution(ExecutionMode.SAME_THREAD)
    @Order(4)
    void whatHappensWhileAccreteIsStoppedArrivesOrHolds() {
        try (Source defaults = new Source(mysql, accrete);
                Source xa = new Source(mysql, accrete);
                Source touched = new Source(mysql, accrete);
                Source spoiled = new Source(mysql, accrete)) {
            Stream.of(defaults, xa, touched, spoiled)
                    .forEach(source -> accrete.onboard(source.sql(OnSharedProject.TABLE, OnSharedProject.ROWS).name));
            accrete.sync(defaults.id, xa.id, touched.id, spoiled.id);
            List<String> before = defaults.rows();
            xa.sync("XA START 'across'", "UPDATE t SET note = 'prepared'", "XA END 'across'", "XA PREPARE 'across'")
                    .assertCurrent();
            killController();

            xa.sql("XA COMMIT 'across'");
            defaults.sql(
                    "ALTER TABLE t ADD c INT DEFAULT 5",
                    "ALTER TABLE t ALTER c DROP DEFAULT",
                    "INSERT INTO t VALUES (4, 4, 'four', NULL)");
            defaults.sql(
                    "ALTER TABLE t ALTER c SET DEFAULT 6",
                    "INSERT INTO t (id) VALUES (5)",
                    "UPDATE t SET c = 7 WHERE id = 2");
            spoiled.sql("ALTER TABLE t ADD c INT DEFAULT 5", "ALTER TABLE t DROP c");
            touched.sql("ALTER TABLE t ADD c INT DEFAULT 5");
            List<String> beforeHold = touched.rows();
            touched.sql("ALTER TABLE t DROP note", "UPDATE t SET c = 9");
            Accrete.Result sync = accrete.call("sync");
            assertThat(sync.exitCode()).as(sync.toString()).isEqualTo(1);
            assertThat(ProcessHandle.allProcesses())
                    .noneMatch(
                            process -> process.info().commandLine().orElse("").contains(accrete.root.toString()));
            defaults.assertCurrent();
            xa.assertCurrent();
            spoiled.assertHeld("drop-column", before);
            touched.assertHeld("drop-column", beforeHold);
            assertThat(accrete.succeed("query", "--format=csv", "SELECT count(*) AS n FROM " + defaults.name))
                    .isEqualTo("n\n5\n");
        }
    }

    @Test
    @Execution(ExecutionMode.SAME_THREAD)
    @Order(3)
    void aTopicThatExpiredUnreadHolds() {
        try (Source source = new Source(mysql, accrete)) {
            List<String> before =
                    source.onboard(OnSharedProject.TABLE, OnSharedProject.ROWS).rows();
            source.sync("UPDATE t SET n = n + 1 WHERE id = 1", "UPDATE t SET n = n - 1 WHERE id = 1");
            ProcessHandle flink = accrete.engine("flink");
            accrete.signal(flink, "STOP");
            Topics topics = new Topics(accrete);
            source.sql("UPDATE t SET note = 'never read'");
            Accrete.eventually()
                    .until(() -> topics.content("." + source.name + ".").split("never read", -1).length == 4);
            topics.expire("." + source.name + ".");
            flink.destroyForcibly();
            source.sync()
                    .assertHeld("incomplete-log", before)
                    .reonboard()
                    .assertCurrent()
                    .sync("DELETE FROM t WHERE id = 1")
                    .assertCurrent()
                    .offboard();
        }
    }
}
