package dev.accrete.plan.simulation;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Journal;
import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.generate.CaptureSettings;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableName;
import dev.accrete.plan.Plan;
import dev.accrete.plan.Planner;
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
import java.util.Map;
import java.util.Optional;

/** One life of the controller's process. The real {@link Planner} and {@link Progress} make all of its decisions. */
final class SimulatedController {
    final Flink flink = new Flink();
    Requests.Verify verify;
    int upkeeps;
    CaptureSettings accepted;

    private final World world;
    private ProjectTable table;
    private long revision;
    private Progress progress;
    private long goal;
    private Requests.Moment moment;
    private boolean inLine;
    private boolean hasTurn;

    /** A step that is planned, and not yet taken. */
    record Intent(TableFacts facts, Plan plan, Journal journal, View view, Map<String, Integer> generations) {}

    SimulatedController(World world, Activity reported) {
        this.world = world;
        table = world.git.head;
        progress = Progress.start(reported, world.now);
    }

    Activity status() {
        return progress.activity(world.capture.journal, table.id().name());
    }

    void reload() {
        if (!table.equals(world.git.head)) {
            table = world.git.head;
            revision++;
        }
    }

    void capture(int transactions) {
        CaptureSettings settings = table.capture();
        accepted = settings.equals(accepted) ? accepted : null;
        world.capture.publish(
                world.capture
                        .log()
                        .latest()
                        .filter(last -> accepted == null)
                        .map(last -> settings.hidingAsAfter(last, true))
                        .orElse(settings),
                transactions);
    }

    /** Returns the serial of a mark that is after all that the source has done. */
    long catchUp() {
        capture(Integer.MAX_VALUE);
        return world.capture.serial();
    }

    void sync() {
        reload();
        // The simulated source's clock shows its position.
        Instant clock = Instant.ofEpochMilli(world.source.end().offset());
        goal = catchUp();
        moment = new Requests.Moment(goal, clock, Duration.ZERO);
    }

    boolean hasSynced() {
        return table.equals(world.git.head) && progress.isResting() && progress.hasReached(goal, revision);
    }

    Outcome joinLine(Outcome meanwhile) {
        inLine = true;
        return hasTurn ? Outcome.DONE : meanwhile;
    }

    /** Other tables' long jobs have ended. */
    void giveTurn() {
        hasTurn = inLine;
    }

    /** All that is only remembered may go between any two steps. */
    void forget() {
        progress = Progress.start(progress.activity(), world.now);
    }

    /** Empty unless a step is due. */
    Optional<Intent> plan() {
        Requests requests = new Requests(goal, verify, upkeeps, hasTurn, false, moment);
        TableName name = table.id().name();
        if (!progress.isDue(View.of(revision, world.capture.journal, name), requests, world.now)) {
            return Optional.empty();
        }
        Journal journal = progress.journal(world.capture.journal, requests);
        Journal.TableLog log = journal.table(name);
        TableFacts facts = new TableFacts(
                world.now,
                world.settings,
                table,
                "",
                requireNonNullElse(journal.mark(), JournalEntry.Mark.NONE),
                log,
                log.latest().isEmpty() ? null : world.lake.facts(log.tail()),
                flink.status(),
                requests,
                progress.activity(),
                progress.cache());
        Intent intent = new Intent(
                facts,
                Planner.plan(facts),
                journal,
                View.of(revision, journal, name),
                world.lake.cdc == null ? Map.of() : Map.copyOf(world.lake.cdc.generations));
        progress = progress.planned(intent.view, facts, intent.plan);
        return Optional.of(intent);
    }

    void act(Intent intent) {
        Plan plan = intent.plan;
        boolean keepsTurn = false;
        try {
            Outcome outcome = new SimulatedExecutor(world, this, intent).run(plan.action());
            keepsTurn = plan.keepsTurn();
            progress = progress.acted(
                    intent.facts,
                    plan,
                    intent.journal,
                    outcome,
                    new Pace(world.now, Pace.interval(world.settings, table), Duration.ZERO));
            if (progress.isResting() && plan.state() != State.CURRENT) {
                verify = null;
            }
        } catch (AccreteException failure) {
            world.note("  failed: " + failure.getMessage());
            progress = progress.failed(intent.view, plan.action(), failure, goal, world.now);
            if (progress.isResting()) {
                verify = null;
                upkeeps = 0;
            }
        }
        if (intent.facts.requests().hasTurn() && !keepsTurn) {
            inLine = false;
            hasTurn = false;
        }
    }
}
