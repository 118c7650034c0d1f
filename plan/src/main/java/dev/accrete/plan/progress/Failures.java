package dev.accrete.plan.progress;

import dev.accrete.core.AccreteException;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Outcome;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a table that have failed since it last got past the cause.
 *
 * @param action the kind of action that failed last; absent if it was the look at the table
 * @param revision that of the table's files at the time
 */
public record Failures(int count, @Nullable Class<?> action, long revision) {
    static final Failures NONE = new Failures(0, null, 0);

    private static final int TO_GIVE_UP = 3;
    private static final Duration LONGEST_BACKOFF = Duration.ofMinutes(5);

    Failures oneMore(@Nullable Action failed, long atRevision) {
        return new Failures(count + 1, failed == null ? null : failed.getClass(), atRevision);
    }

    /** The small steps that lead up to the failing one succeed each time, so they are no sign that the cause is gone. */
    Failures after(Action succeeded, Outcome.Next next, long atRevision) {
        boolean past = action == null
                || action == Action.Fail.class
                || action == succeeded.getClass()
                || next == Outcome.Next.REST
                || atRevision != revision;
        return past ? NONE : this;
    }

    /** Many failures pass, such as a read of a column whose removal capture has yet to report. A user's mistake does not. */
    boolean showAsFailed(AccreteException last) {
        return count >= TO_GIVE_UP || last.kind() == AccreteException.Kind.USAGE;
    }

    Duration backoff() {
        return Collections.min(List.of(LONGEST_BACKOFF, Duration.ofSeconds(1L << Math.min(count - 1, 10))));
    }
}
