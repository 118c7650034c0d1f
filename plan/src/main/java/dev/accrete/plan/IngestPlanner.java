package dev.accrete.plan;

import dev.accrete.core.event.Watermark;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.action.Result;
import dev.accrete.plan.facts.Deployment;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Plans what a table needs of Flink. Each method is empty once the table has it. */
final class IngestPlanner {
    private static final Duration BEFORE_LOOKING_FOR_LOSS = Duration.ofSeconds(3);

    private IngestPlanner() {}

    /** Flink has been asked to run this code, and to make the CDC table fit it. */
    static Optional<Plan> request(TableFacts facts, ProjectTable code, State state) {
        Deployment deployment = facts.deployment();
        return deployment.mayAlterCdc() && code.equals(deployment.requested())
                ? Optional.empty()
                : Optional.of(Plan.of(new Action.Deploy(code, true), state, "deploying the table's code"));
    }

    /** Flink runs the code that was requested. */
    static Optional<Plan> awaitDeployment(TableFacts facts, ProjectTable code, State state, String reason) {
        if (!facts.deployment().running()) {
            return failure(facts, state).or(() -> Optional.of(Plan.of(new Action.AwaitDeployment(), state, reason)));
        }
        // A job's start makes the CDC table fit, so one that does not has been altered from outside since.
        return failure(facts, state)
                .or(() -> facts.cdc().fits(code)
                        ? Optional.empty()
                        : Optional.of(Plan.of(new Action.Redeploy(), state, reason)));
    }

    /** The CDC table has every row event up to the mark. */
    static Optional<Plan> awaitEvents(TableFacts facts, State state) {
        if (facts.cdc().complete()) {
            return Optional.empty();
        }
        Instant since = facts.cache()
                .find(Result.EventsAwaited.class)
                .filter(awaited -> awaited.tail().equals(facts.log().tail()))
                .map(Result.EventsAwaited::since)
                .orElse(facts.now());
        // Flink sees a gap by the event after it, but none may ever come.
        Action action = since.plus(BEFORE_LOOKING_FOR_LOSS).isBefore(facts.now())
                ? new Action.CheckTopic()
                : new Action.AwaitEvents(since);
        return failure(facts, state)
                .or(() -> Optional.of(Plan.of(action, state, "waiting for Flink to write the CDC table")));
    }

    /**
     * The events that came before their code have their values in typed columns too. The table is current, so Flink runs
     * its code by now, and any raw event that comes later is so for another reason.
     */
    static Optional<Plan> fillEvents(TableFacts facts) {
        Watermark filled = facts.cdc().filled();
        if (filled.event() == facts.watermark().event()
                || !facts.cdc().lastRaw().isAfter(filled.position())) {
            return Optional.empty();
        }
        // A value that was published before its column was masked must not be copied into that column.
        Set<String> schemas = facts.log().events().stream()
                .filter(event -> facts.watermark().hasPassed(event) && facts.publishedFor(facts.table(), event))
                .map(event -> event.layout().fingerprint())
                .collect(Collectors.toSet());
        LogRange events =
                new LogRange(facts.table(), filled.position(), facts.watermark().position());
        return Optional.of(Plan.of(new Action.FillEvents(events, schemas), State.CURRENT, "completing the CDC table"));
    }

    private static Optional<Plan> failure(TableFacts facts, State state) {
        return Optional.ofNullable(facts.deployment().failure())
                .map(failure -> Plan.of(new Action.Fail(failure), state, "its events cannot be written"));
    }
}
