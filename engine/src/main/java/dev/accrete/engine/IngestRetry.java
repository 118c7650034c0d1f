package dev.accrete.engine;

import java.time.Instant;
import java.util.Optional;

/**
 * When a table whose events could not be written is tried again.
 *
 * @param failures how many attempts in a row have failed
 * @param cause why the last one did
 */
public record IngestRetry(int failures, String cause, Instant at) {
    public static final IngestRetry NONE = new IngestRetry(0, "", Instant.EPOCH);

    private static final int FAILURES_TO_SHOW = 5;
    private static final long FIRST_PAUSE_MILLIS = 500;
    private static final long LONGEST_PAUSE_MILLIS = 15_000;

    public IngestRetry failed(String why, Instant now) {
        long pause = Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(failures, 10));
        return new IngestRetry(failures + 1, why, now.plusMillis(pause));
    }

    public boolean isDue(Instant now) {
        return !at.isAfter(now);
    }

    /** Empty for the first few failures, since most trouble passes before anyone needs to know of it. */
    public Optional<String> lastingCause() {
        return failures >= FAILURES_TO_SHOW ? Optional.of(cause) : Optional.empty();
    }
}
