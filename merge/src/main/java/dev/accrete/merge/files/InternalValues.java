package dev.accrete.merge.files;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Values in Iceberg's internal form: a date is its day, a timestamp its microsecond, and binary a ByteBuffer. */
public final class InternalValues {
    private InternalValues() {}

    /** Converts what a generated transform gives. */
    public static @Nullable Object of(@Nullable Object value) {
        if (value instanceof Object[] elements) {
            return Arrays.stream(elements).map(InternalValues::of).toList();
        }
        if (value instanceof byte[] binary) {
            return ByteBuffer.wrap(binary);
        }
        if (value instanceof LocalDate date) {
            return Math.toIntExact(date.toEpochDay());
        }
        if (value instanceof LocalDateTime time) {
            return of(time.toInstant(ZoneOffset.UTC));
        }
        return value instanceof Instant time ? (Object) micros(time.getEpochSecond(), time.getNano()) : value;
    }

    private static long micros(long seconds, int nanos) {
        return Math.addExact(Math.multiplyExact(seconds, 1_000_000), nanos / 1_000);
    }
}
