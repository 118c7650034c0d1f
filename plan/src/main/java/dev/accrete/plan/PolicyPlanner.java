package dev.accrete.plan;

import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.state.PolicyRebuild;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Function;

/** Plans a rebuild that no person has decided, but the table's policy. */
final class PolicyPlanner {
    /** Capture reads the catalog again within seconds of losing a table's shape. */
    private static final Duration TO_FIND_SHAPE = Duration.ofSeconds(30);

    private PolicyPlanner() {}

    /**
     * @param decided not empty, and each with its statement
     * @param hold holds the table for those, with this note before their help
     */
    static Plan rebuild(TableFacts facts, List<Finding> decided, List<Approval> spent, Function<String, Plan> hold) {
        SchemaEvent latest = facts.log().latest().orElseThrow();
        Shape shape = latest.change().after();
        if (shape == null) {
            return withoutShape(facts, latest, hold);
        }
        long now = facts.mark().time();
        PolicyRebuild last = facts.applied().byPolicy();
        boolean repeated = facts.applied().contract().describes(shape);
        if (repeated && last != null && now < last.nextAllowed()) {
            return hold.apply("the policy has rebuilt it " + last.repeats() + " times in a row, and waits until "
                    + Instant.ofEpochMilli(last.nextAllowed()).truncatedTo(ChronoUnit.SECONDS)
                    + " to do so again. To go on now, ");
        }
        PolicyRebuild rebuild = new PolicyRebuild(
                facts.mark().position(),
                now,
                Finding.rules(decided, ","),
                facts.config().sink().policy().reasonFor(decided),
                repeated ? PolicyRebuild.repeatsAfter(last, now) : 0);
        return RebuildPlanner.rebuild(facts, spent, next -> next.decidedBy(rebuild));
    }

    /** A table that is gone rests, for the controller to offboard it or to follow its name. */
    private static Plan withoutShape(TableFacts facts, SchemaEvent latest, Function<String, Plan> hold) {
        if (latest.change().has(Effect.Kind.TABLE_DROPPED) || latest.change().has(Effect.Kind.TABLE_RENAMED)) {
            List<Finding> gone = facts.classify(latest).stream()
                    .filter(finding -> finding.rule() == Rule.DROP_TABLE || finding.rule() == Rule.RENAME_TABLE)
                    .toList();
            return facts.config().sink().policy().covers(gone.get(0))
                    ? Plan.rest(State.EVOLVING, "the source has no table of this name now", gone)
                    : hold.apply("");
        }
        return facts.mark().time() - latest.time() < TO_FIND_SHAPE.toMillis()
                ? Plan.of(new Action.AwaitCapture(), State.EVOLVING, "waiting for capture to read its columns")
                : hold.apply("");
    }
}
