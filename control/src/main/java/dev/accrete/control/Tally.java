package dev.accrete.control;

import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;

/** Tells every few seconds how many of a command's tables are done. */
final class Tally {
    private static final Duration BETWEEN_REPORTS = Duration.ofSeconds(3);

    private final long total;
    private final String done;
    private final Consumer<String> progress;
    private long told;
    private Instant toldAt = Instant.now();

    Tally(long total, String done, Consumer<String> progress) {
        this.total = total;
        this.done = done;
        this.progress = progress;
    }

    /** Returns its argument. */
    long left(long left) {
        if (total > 1
                && total - left > told
                && (left == 0 || toldAt.plus(BETWEEN_REPORTS).isBefore(Instant.now()))) {
            told = total - left;
            toldAt = Instant.now();
            progress.accept(told + " of " + total + " tables " + done);
        }
        return left;
    }
}
