package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.engine.threads.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What can go wrong in a round. Each fault fails the round unless it really struck. */
enum Fault {
    // Those that end the controller wait for a lease to lapse, and in these places they come only once in seeds 1 to
    // 30.
    KILL_CONTROLLER,
    KILL_CAPTURE,
    KILL_BROKER,
    KILL_FLINK,
    KILL_SPARK,
    KILL_DATABASE,
    CUT_CONNECTION,
    FULL_DISK,
    UNKNOWN_OUTCOME,
    FROZEN_CAPTURE,
    FROZEN_FLINK,
    FROZEN_SPARK,
    LOST_LOG,
    POWER_CUT,
    LOST_TAIL,
    FROZEN_BROKER,
    FROZEN_DATABASE,
    FROZEN_CONTROLLER;

    /** A server stays frozen for longer than the controller waits for a silent engine. */
    private static final Duration FROZEN_FOR = Duration.ofSeconds(35);

    private static final Duration REPLACED_WITHIN = Duration.ofMinutes(3);

    /** The row whose log {@link #LOST_LOG} takes away. */
    static final int UNLOGGED = 999_999;

    private static final String INSERT_UNLOGGED = "INSERT INTO t (id, n) VALUES (" + UNLOGGED + ", 0)";

    /** Injects the fault, while the rig's trap holds a commit. */
    void strike(Rig rig, Database database, Source source) {
        Accrete accrete = rig.accrete;
        switch (this) {
            case KILL_CONTROLLER -> {
                List<ProcessHandle> processes = rig.processes();
                kill(accrete.running.toHandle());
                Accrete.awaitEnd(processes);
            }
            case KILL_CAPTURE -> kill(accrete.engine("capture-" + database.name()));
            case KILL_BROKER -> kill(rig.kafka.toHandle());
            case KILL_FLINK -> kill(accrete.engine("flink"));
            case KILL_SPARK -> writers(accrete).forEach(name -> kill(accrete.engine(name)));
            case KILL_DATABASE -> database.crash();
            case CUT_CONNECTION -> {
                assertThat(database.cable().cut()).isPositive();
                database.cable().mend();
            }
            case FROZEN_CAPTURE -> freezeEngines(rig, List.of("capture-" + database.name()));
            case FROZEN_FLINK -> freezeEngines(rig, List.of("flink"));
            case FROZEN_SPARK -> freezeEngines(rig, writers(accrete));
            case FROZEN_BROKER -> freezeServer(rig, () -> List.of(rig.kafka.toHandle()));
            case FROZEN_DATABASE -> freezeServer(rig, database::processes);
            case FROZEN_CONTROLLER -> freezeController(rig);
            case FULL_DISK -> fillDisk(rig);
            case POWER_CUT -> PowerCut.strike(rig::processesWithBroker, rig.broker.folder, rig.warehouse, accrete.root);
            case LOST_TAIL -> loseTail(rig, source);
            case UNKNOWN_OUTCOME -> rig.trap.loseAnswer();
            case LOST_LOG ->
                rig.connect.ifPresentOrElse(
                        connect -> expire(connect, source), () -> database.loseLog(source, INSERT_UNLOGGED));
        }
    }

    /** Capture is frozen meanwhile and then killed, since its client may have fetched the row. */
    private static void expire(KafkaConnect connect, Source source) {
        ProcessHandle capture = source.accrete.engine("capture-" + source.id.source());
        Freezer.freeze(() -> List.of(capture));
        try {
            source.sql(INSERT_UNLOGGED);
            connect.expireAfter(source.id.source() + "." + source.table, "\"id\":" + UNLOGGED + ",");
            assertThat(capture).matches(Freezer::isFrozen);
        } finally {
            capture.destroyForcibly();
        }
    }

    private static void kill(ProcessHandle process) {
        assertThat(process.destroyForcibly()).isTrue();
        Accrete.awaitEnd(List.of(process));
    }

    /** As a broker that does not flush may. The tail is the last third of the table's topic. */
    private static void loseTail(Rig rig, Source source) {
        PowerCut.end(rig::processesWithBroker);
        try (Stream<Path> files = Files.walk(rig.broker.folder)) {
            List<Path> logs = files.filter(file -> file.toString().matches(".*\\." + source.table + "\\..*\\.log"))
                    .toList();
            assertThat(logs).isNotEmpty();
            for (Path log : logs) {
                PowerCut.shorten(log, Files.size(log) * 2 / 3);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether events may be gone for good, so that the table may have to be held. */
    boolean losesEvents() {
        return this == LOST_LOG || this == LOST_TAIL;
    }

    /** Whether the application's own connection to the database may break too. */
    boolean breaksConnections() {
        return this == KILL_DATABASE || this == FROZEN_DATABASE;
    }

    /** The two engines that write base tables. Either starts only when it has work, so Spark is given some. */
    private static List<String> writers(Accrete accrete) {
        accrete.succeed("query", "SELECT 1");
        return List.of("merge", "spark");
    }

    /** The engines are never continued, so the controller has to end them and start others. */
    private static void freezeEngines(Rig rig, List<String> names) {
        List<ProcessHandle> engines = names.stream().map(rig.accrete::engine).toList();
        Freezer.freeze(() -> engines);
        try {
            rig.trap.release();
            engines.forEach(engine -> assertThat(engine.onExit())
                    .as("the end of the frozen %s", names)
                    .succeedsWithin(REPLACED_WITHIN));
        } finally {
            engines.forEach(ProcessHandle::destroyForcibly);
        }
        assertThat(names).map(rig.accrete::engine).doesNotContainAnyElementsOf(engines);
    }

    private static void freezeServer(Rig rig, Supplier<List<ProcessHandle>> server) {
        List<ProcessHandle> frozen = Freezer.freeze(server);
        try {
            rig.trap.release();
            // This is how long the fault lasts, not a wait for anything.
            Threads.pause(FROZEN_FOR);
            assertThat(frozen).allMatch(Freezer::isFrozen);
        } finally {
            Freezer.thaw(frozen);
        }
    }

    /** The controller's engines stand still with it, and its commit arrives only when a clone has done the work. */
    private static void freezeController(Rig rig) {
        Accrete frozen = rig.accrete;
        List<ProcessHandle> processes = Freezer.freeze(rig::processes);
        try {
            rig.accrete = frozen.cloned();
            rig.connect.ifPresent(KafkaConnect::awaitConnectors);
            rig.accrete.run();
            rig.accrete.settle();
        } finally {
            rig.trap.release();
            // The engines first, so that they act before their controller finds out.
            Freezer.thaw(Stream.concat(processes.stream().skip(1), Stream.of(processes.get(0)))
                    .toList());
        }
        assertThat(frozen.running.onExit())
                .succeedsWithin(Accrete.PATIENCE)
                .extracting(Process::exitValue)
                .isEqualTo(3);
    }

    /** A file size limit of zero fails every write as a full disk does, and takes no privilege. The broker stops at its first. */
    private static void fillDisk(Rig rig) {
        rig.processesWithBroker().forEach(process -> limit(rig, process, "0"));
        rig.trap.release();
        assertThat(rig.kafka.onExit()).succeedsWithin(Accrete.PATIENCE);
        // How long the disk stays full, not a wait for anything.
        Threads.pause(Duration.ofSeconds(5));
        // The controller first, since its new engines inherit its limit.
        limit(rig, rig.accrete.running.toHandle(), "unlimited");
        rig.processes().forEach(process -> limit(rig, process, "unlimited"));
    }

    private static void limit(Rig rig, ProcessHandle process, String bytes) {
        Accrete.Result result = Accrete.execute(
                rig.accrete.root, List.of("prlimit", "--pid", String.valueOf(process.pid()), "--fsize=" + bytes + ":"));
        assertThat(result.exitCode() == 0 || !process.isAlive())
                .as(result.toString())
                .isTrue();
    }
}
