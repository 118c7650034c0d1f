package dev.accrete.control;

import dev.accrete.control.status.StatusBoard;
import dev.accrete.control.table.OwnerThread;
import dev.accrete.core.AccreteException;
import dev.accrete.plan.facts.Activity;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Writes the tables' statuses to the {@link StatusBoard} every few seconds, and whenever a command is about to read it. */
final class StatusWriter implements AutoCloseable {
    /** It waits a second more for each this many tables. */
    private static final int TABLES_A_SECOND = 100;

    private final ProjectWatcher watcher;
    private final Doubts doubts;
    private final OwnerThread thread = new OwnerThread("status");
    private Map<String, Activity> written;
    private int seconds;

    StatusWriter(ProjectWatcher watcher, Doubts doubts, Consumer<AccreteException> report) {
        this.doubts = doubts;
        this.watcher = watcher;
        written = StatusBoard.read(watcher.project()).tables();
        thread.repeat(
                Duration.ofSeconds(1),
                () -> {
                    if (++seconds > watcher.scheduler().tables().size() / TABLES_A_SECOND) {
                        seconds = 0;
                        write();
                    }
                },
                report);
    }

    void writeNow() {
        thread.run(this::write);
    }

    private void write() {
        Map<String, Optional<Activity.Failure>> bySource = new HashMap<>();
        Map<String, Activity> activities = watcher.scheduler().tables().stream()
                .collect(Collectors.toMap(
                        table -> table.id().folder(),
                        table -> bySource.computeIfAbsent(table.id().source(), doubts::about)
                                .map(table.activity()::inDoubt)
                                .orElseGet(table::activity)));
        if (!activities.equals(written)) {
            new StatusBoard(1, activities).write(watcher.project());
            written = activities;
        }
    }

    @Override
    public void close() {
        thread.close();
    }
}
