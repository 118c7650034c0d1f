package dev.accrete.control.schedule;

import static java.util.Objects.requireNonNull;

import dev.accrete.control.engines.SourceLink;
import dev.accrete.control.table.OwnerThread;
import dev.accrete.control.table.Services;
import dev.accrete.control.table.TableInputs;
import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.TableId;
import dev.accrete.engine.threads.Threads;
import dev.accrete.plan.action.Outcome;
import dev.accrete.plan.facts.Activity;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/** Decides which table takes its next step, on how many workers. Its own thread does all of that, so nothing here has a lock. */
public final class TableScheduler implements AutoCloseable {
    /** How often it looks for a new mark, which may bring a schema event. */
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);

    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

    /** The least time between two looks for each table, or looking at idle ones would be much of what the controller does. */
    private static final Duration PAUSE_A_TABLE = Duration.ofNanos(200_000);

    /** However many tables wait, they poll no more often than this between them. */
    private static final Duration BETWEEN_ANY_POLLS = Duration.ofMillis(25);

    private final Services services;
    private final BooleanSupplier hasLease;
    private final Runnable reload;
    private final OwnerThread thread = new OwnerThread("scheduler");
    private final ExecutorService workers;
    private final Map<TableId, TableWorker> tables = new TreeMap<>();
    /** The steps that are queued or running, each with the signal that cancels it. A removed table's stays until it has ended. */
    private final Map<TableId, CompletableFuture<Void>> steps = new ConcurrentHashMap<>();

    private volatile List<TableWorker> published = List.of();
    private Duration leastPoll = Duration.ZERO;
    private Instant lookedAt = Instant.EPOCH;
    private List<SourceLink> sources = List.of();
    private long seenMarks;
    private Instant nextLook = Instant.MAX;

    /** {@code reload} makes the controller read the project's files again. */
    public TableScheduler(
            Services services,
            int workerCount,
            BooleanSupplier hasLease,
            Runnable reload,
            Consumer<AccreteException> report) {
        this.services = services;
        this.hasLease = hasLease;
        this.reload = reload;
        workers = Executors.newFixedThreadPool(workerCount, Threads.daemons("table"));
        thread.repeat(BETWEEN_LOOKS, this::lookIfNeeded, report);
    }

    /** In the order of their names. */
    public List<TableWorker> tables() {
        return published;
    }

    /** Whether a step of the table is under way, as one may be for a moment after the table is removed. */
    public boolean isBusy(TableId table) {
        return steps.containsKey(table);
    }

    /** Sets the tables to run. The work of any other is cancelled. {@code reported} gives a new table's status so far. */
    public void keep(Map<TableId, TableInputs> wanted, Function<TableId, Activity> reported) {
        thread.run(() -> {
            List.copyOf(tables.keySet()).stream()
                    .filter(id -> !wanted.containsKey(id))
                    .forEach(this::remove);
            wanted.forEach((id, inputs) -> tables.computeIfAbsent(
                            id, added -> new TableWorker(services, inputs, reported.apply(id)))
                    .update(inputs));
            published = List.copyOf(tables.values());
            sources =
                    wanted.values().stream().map(TableInputs::source).distinct().toList();
            lookAt(Instant.now());
        });
    }

    private void remove(TableId id) {
        TableWorker table = requireNonNull(tables.remove(id));
        CompletableFuture<Void> step = steps.get(id);
        // A step that is cancelled now releases its table when it ends.
        if (step == null || !step.complete(null)) {
            table.release();
        }
    }

    /** Has the tables that a command has just asked for something take their step soon. */
    public void wake() {
        thread.execute(() -> lookAt(Instant.now()));
    }

    private void lookAt(Instant wanted) {
        Instant at = Collections.max(List.of(wanted, lookedAt.plus(PAUSE_A_TABLE.multipliedBy(tables.size()))));
        Duration pause = Duration.between(Instant.now(), at);
        if (at.isBefore(nextLook) && pause.compareTo(LONGEST_PAUSE.plus(BETWEEN_LOOKS)) <= 0) {
            nextLook = at;
            thread.after(pause, () -> {
                if (nextLook.equals(at)) {
                    nextLook = Instant.MAX;
                    look();
                }
            });
        }
    }

    private void lookIfNeeded() {
        long marks = sources.stream()
                .mapToLong(source -> SourceLink.serial(source.journal()))
                .sum();
        if (marks != seenMarks || lookedAt.plus(LONGEST_PAUSE).isBefore(Instant.now())) {
            seenMarks = marks;
            look();
        }
    }

    private void look() {
        Instant now = Instant.now();
        lookedAt = now;
        leastPoll = BETWEEN_ANY_POLLS.multipliedBy(tables.values().stream()
                .filter(table -> table.next() == Outcome.Next.WAIT || table.next() == Outcome.Next.RELOAD)
                .count());
        if (tables.values().stream().anyMatch(TableWorker::hasNewRows)) {
            services.ingestion().start();
        }
        tables.values().forEach(this::startIfDue);
        tables.values().stream()
                .map(TableWorker::wakeAt)
                .filter(now::isBefore)
                .min(Comparator.naturalOrder())
                .ifPresent(this::lookAt);
    }

    private void startIfDue(TableWorker table) {
        if (isBusy(table.id()) || !table.isDue(Instant.now()) || !hasLease.getAsBoolean()) {
            return;
        }
        CompletableFuture<Void> cancelled = new CompletableFuture<>();
        steps.put(table.id(), cancelled);
        Duration pause = leastPoll;
        workers.execute(() -> {
            try {
                // A step can wait in the queue for longer than the table or the lease lasts.
                if (!cancelled.isDone() && hasLease.getAsBoolean()) {
                    table.step(pause, cancelled);
                }
            } finally {
                thread.execute(() -> ended(table, cancelled.isDone()));
            }
        });
    }

    private void ended(TableWorker table, boolean removed) {
        if (removed) {
            table.release();
        }
        steps.remove(table.id());
        if (!removed) {
            if (table.next() == Outcome.Next.RELOAD) {
                reload.run();
            }
            startIfDue(table);
        }
        // The step may have passed its turn at the long jobs on to another table.
        lookAt(Instant.now());
    }

    @Override
    public void close() {
        thread.close();
        workers.shutdown();
    }
}
