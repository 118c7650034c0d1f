package dev.accrete.core.event;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.Serializable;
import java.util.Comparator;

/**
 * A place in a source's log, in commit order. Its text sorts the same way.
 *
 * @param epoch grows whenever capture has to start over in another log
 * @param offset where the transaction starts in its file
 * @param row the event's number among its table's in the transaction; zero is the boundary just before the transaction
 */
public record Position(long epoch, long file, long offset, long row) implements Comparable<Position>, Serializable {
    public static final Position START = new Position(0, 0, 0, 0);

    private static final Comparator<Position> ORDER = Comparator.comparingLong(Position::epoch)
            .thenComparingLong(Position::file)
            .thenComparingLong(Position::offset)
            .thenComparingLong(Position::row);
    private static final int WIDTH = 10;

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Position parse(String text) {
        return new Position(part(text, 0), part(text, 1), part(text, 2), part(text, 3));
    }

    private static long part(String text, int index) {
        int start = index * (WIDTH + 1);
        return Long.parseLong(text, start, start + WIDTH, 10);
    }

    /** The boundary at a place that a log gives as one number, such as an address or a timestamp. */
    public static Position of(long epoch, long number) {
        return new Position(epoch, number >>> 32, number & 0xFFFF_FFFFL, 0);
    }

    public long number() {
        return (file << 32) | offset;
    }

    public Position atRow(long number) {
        return new Position(epoch, file, offset, number);
    }

    public boolean isAfter(Position other) {
        return compareTo(other) > 0;
    }

    public Position max(Position other) {
        return isAfter(other) ? this : other;
    }

    public Position min(Position other) {
        return isAfter(other) ? other : this;
    }

    @Override
    public int compareTo(Position other) {
        return ORDER.compare(this, other);
    }

    @JsonValue
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(4 * WIDTH + 3);
        for (long part : new long[] {epoch, file, offset, row}) {
            String digits = Long.toString(part);
            text.append(text.isEmpty() ? "" : ".")
                    .append("0000000000", digits.length(), WIDTH)
                    .append(digits);
        }
        return text.toString();
    }
}
