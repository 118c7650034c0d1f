package dev.accrete.control;

import dev.accrete.control.schedule.TableWorker;
import dev.accrete.control.table.OwnerThread;
import dev.accrete.core.AccreteException;
import dev.accrete.engine.threads.Threads;
import dev.accrete.plan.facts.Requests;
import dev.accrete.source.SourceDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Ties a source's clock to its log, by reading the clock and then having capture catch up. Tables learn from that up to when they are complete. */
final class Completeness implements AutoCloseable {
    private static final Duration LEAST_PAUSE = Duration.ofMinutes(1);

    /** Each table notes a new time with a commit, so there is at most one of those in this time. */
    private static final Duration PAUSE_A_TABLE = Duration.ofSeconds(3);

    private final ProjectWatcher watcher;
    private final OwnerThread thread = new OwnerThread("completeness");
    private final Map<String, CompletableFuture<?>> asking = new HashMap<>();
    private Instant askedAt = Instant.now();

    /** @param clock the source's, before capture was asked */
    record CaughtUp(long serial, Instant clock) {}

    Completeness(ProjectWatcher watcher, Consumer<AccreteException> report) {
        this.watcher = watcher;
        thread.repeat(Duration.ofSeconds(5), this::askIfDue, report);
    }

    private Duration pause() {
        return Collections.max(List.of(
                LEAST_PAUSE,
                PAUSE_A_TABLE.multipliedBy(watcher.scheduler().tables().size())));
    }

    /** No table is woken: each notes the time at its next merge. A source that does not answer is reported by others. */
    private void askIfDue() {
        if (askedAt.plus(pause()).isAfter(Instant.now())) {
            return;
        }
        askedAt = Instant.now();
        for (String source : watcher.project().settings().sources().keySet()) {
            List<TableWorker> tables = watcher.tablesOf(source);
            if (!tables.isEmpty()
                    && (!asking.containsKey(source) || asking.get(source).isDone())) {
                asking.put(source, ask(source, tables, List.of(), Duration.ZERO));
            }
        }
    }

    /** A catch-up that these tables follow at once. Unless it is {@code exact}, they may go on showing a recent time. */
    CompletableFuture<CaughtUp> catchUp(String source, List<TableWorker> tables, boolean exact) {
        return ask(source, tables, tables, exact ? Duration.ZERO : pause());
    }

    private CompletableFuture<CaughtUp> ask(
            String source, List<TableWorker> told, List<TableWorker> woken, Duration slack) {
        return CompletableFuture.supplyAsync(() -> clock(source), task -> Threads.start("clock", task))
                .thenCompose(clock -> watcher.catchUp(
                                source,
                                woken,
                                serial -> told.forEach(
                                        table -> table.commands().reached(new Requests.Moment(serial, clock, slack))))
                        .thenApply(answer -> new CaughtUp(answer.serial(), clock)));
    }

    private Instant clock(String source) {
        try (SourceDatabase database = SourceDatabase.open(watcher.project().servers(source))) {
            return database.clock();
        } catch (AccreteException unreachable) {
            // The catch-up outlasts a short outage, and tells more of a long one. No table notes so early a time.
            return Instant.EPOCH;
        }
    }

    @Override
    public void close() {
        thread.close();
    }
}
