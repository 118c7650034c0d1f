package dev.accrete.plan;

import dev.accrete.core.finding.Finding;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.facts.Activity;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.util.List;

/**
 * A table's next action, with the reason for it and the state that the table is in meanwhile.
 *
 * @param settled whether the base table has come as far as this journal lets it, which is what `sync` waits for
 */
public record Plan(Action action, State state, String reason, List<Finding> findings, boolean settled) {
    static Plan of(Action action, State state, String reason) {
        return new Plan(action, state, reason, List.of(), false);
    }

    static Plan rest(State state, String reason, List<Finding> findings) {
        return new Plan(new Action.Rest(), state, reason, findings, true);
    }

    /** For an action that tells nothing about the table's state, which stays as it was reported. */
    static Plan aside(TableFacts facts, Action action, String reason) {
        Activity last = facts.reported();
        return new Plan(
                action, last.state() == State.FAILED ? State.PENDING : last.state(), reason, last.findings(), false);
    }

    /** Another action in the same state, which has to come before this one. */
    Plan first(Action other, String why) {
        return new Plan(other, state, why, findings, false);
    }

    public Plan settledIf(boolean condition) {
        return new Plan(action, state, reason, findings, condition);
    }

    /** A turn at the long jobs lasts for one step, whether that uses it or not, but for those that lead straight to another. */
    public boolean keepsTurn() {
        return action instanceof Action.CheckRead || action instanceof Action.Prove;
    }

    /** The table's status under this plan. Both come from the same facts, so they cannot disagree. */
    public Activity status(TableFacts facts) {
        long asOf = settled && state == State.CURRENT
                ? facts.mark().time()
                : facts.reported().asOf();
        return new Activity(state, reason, findings, null, asOf);
    }
}
