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

    public record Failure(AccreteException.Kind kind, String message, String help) {
        public static Failure of(AccreteException failure) {
            return new Failure(failure.kind(), failure.getMessage(), failure.help());
        }
    }
}
