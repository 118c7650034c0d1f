package dev.accrete.control.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.control.engines.EngineDown;
import dev.accrete.control.engines.SourceLink;
import dev.accrete.control.project.Project;
import dev.accrete.control.status.Activity;
import dev.accrete.control.status.State;
import dev.accrete.control.status.StoredState;
import dev.accrete.control.status.TableMetrics;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Journal;
import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.event.Position;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableName;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs one table's steps, one at a time, whenever something has changed for it or its merge is due. */
public final class TableRunner {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final int MOST_POLLS_APART = 5;
    private static final Duration IN_LINE = Duration.ofMinutes(2);
    private static final Duration FIRST_CATCH_UP = Duration.ofSeconds(45);
    private static final Duration STALLED = Duration.ofSeconds(15);
    private static final int FAILURES_TO_GIVE_UP = 3;
    private static final Duration LONGEST_BACKOFF = Duration.ofMinutes(5);

    private final Services services;
    private final Runnable reload;
    private final Memory memory = new Memory();
    private final Queue<Verification> verifications = new ConcurrentLinkedQueue<>();
    private final Queue<CompletableFuture<Void>> upkeeps = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean busy = new AtomicBoolean();
    private final AtomicLong rests = new AtomicLong();
    private volatile @Nullable LakeLook lakeLook;
    private volatile Inputs inputs;
    private volatile Activity activity;
    private volatile Instant wakeAt = Instant.EPOCH;

    /** What the last step saw, and the same if it then came to rest. */
    private volatile @Nullable Seen seen;

    private volatile @Nullable Seen restedOn;

    /** The last view with nothing left to merge. A verification can keep the table busy after that. */
    private volatile @Nullable Seen reached;

    private final Instant started = Instant.now();
    private volatile long goal;
    private volatile @Nullable Position evenThrough;
    private @Nullable Journal restedInLine;
    private Instant busySince = started;
    private int failures;
    private int waits;

    /** {@code problem} is why the table's files cannot be used; it then stays as it last was. */
    public record Inputs(
            Project project,
            ProjectTable table,
            SourceLink source,
            @Nullable AccreteException problem) {}

    public record Observed(ProjectTable table, StoredState stored, TableMetrics readings) {}

    private record Seen(Inputs inputs, long serial, long events) {}

    /** {@code reload} makes the controller read the project's files again. */
    public TableRunner(Services services, Inputs inputs, @Nullable Activity last, Runnable reload) {
        this.services = services;
        this.inputs = inputs;
        this.reload = reload;
        activity = requireNonNullElse(last, new Activity(State.PENDING, "", List.of(), null, 0));
    }

    public Inputs inputs() {
        return inputs;
    }

    public void update(Inputs next) {
        // The same object is compared at once, many times a second.
        inputs = next.equals(inputs) ? inputs : next;
    }

    /** Capture has published up to this mark. If it is {@code urgent}, the table follows before its merge is due. */
    public synchronized void caughtUp(long serial, boolean urgent) {
        goal = urgent || goal == 0 ? Math.max(goal, serial) : goal;
    }

    public boolean hasReached(long serial) {
        Seen done = reached;
        return done != null && done.serial >= serial && done.inputs.equals(inputs);
    }

    public CompletableFuture<Verification.Report> verify(boolean repair) {
        Verification verification = new Verification(repair);
        verifications.add(verification);
        wakeAt = Instant.EPOCH;
        return verification.report();
    }

    /** Completes when the table has had its upkeep. */
    public CompletableFuture<Void> maintain() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        upkeeps.add(done);
        wakeAt = Instant.EPOCH;
        return done;
    }

    /** For monitoring. What others do to an idle table in the lake shows once its next merge has been due. */
    public Observed observe() {
        Inputs given = inputs;
        TableName name = given.table.id().name();
        Journal journal = given.source.journal();
        JournalEntry.Tail tail = journal.table(name).tail();
        LakeLook look = lakeLook;
        if (look == null || restedOn == null || !look.isStillTrue(rests.get(), tail)) {
            look = LakeLook.take(services.lake(), given.table, rests.get(), tail);
            lakeLook = look;
        }
        return new Observed(given.table, look.stored(), memory.meter.read(journal, name, look));
    }

    public Activity activity() {
        Activity last = activity;
        Position even = evenThrough;
        Journal journal = inputs.source.journal();
        Journal.TableLog log = journal.table(inputs.table.id().name());
        Seen rested = restedOn;
        // An idle table is as fresh as the mark, at no cost.
        return even != null
                        && journal.mark() != null
                        && !log.tail().last().isAfter(even)
                        && rested != null
                        && rested.events == log.nextNumber()
                ? new Activity(
                        last.state(),
                        last.detail(),
                        last.findings(),
                        last.error(),
                        journal.mark().time())
                : last;
    }

    /** Gives the next step to a worker, if it is time for one. */
    public void schedule(ExecutorService workers) {
        Seen last = seen;
        Seen rested = restedOn;
        boolean changed = last == null
                || !last.inputs.equals(inputs)
                || (rested != null
                        && (rested.serial < goal
                                || rested.events
                                        != inputs.source
                                                .journal()
                                                .table(inputs.table.id().name())
                                                .nextNumber()));
        if ((changed
                        || (rested != null && !(verifications.isEmpty() && upkeeps.isEmpty()))
                        || services.fairness().hasTurn(inputs.table.id())
                        || !wakeAt.isAfter(Instant.now()))
                && services.hasLease().getAsBoolean()
                && busy.compareAndSet(false, true)) {
            workers.execute(() -> {
                try {
                    step();
                } finally {
                    busy.set(false);
                }
                if (!wakeAt.isAfter(Instant.now()) && !workers.isShutdown()) {
                    schedule(workers);
                }
            });
        }
    }

    private void step() {
        Inputs given = inputs;
        // Woken for its upkeep, it looks at no new rows, for which it would have to wait and so lose its turn.
        Seen before = restedOn;
        Journal old = before != null
                        && before.inputs.equals(given)
                        && services.fairness().hasTurn(given.table.id())
                ? restedInLine
                : null;
        restedInLine = null;
        busySince = before != null && old == null ? Instant.now() : busySince;
        Journal journal = requireNonNullElse(old, requireNonNullElse(memory.pinned, given.source.journal()));
        Seen looking = new Seen(
                given,
                SourceLink.serial(journal),
                journal.table(given.table.id().name()).nextNumber());
        seen = looking;
        restedOn = null;
        Step.Next next = Step.Next.REST;
        try {
            Step step = reconcile(looking, journal);
            next = step.next();
            failures = 0;
            waits = step.next() == Step.Next.WAIT ? waits + 1 : 0;
            activity = new Activity(
                    step.state(),
                    step.detail(),
                    step.findings(),
                    null,
                    step.state() == State.CURRENT && step.next() == Step.Next.REST
                            ? requireNonNull(journal.mark()).time()
                            : activity.asOf());
            evenThrough = step.state() == State.CURRENT ? memory.evenThrough : null;
            switch (step.next()) {
                case AGAIN -> wakeAt = Instant.EPOCH;
                case WAIT -> pollIn(POLL.multipliedBy(Math.min(waits, MOST_POLLS_APART)));
                case TURN -> wakeAt = Instant.now().plus(Collections.min(List.of(IN_LINE, interval(given))));
                case RELOAD -> {
                    pollIn(Duration.ofSeconds(2));
                    reload.run();
                }
                case REST -> rest(looking, untilNextMerge(given), "it is " + step.state());
            }
        } catch (EngineDown e) {
            next = Step.Next.WAIT;
            pollIn(POLL);
        } catch (RuntimeException | LinkageError e) {
            fail(looking, e);
        } finally {
            services.fairness().stepped(given.table.id(), next);
        }
    }

    private void pollIn(Duration wanted) {
        wakeAt = Instant.now().plus(services.fairness().pause(wanted));
    }

    private Step reconcile(Seen looking, Journal journal) {
        Inputs given = looking.inputs;
        if (given.problem != null) {
            throw given.problem;
        }
        ProjectTable table = given.table;
        if (journal.table(table.id().name()).latest().isEmpty()) {
            memory.pinned = null;
            return awaitCapture();
        }
        Situation now = new Situation(
                services,
                given.project,
                table,
                given.source,
                journal,
                services.lakeTables().base(table),
                services.lakeTables().cdc(table),
                memory);
        services.ingestion().include(table, now.cdc());
        if (goal == 0 && isPatient(given)) {
            return awaitCapture();
        }
        now.stage(1, "capture settings: the source's log is followed for the table");
        now.stage(2, "Kafka topic: " + table.topic().name());
        now.stage(3, "Flink and Spark code: " + table.generatedFolder());
        now.stage(
                4,
                "Iceberg tables: " + table.cdc().name() + " and " + table.base().name());
        services.audit().record(now);
        Step step = Reconciler.step(now);
        memory.meter.stepped(now);
        if (step.next() == Step.Next.REST) {
            if (step.state() != State.HELD) {
                now.base().release();
            }
            services.audit().record(now);
            if (step.state() == State.CURRENT) {
                Optional<Step> noted = Rollout.noteUsedApprovals(now);
                if (noted.isPresent()) {
                    return noted.get();
                }
                verifications.removeIf(verification -> verification.report().isDone());
                if (verifications.isEmpty()) {
                    Verification.ifDue(now).ifPresent(verifications::add);
                }
                Verification next = verifications.peek();
                if (next != null) {
                    activity = new Activity(
                            State.CURRENT,
                            activity.detail(),
                            List.of(),
                            null,
                            now.mark().time());
                    reached = looking;
                    return next.step(now);
                }
            }
            boolean due = Maintenance.isDue(now);
            if (upkeeps.isEmpty() && due && !services.fairness().join(table.id(), false)) {
                // It goes on merging while it is in line.
                restedInLine = journal;
            } else if (due || !upkeeps.isEmpty()) {
                int asked = upkeeps.size();
                return now.longJob(step.state(), () -> {
                    Maintenance.run(now, asked > 0);
                    Stream.generate(upkeeps::remove).limit(asked).forEach(done -> done.complete(null));
                    return step;
                });
            }
        }
        return step;
    }

    /**
     * Capture soon has what happened while Accrete was stopped, and one rollout and one merge for all of it are less
     * work. A long backlog is waited for while it moves, but not past the time for a merge.
     */
    private boolean isPatient(Inputs given) {
        Instant now = Instant.now();
        return now.isBefore(started.plus(FIRST_CATCH_UP))
                || (now.isBefore(started.plus(interval(given)))
                        && now.isBefore(given.source.markedAt().plus(STALLED)));
    }

    /** Until capture has spoken, the table is as it last was, with the findings of any hold. */
    private Step awaitCapture() {
        return new Step(
                activity.state() == State.FAILED ? State.PENDING : activity.state(),
                "waiting for capture",
                activity.findings(),
                Step.Next.WAIT);
    }

    private void rest(Seen looking, Duration pause, String whyNotVerified) {
        memory.pinned = null;
        if (activity.state() != State.CURRENT) {
            for (Verification skipped = verifications.poll(); skipped != null; skipped = verifications.poll()) {
                skipped.report()
                        .complete(new Verification.Report(
                                looking.inputs.table.config().label(), null, false, whyNotVerified));
            }
        }
        wakeAt = Instant.now().plus(pause);
        rests.incrementAndGet();
        restedOn = looking;
        reached = looking;
    }

    /** The interval counts from one merge's start to the next, with a pause even if a merge takes longer. */
    private Duration untilNextMerge(Inputs given) {
        Duration interval = interval(given);
        return Collections.max(
                List.of(interval.minus(Duration.between(busySince, Instant.now())), interval.dividedBy(10)));
    }

    private static Duration interval(Inputs given) {
        return requireNonNullElse(
                        given.table.config().sink().mergeInterval(),
                        given.project.settings().mergeInterval())
                .atMost(Maintenance.settings(given.project, given.table).interval(), 1)
                .duration();
    }

    /** Many failures pass, such as a read of a column whose removal capture has yet to report. */
    private void fail(Seen looking, Throwable cause) {
        Path log = looking.inputs.project.state().resolve("logs/controller.log");
        AccreteException failure = AccreteException.from(cause, "see " + log);
        ControllerLog.append(log, looking.inputs.table.config().label(), cause);
        memory.pinned = null;
        evenThrough = null;
        Duration backoff = Duration.ofSeconds(Math.min(LONGEST_BACKOFF.toSeconds(), 1L << Math.min(failures, 10)));
        if (++failures < FAILURES_TO_GIVE_UP && failure.kind() != AccreteException.Kind.USAGE) {
            wakeAt = Instant.now().plus(backoff);
            return;
        }
        Stream.generate(upkeeps::poll)
                .takeWhile(Objects::nonNull)
                .forEach(asked -> asked.completeExceptionally(
                        failure.about(looking.inputs.table.config().label())));
        if (activity.state() != State.FAILED) {
            services.progress().accept(looking.inputs.table.config().label() + ": failed: " + failure.getMessage());
        }
        activity = new Activity(State.FAILED, "", List.of(), Activity.Failure.of(failure), activity.asOf());
        rest(new Seen(looking.inputs, Math.max(looking.serial, goal), looking.events), backoff, failure.getMessage());
    }
}
