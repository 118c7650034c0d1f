package dev.accrete.control.schedule;

import dev.accrete.control.actions.ActionExecutors;
import dev.accrete.control.engines.EngineDown;
import dev.accrete.control.log.ActionLog;
import dev.accrete.control.log.ControllerLog;
import dev.accrete.control.table.Observation;
import dev.accrete.control.table.PendingCommands;
import dev.accrete.control.table.ReadEnds;
import dev.accrete.control.table.Services;
import dev.accrete.control.table.Step;
import dev.accrete.control.table.TableInputs;
import dev.accrete.control.table.TableMeter;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Journal;
import dev.accrete.core.schema.TableId;
import dev.accrete.plan.Plan;
import dev.accrete.plan.Planner;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Outcome;
import dev.accrete.plan.facts.Activity;
import dev.accrete.plan.facts.Requests;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import dev.accrete.plan.progress.Pace;
import dev.accrete.plan.progress.Progress;
import dev.accrete.plan.progress.View;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes one table's steps: observe, plan, act. One thread at a time runs {@link #step}, and all others read what it publishes. */
public final class TableWorker {
    private static final Duration BETWEEN_REPORTS = Duration.ofSeconds(5);

    private final Services services;
    private final Instant started = Instant.now();
    private final PendingCommands commands = new PendingCommands();
    private final TableMeter meter = new TableMeter();
    private final ReadEnds readEnds = new ReadEnds();
    private volatile Revision current;
    private volatile Progress progress;
    private Instant reportedAt = Instant.EPOCH;

    private record Revision(long number, TableInputs inputs) {}

    TableWorker(Services services, TableInputs inputs, Activity reported) {
        this.services = services;
        current = new Revision(0, inputs);
        progress = Progress.start(reported, started);
    }

    public TableInputs inputs() {
        return current.inputs;
    }

    public TableId id() {
        return inputs().table().id();
    }

    public PendingCommands commands() {
        return commands;
    }

    void update(TableInputs inputs) {
        if (!inputs.equals(current.inputs)) {
            current = new Revision(current.number + 1, inputs);
        }
    }

    public boolean hasReached(long serial) {
        return progress.hasReached(serial, current.number);
    }

    public Activity activity() {
        return progress.activity(inputs().source().journal(), inputs().name());
    }

    public TableMeter.Reading read() {
        return meter.read(services.lake(), inputs(), progress);
    }

    Outcome.Next next() {
        return progress.timing().next();
    }

    /** Whether capture has published rows of the table since its last step. */
    boolean hasNewRows() {
        return inputs().source()
                        .journal()
                        .table(inputs().name())
                        .tail()
                        .last()
                        .isAfter(progress.seen().position())
                && progress.isResting();
    }

    Instant wakeAt() {
        return progress.timing().wakeAt();
    }

    boolean isDue(Instant now) {
        Revision given = current;
        View present =
                View.of(given.number, commands.within(given.inputs.source().journal()), given.inputs.name());
        return progress.isDue(present, commands.asRequests(services.longJobs().hasTurn(id()), false), now);
    }

    /** {@code leastPoll} is the shortest pause if the table has to wait. */
    void step(Duration leastPoll, CompletionStage<?> cancelled) {
        Instant start = Instant.now();
        Revision given = current;
        TableInputs inputs = given.inputs;
        String label = inputs.table().config().label();
        Supplier<Pace> pace =
                () -> new Pace(Instant.now(), Pace.interval(inputs.project().settings(), inputs.table()), leastPoll);
        // The goal is read before the journal, which has reached any goal by the time that it is set.
        Requests requests = commands.asRequests(
                services.longJobs().hasTurn(id()),
                pace.get().waitsForBacklog(started, inputs.source().markedAt()));
        Journal journal = progress.journal(commands.within(inputs.source().journal()), requests);
        View view = View.of(given.number, journal, inputs.name());
        Plan plan = null;
        boolean keepsTurn = false;
        try {
            Observation seen = Observation.take(services, inputs, journal, requests, progress);
            meter.observed(seen.facts());
            if (seen.tables() != null && !seen.facts().cdc().complete()) {
                services.ingestion().start();
            }
            plan = Planner.plan(seen.facts());
            progress = progress.planned(view, seen.facts(), plan);
            reportRead(label, plan, seen.facts());
            Step step = new Step(services, inputs, seen, commands, meter, readEnds, describe(plan), cancelled);
            Outcome outcome = ActionExecutors.run(plan.action(), step);
            ActionLog.done(label, plan, outcome, Duration.between(start, Instant.now()));
            keepsTurn = plan.keepsTurn();
            progress = progress.acted(seen.facts(), plan, journal, outcome, pace.get());
            if (progress.isResting() && plan.state() != State.CURRENT) {
                commands.skipVerifications(label, "it is " + plan.state());
            }
        } catch (EngineDown | CancellationException e) {
            ActionLog.interrupted(label, plan, String.valueOf(e.getMessage()), Duration.between(start, Instant.now()));
            progress = progress.postponed(view, pace.get());
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            ActionLog.failed(label, plan, e, Duration.between(start, Instant.now()));
            fail(view, plan, AccreteException.from(e, ControllerLog.help(inputs.project())), requests);
        } finally {
            if (requests.hasTurn() && !keepsTurn) {
                services.longJobs().leave(id());
            }
        }
    }

    private Consumer<String> describe(Plan plan) {
        return job -> progress = progress.doing(plan.reason() + "; " + job);
    }

    /** Tells how far a long read has come. */
    private void reportRead(String label, Plan plan, TableFacts facts) {
        if (plan.action() instanceof Action.ReadRanges read
                && facts.read(read.kind()).orElseThrow().progress().rows() > 0
                && reportedAt.plus(BETWEEN_REPORTS).isBefore(facts.now())) {
            reportedAt = facts.now();
            services.progress().accept(label + ": " + plan.reason());
        }
    }

    private void fail(View view, @Nullable Plan plan, AccreteException failure, Requests requests) {
        String label = inputs().table().config().label();
        boolean hadFailed = progress.activity().state() == State.FAILED;
        progress = progress.failed(view, plan == null ? null : plan.action(), failure, requests.goal(), Instant.now());
        if (progress.isResting()) {
            commands.abandon(label, failure);
            if (!hadFailed) {
                services.progress().accept(label + ": failed: " + failure.getMessage());
            }
        }
    }

    /** Lets go of all that the table has in the controller. Its last step has ended. */
    void release() {
        services.ingestion().remove(id());
        services.longJobs().leave(id());
        services.audit().forget(id());
        commands.close(inputs().table().config().label());
    }
}
