package dev.accrete.plan.progress;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.settings.Settings;
import dev.accrete.plan.UpkeepPlanner;
import dev.accrete.plan.action.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * The times that decide when a table's next step comes.
 *
 * @param interval from the start of one merge to that of the next
 * @param leastPoll the shortest pause of a table that waits, so that thousands of them cannot crowd out the work they wait for
 */
public record Pace(Instant now, Duration interval, Duration leastPoll) {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final int MOST_POLLS_APART = 5;
    private static final Duration RELOAD = Duration.ofSeconds(2);
    private static final Duration IN_LINE = Duration.ofMinutes(2);
    private static final Duration FIRST_CATCH_UP = Duration.ofSeconds(45);
    private static final Duration STALLED = Duration.ofSeconds(15);

    /** The merge interval, or a shorter one if the table's upkeep needs that. */
    public static Duration interval(Settings settings, ProjectTable table) {
        return requireNonNullElse(table.config().sink().mergeInterval(), settings.mergeInterval())
                .atMost(UpkeepPlanner.settings(settings, table).interval(), 1)
                .duration();
    }

    /** Whether a table that has just started waits for capture's backlog: while that moves, but not past the time for a merge. */
    public boolean waitsForBacklog(Instant started, Instant lastMark) {
        return now.isBefore(started.plus(interval))
                && (now.isBefore(started.plus(FIRST_CATCH_UP)) || now.isBefore(lastMark.plus(STALLED)));
    }

    /**
     * When the next step comes at the latest.
     *
     * @param waits how many steps in a row have ended in a wait
     * @param busySince when the table last woke from a rest
     */
    Instant wakeAt(Outcome.Next next, int waits, Instant busySince) {
        return now.plus(
                switch (next) {
                    case AGAIN -> Duration.ZERO;
                    case WAIT -> longer(POLL.multipliedBy(Math.min(waits, MOST_POLLS_APART)), leastPoll);
                    case TURN -> Collections.min(List.of(IN_LINE, interval));
                    case RELOAD -> longer(RELOAD, leastPoll);
                    // There is a pause even after a merge that took longer than the interval.
                    case REST -> longer(interval.minus(Duration.between(busySince, now)), interval.dividedBy(10));
                });
    }

    private static Duration longer(Duration one, Duration other) {
        return Collections.max(List.of(one, other));
    }
}
