package dev.accrete.core.transform;

import dev.accrete.core.event.WireValues;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A row's values by source column, for a {@link Transform} to convert. A missing column is null, and so is a value
 * that the asked type cannot hold, which is counted.
 */
public final class SourceRow {
    private final Map<String, @Nullable Object> values;
    private int lost;

    public SourceRow(Map<String, @Nullable Object> values) {
        this.values = values;
    }

    /** How many values were null only because they did not fit. */
    public int lost() {
        return lost;
    }

    public @Nullable Boolean asBoolean(String column) {
        return convert(column, value -> exact(value).signum() != 0);
    }

    public @Nullable Integer asInt(String column) {
        return convert(column, value -> Math.toIntExact(whole(value)));
    }

    public @Nullable Long asLong(String column) {
        return convert(column, SourceRow::whole);
    }

    public @Nullable Float asFloat(String column) {
        return convert(column, value -> {
            double number = (Double) value;
            return (double) (float) number == number ? (Float) (float) number : null;
        });
    }

    public @Nullable Double asDouble(String column) {
        return convert(column, value -> (Double) value);
    }

    public @Nullable BigDecimal asDecimal(String column, int precision, int scale) {
        return convert(column, value -> {
            BigDecimal number = exact(value).setScale(scale, RoundingMode.UNNECESSARY);
            return number.precision() <= precision ? number : null;
        });
    }

    public @Nullable String asString(String column) {
        return convert(column, WireValues::text);
    }

    public byte @Nullable [] asBinary(String column) {
        return convert(column, value -> Base64.getDecoder().decode((String) value));
    }

    public @Nullable LocalDate asDate(String column) {
        return convert(column, value -> date((String) value));
    }

    public @Nullable LocalDateTime asTimestamp(String column) {
        return convert(column, value -> dateTime((String) value));
    }

    public @Nullable Instant asTimestamptz(String column) {
        return convert(column, value -> dateTime((String) value).toInstant(ZoneOffset.UTC));
    }

    public @Nullable Instant fromEpochSeconds(String column) {
        return convert(column, value -> micros(Math.multiplyExact(whole(value), 1_000_000)));
    }

    public @Nullable Instant fromEpochMilliseconds(String column) {
        return convert(column, value -> micros(Math.multiplyExact(whole(value), 1_000)));
    }

    private <T> @Nullable T convert(String column, Function<Object, @Nullable T> conversion) {
        Object value = values.get(column);
        if (value == null) {
            return null;
        }
        T converted;
        try {
            converted = conversion.apply(value);
        } catch (ArithmeticException
                | ClassCastException
                | DateTimeException
                | IllegalArgumentException
                | IndexOutOfBoundsException e) {
            converted = null;
        }
        lost += converted == null ? 1 : 0;
        return converted;
    }

    private static long whole(Object value) {
        return value instanceof Long number ? number : exact(value).longValueExact();
    }

    private static BigDecimal exact(Object value) {
        return value instanceof Long number ? BigDecimal.valueOf(number) : new BigDecimal((String) value);
    }

    private static Instant micros(long sinceEpoch) {
        return Instant.EPOCH.plus(sinceEpoch, ChronoUnit.MICROS);
    }

    private static LocalDate date(String text) {
        int year = Integer.parseInt(text, 0, 4, 10);
        if (year == 0) {
            throw new DateTimeException("a zero year stands for an unknown one");
        }
        return LocalDate.of(year, Integer.parseInt(text, 5, 7, 10), Integer.parseInt(text, 8, 10, 10));
    }

    /** YYYY-MM-DD HH:MM:SS[.fraction], read by hand because a formatter costs more than all else in a row. */
    private static LocalDateTime dateTime(String text) {
        int nanos = text.length() > 19 ? Integer.parseInt((text.substring(20) + "000000000"), 0, 9, 10) : 0;
        return date(text)
                .atTime(
                        Integer.parseInt(text, 11, 13, 10),
                        Integer.parseInt(text, 14, 16, 10),
                        Integer.parseInt(text, 17, 19, 10),
                        nanos);
    }
}
