package dev.accrete.plan.facts;

import org.jspecify.annotations.Nullable;

/**
 * What commands and the scheduler want of a table.
 *
 * @param goal the serial of the mark that the table should reach without waiting for its merge interval
 * @param verify the first `accrete verify` that waits for an answer
 * @param upkeeps how many `accrete maintain` wait for an answer
 * @param hasTurn whether the table may run a long job
 * @param starting whether capture is still publishing what happened while the controller was stopped
 */
public record Requests(long goal, @Nullable Verify verify, int upkeeps, boolean hasTurn, boolean starting) {
    public static final Requests NONE = new Requests(0, null, 0, false, false);

    public record Verify(String id, boolean repair) {}
}
