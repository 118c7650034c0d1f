package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.engine.threads.Threads;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Each one fails unless it really struck. */
enum Fault {
    KILL_CONTROLLER,
    KILL_CAPTURE,
    KILL_BROKER,
    KILL_FLINK,
    KILL_SPARK,
    KILL_DATABASE,
    CUT_CONNECTION,
    FROZEN_CONTROLLER,
    FULL_DISK,
    UNKNOWN_OUTCOME,
    LOST_LOG;

    /** The row whose log {@link #LOST_LOG} takes away. */
    static final int UNLOGGED = 999_999;

    /** The rig's trap holds a commit meanwhile. */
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
            case KILL_SPARK -> kill(accrete.engine("spark"));
            case KILL_DATABASE -> database.crash();
            case CUT_CONNECTION -> {
                assertThat(database.cable().cut()).isPositive();
                database.cable().mend();
            }
            case FROZEN_CONTROLLER -> freeze(rig);
            case FULL_DISK -> fillDisk(rig);
            case UNKNOWN_OUTCOME -> rig.trap.loseAnswer();
            case LOST_LOG -> database.loseLog(source, "INSERT INTO t (id, n) VALUES (" + UNLOGGED + ", 0)");
        }
    }

    private static void kill(ProcessHandle process) {
        assertThat(process.destroyForcibly()).isTrue();
        Accrete.awaitEnd(List.of(process));
    }

    /** Its engines stand still with it, and its commit arrives only when a clone has done the work. */
    private static void freeze(Rig rig) {
        Accrete frozen = rig.accrete;
        List<ProcessHandle> processes = rig.processes();
        processes.forEach(process -> frozen.signal(process, "STOP"));
        try {
            rig.accrete = frozen.cloned();
            rig.accrete.run();
            rig.accrete.settle();
        } finally {
            rig.trap.release();
            // The engines first, so that they act before their controller finds out.
            Stream.concat(processes.stream().skip(1), Stream.of(processes.get(0)))
                    .forEach(process -> frozen.signal(process, "CONT"));
        }
        assertThat(frozen.running.onExit())
                .succeedsWithin(Accrete.PATIENCE)
                .extracting(Process::exitValue)
                .isEqualTo(3);
    }

    /** A file size limit of zero fails every write as a full disk does, and takes no privilege. The broker stops at its first. */
    private static void fillDisk(Rig rig) {
        Stream.concat(rig.processes().stream(), Stream.of(rig.kafka.toHandle()))
                .forEach(process -> limit(rig, process, "0"));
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
