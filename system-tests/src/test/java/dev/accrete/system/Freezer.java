package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Stops and continues processes with signals, and asks Linux whether they really stand still. */
final class Freezer {
    private static final char STOPPED = 'T';
    private static final char ENDED = 'Z';

    private Freezer() {}

    /** Returns the frozen processes. They are listed again until none runs, since one may start another meanwhile. */
    static List<ProcessHandle> freeze(Supplier<List<ProcessHandle>> processes) {
        await().atMost(Accrete.PATIENCE).until(() -> {
            signal(processes.get(), "STOP");
            return processes.get().stream().map(Freezer::state).allMatch(state -> state == STOPPED || state == ENDED);
        });
        List<ProcessHandle> frozen =
                processes.get().stream().filter(Freezer::isFrozen).toList();
        assertThat(frozen).as("the frozen processes").isNotEmpty();
        return frozen;
    }

    static void thaw(List<ProcessHandle> processes) {
        signal(processes, "CONT");
        assertThat(processes).noneMatch(Freezer::isFrozen);
    }

    static boolean isFrozen(ProcessHandle process) {
        return state(process) == STOPPED;
    }

    /** `kill` fails for a process that has just ended, so callers check the states and not its exit code. */
    private static void signal(List<ProcessHandle> processes, String signal) {
        Stream<String> ids =
                processes.stream().filter(ProcessHandle::isAlive).map(process -> String.valueOf(process.pid()));
        Accrete.execute(
                Path.of("."),
                Stream.concat(Stream.of("sh", "-c", "kill -s \"$0\" \"$@\"", signal), ids)
                        .toList());
    }

    private static char state(ProcessHandle process) {
        try {
            String stat = Files.readString(Path.of("/proc/" + process.pid() + "/stat"));
            return stat.charAt(stat.lastIndexOf(')') + 2);
        } catch (IOException gone) {
            return ENDED;
        }
    }
}
