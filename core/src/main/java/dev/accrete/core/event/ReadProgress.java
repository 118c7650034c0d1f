package dev.accrete.core.event;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a read of the source has come. It is committed with the rows, so a read resumes after any stop.
 *
 * @param after the last key that is read, as the source's literals
 * @param ordering the sort order of the key, without which {@code after} means nothing
 * @param pin only for a read that was made in one snapshot of the source
 */
public record ReadProgress(
        List<String> after,
        String ordering,
        long rows,
        long estimatedRows,
        boolean done,
        @Nullable Pin pin) {
    public static final ReadProgress NONE = new ReadProgress(List.of(), "", 0, 0, false);

    /** The place in the log whose state a read has exactly, and the time of that in epoch milliseconds. */
    public record Pin(Position at, long time) implements Serializable {}

    public ReadProgress(List<String> after, String ordering, long rows, long estimatedRows, boolean done) {
        this(after, ordering, rows, estimatedRows, done, null);
    }
}
