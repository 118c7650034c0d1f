package dev.accrete.plan.facts;

import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Finding;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the controller last knew of a table, beyond what the lake records.
 *
 * @param detail what it is doing or waiting for
 * @param asOf the source's clock, in epoch milliseconds, at the last state that the base table is known to equal
 */
public record Activity(
        State state,
        String detail,
        List<Finding> findings,
        @Nullable Failure error,
        long asOf) {
    public static final Activity PENDING = new Activity(State.PENDING, "", List.of(), null, 0);

    /**
     * How the table shows while the controller cannot tell what its source does. One that seemed to have nothing in its
     * way has failed, and one that waits for a person or has failed by itself stays so.
     */
    public Activity inDoubt(Failure why) {
        return switch (state) {
            case CURRENT, PENDING -> new Activity(State.FAILED, "", findings, why, asOf);
            case BOOTSTRAPPING, EVOLVING -> new Activity(state, why.message, findings, error, asOf);
            case HELD, IN_REVIEW, FAILED, REFUSED -> this;
        };
    }

    public record Failure(AccreteException.Kind kind, String message, String help) {
        public static Failure of(AccreteException failure) {
            return new Failure(failure.kind(), failure.getMessage(), failure.help());
        }
    }
}
