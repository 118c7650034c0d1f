package dev.accrete.core.settings;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.text.Span;
import org.jspecify.annotations.Nullable;

/**
 * How much of the past the lake keeps.
 *
 * @param keepEvents for how long the CDC tables keep events that are merged
 * @param eraseWithin by when a row that the source has deleted must be gone from every topic, file and snapshot
 */
public record Upkeep(
        Span interval,
        Span keepSnapshots,
        Span keepEvents,
        @Nullable Span eraseWithin) {
    public static final Upkeep DEFAULT = new Upkeep(Span.parse("1d"), Span.parse("3d"), Span.parse("7d"), null);

    public Upkeep {
        interval = requireNonNullElse(interval, Span.parse("1d"));
        keepSnapshots = requireNonNullElse(keepSnapshots, Span.parse("3d"));
        keepEvents = requireNonNullElse(keepEvents, Span.parse("7d"));
    }

    /**
     * These settings, shortened to meet a deadline for erasure. An event is trimmed after a quarter of it, the snapshot
     * that still
     * has it expires after another, and each waits an eighth at most for its turn. The last quarter is to spare.
     */
    public Upkeep erasingWithin(@Nullable Span deadline) {
        return deadline == null
                ? this
                : new Upkeep(
                        interval.atMost(deadline, 8),
                        keepSnapshots.atMost(deadline, 4),
                        keepEvents.atMost(deadline, 4),
                        deadline);
    }
}
