package dev.accrete.core.event;

import org.jspecify.annotations.Nullable;

/**
 * The state of the source that a base table equals.
 *
 * @param event the number of the last schema event that it has passed
 * @param time the source's clock at the position that the rows have reached, in epoch milliseconds
 * @param ahead how far the known columns are merged while a change after {@code position} awaits review
 */
public record Watermark(
        Position position, long event, long time, @Nullable Position ahead) {
    public static Watermark before(SchemaEvent event) {
        return new Watermark(event.start(), event.number() - 1, event.unchangedUntil(), null);
    }

    public static Watermark after(SchemaEvent event) {
        return new Watermark(event.end(), event.number(), event.time(), null);
    }

    public Position reached() {
        return ahead == null ? position : ahead;
    }

    /**
     * Whether the table is past this event. Positions are compared first, since event numbers restart with a new
     * journal.
     */
    public boolean hasPassed(SchemaEvent other) {
        return position.isAfter(other.start()) || (position.equals(other.start()) && event >= other.number());
    }

    public boolean standsBefore(SchemaEvent other) {
        return position.equals(other.start()) && event == other.number() - 1;
    }
}
