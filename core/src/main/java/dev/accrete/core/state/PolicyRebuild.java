package dev.accrete.core.state;

import dev.accrete.core.event.Position;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The last rebuild that a policy decided. Times are the source's, in epoch milliseconds.
 *
 * @param position how far the log reached then
 * @param repeats how many such rebuilds in a row have left the contract as it was, as a nightly swap does and a migration does not
 */
public record PolicyRebuild(Position position, long time, String rules, String reason, int repeats) {
    private static final int WITHOUT_PAUSE = 3;
    private static final Duration FIRST_PAUSE = Duration.ofMinutes(10);
    private static final Duration LONGEST_PAUSE = Duration.ofHours(12);
    private static final Duration FORGOTTEN_AFTER = Duration.ofHours(36);

    /** The repeats of a rebuild that leaves the contract as it is. */
    public static int repeatsAfter(@Nullable PolicyRebuild last, long now) {
        return last == null || now - last.time > FORGOTTEN_AFTER.toMillis() ? 1 : last.repeats + 1;
    }

    /** When the next such rebuild may begin. The pause doubles with each. */
    public long nextAllowed() {
        return repeats < WITHOUT_PAUSE
                ? 0
                : time
                        + Math.min(
                                LONGEST_PAUSE.toMillis(),
                                FIRST_PAUSE.toMillis() << Math.min(10, repeats - WITHOUT_PAUSE));
    }
}
