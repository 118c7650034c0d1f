package dev.accrete.core.settings;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.text.Span;
import dev.accrete.core.text.YamlReader;
import org.jspecify.annotations.Nullable;

/**
 * How much of the past the lake keeps.
 *
 * @param mostSnapshots how many snapshots a table keeps at most, however young they are
 * @param keepEvents for how long the CDC tables keep events that are merged
 * @param eraseWithin by when a row that the source has deleted must be gone from every topic, file and snapshot
 */
public record Upkeep(
        Span interval,
        Span keepSnapshots,
        Integer mostSnapshots,
        Span keepEvents,
        @Nullable Span eraseWithin) {
    /** More than three days give at the default merge interval. */
    private static final int MOST_SNAPSHOTS = 400;

    public static final Upkeep DEFAULT =
            new Upkeep(Span.parse("1d"), Span.parse("3d"), MOST_SNAPSHOTS, Span.parse("7d"), null);

    public Upkeep {
        interval = requireNonNullElse(interval, Span.parse("1d"));
        // Whoever names a time for snapshots counts on it.
        mostSnapshots = YamlReader.between(
                mostSnapshots,
                keepSnapshots == null ? MOST_SNAPSHOTS : Integer.MAX_VALUE,
                1,
                Integer.MAX_VALUE,
                "most-snapshots");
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
                        mostSnapshots,
                        keepEvents.atMost(deadline, 4),
                        deadline);
    }
}
