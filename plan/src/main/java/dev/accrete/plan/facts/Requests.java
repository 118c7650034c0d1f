package dev.accrete.plan.facts;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What commands and the scheduler want of a table.
 *
 * @param goal the serial of the mark that the table should reach without waiting for its merge interval
 * @param verify the first `accrete verify` that waits for an answer
 * @param upkeeps how many `accrete maintain` wait for an answer
 * @param hasTurn whether the table may run a long job
 * @param starting whether capture is still publishing what happened while the controller was stopped
 * @param moment the latest that the source was asked for
 */
public record Requests(
        long goal,
        @Nullable Verify verify,
        int upkeeps,
        boolean hasTurn,
        boolean starting,
        @Nullable Moment moment) {
    public static final Requests NONE = new Requests(0, null, 0, false, false, null);

    public record Verify(String id, boolean repair) {}

    /**
     * The mark with this serial has all that the source committed before {@code time}, by its own clock.
     *
     * @param slack how much earlier a time the table may go on showing, which saves a commit
     */
    public record Moment(long serial, Instant time, Duration slack) {}
}
