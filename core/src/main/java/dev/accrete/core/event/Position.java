package dev.accrete.core.event;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.Serializable;
import java.util.Objects;

/**
 * A place in a source's log, in commit order. Its text sorts the same way.
 *
 * @param epoch grows whenever capture has to start over in another log
 * @param offset where the transaction starts in its file
 * @param row the event's number among its table's in the transaction; zero is the boundary just before the transaction
 */
public record Position(long epoch, long file, long offset, long row) implements Comparable<Position>, Serializable {
    public static final Position START = new Position(0, 0, 0, 0);

    private static final int WIDTH = 10;
    private static final long LIMIT = 10_000_000_000L;
    private static final byte[] START_TEXT = "0000000000.0000000000.0000000000.0000000000".getBytes(ISO_8859_1);

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Position parse(String text) {
        return new Position(part(text, 0), part(text, 1), part(text, 2), part(text, 3));
    }

    private static long part(String text, int index) {
        long number = 0;
        for (int i = index * (WIDTH + 1), end = i + WIDTH; i < end; i++) {
            char digit = text.charAt(i);
            if (digit < '0' || digit > '9') {
                throw new NumberFormatException(text + " is not a position");
            }
            number = 10 * number + digit - '0';
        }
        return number;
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
        int order = Long.compare(epoch, other.epoch);
        order = order != 0 ? order : Long.compare(file, other.file);
        order = order != 0 ? order : Long.compare(offset, other.offset);
        return order != 0 ? order : Long.compare(row, other.row);
    }

    @JsonValue
    @Override
    public String toString() {
        // The digits are written by hand for speed, since each event has two positions.
        byte[] text = START_TEXT.clone();
        long[] parts = {epoch, file, offset, row};
        for (int part = 0; part < parts.length; part++) {
            Objects.checkIndex(parts[part], LIMIT);
            int at = part * (WIDTH + 1) + WIDTH;
            for (long rest = parts[part]; rest > 0; rest /= 10) {
                text[--at] = (byte) ('0' + rest % 10);
            }
        }
        return new String(text, ISO_8859_1);
    }
}
