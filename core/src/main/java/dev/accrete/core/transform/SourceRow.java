package dev.accrete.core.transform;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.WireValues;
import dev.accrete.core.postgres.PostgresValues;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A row's values by source column, for a {@link Transform} to convert. A missing column is null, and so is a value
 * that the asked type cannot hold, which is counted. A value that is not of the asked kind at all is an error.
 */
public final class SourceRow {
    private static final String BEFORE_CHRIST = " BC";
    private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity", "infinity", "-infinity");
    private static final LocalDateTime LAST_MICROSECOND =
            LocalDateTime.ofInstant(micros(Long.MAX_VALUE), ZoneOffset.UTC);

    private final Map<String, @Nullable Object> values;
    private final boolean lenient;
    private int lost;

    /** A real value of the source that has no equivalent in the lake. docs/types.md lists the cases. */
    private static final class DoesNotFit extends RuntimeException {
        private static final long serialVersionUID = 1L;

        DoesNotFit() {
            super(null, null, false, false);
        }
    }

    public SourceRow(Map<String, @Nullable Object> values) {
        this(values, false);
    }

    private SourceRow(Map<String, @Nullable Object> values, boolean lenient) {
        this.values = values;
        this.lenient = lenient;
    }

    /** For a row whose columns may have other types than the transform was made for. No value is an error there. */
    public static SourceRow lenient(Map<String, @Nullable Object> values) {
        return new SourceRow(values, true);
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
            double number = floating(value);
            return (double) (float) number == number || Double.isNaN(number) ? (Float) (float) number : null;
        });
    }

    public @Nullable Double asDouble(String column) {
        return convert(column, SourceRow::floating);
    }

    /** Converts a PostgreSQL array. {@code item} gets each element as a row that has only this column. */
    public @Nullable Object @Nullable [] asList(
            String column, String elementType, Function<SourceRow, @Nullable Object> item) {
        return convert(column, value -> {
            if (!PostgresValues.isList((String) value, elementType)) {
                throw new DoesNotFit();
            }
            List<@Nullable Object> elements = new ArrayList<>();
            for (Object element : PostgresValues.elements((String) value, elementType)) {
                SourceRow row = new SourceRow(Collections.singletonMap(column, element), lenient);
                elements.add(item.apply(row));
                lost += row.lost;
            }
            return elements.toArray();
        });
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
        } catch (DoesNotFit | ArithmeticException tooLargeOrTooFine) {
            converted = null;
        } catch (ClassCastException | DateTimeException | IllegalArgumentException | IndexOutOfBoundsException e) {
            if (!lenient) {
                // The exception's text quotes the value, which does not belong in a log.
                throw AccreteException.broken(
                        "column " + column + " has a value that cannot be read as its type ("
                                + e.getClass().getSimpleName() + ")",
                        "nothing is written in its place. To go on, exclude the column in sink.yaml or give it"
                                + " `convert: string`, then `accrete generate` and `accrete reonboard` the table");
            }
            converted = null;
        }
        lost += converted == null ? 1 : 0;
        return converted;
    }

    /** Events carry NaN and the infinities as text, since JSON has no number for them. */
    private static double floating(Object value) {
        return value instanceof Double number ? number : Double.parseDouble((String) value);
    }

    private static long whole(Object value) {
        return value instanceof Long number ? number : exact(value).longValueExact();
    }

    private static BigDecimal exact(Object value) {
        return value instanceof Long number ? BigDecimal.valueOf(number) : WireValues.decimal(finite((String) value));
    }

    /** PostgreSQL's decimals and dates can be infinite, and a decimal can be no number. */
    private static String finite(String text) {
        char last = text.charAt(text.length() - 1);
        if (last > '9' && NOT_FINITE.contains(text)) {
            throw new DoesNotFit();
        }
        return text;
    }

    private static Instant micros(long sinceEpoch) {
        return Instant.EPOCH.plus(sinceEpoch, ChronoUnit.MICROS);
    }

    /** Parses a date, whose year has four digits or more and may be followed by BC at the very end. */
    private static LocalDate date(String text) {
        int dash = finite(text).indexOf('-', 4);
        int year = Integer.parseInt(text, 0, dash, 10);
        int month = Objects.checkIndex(twoDigits(text, dash + 1), 13);
        int day = Objects.checkIndex(twoDigits(text, dash + 4), 32);
        int signed = text.endsWith(BEFORE_CHRIST) ? 1 - year : year;
        // MySQL writes zero for a part that is unknown, and may allow 31 days in any month.
        if (year == 0 || month == 0 || day == 0 || day > Month.of(month).length(Year.isLeap(signed))) {
            throw new DoesNotFit();
        }
        return LocalDate.of(signed, month, day);
    }

    /** YYYY-MM-DD HH:MM:SS[.fraction], read by hand because a formatter costs more than all else in a row. */
    private static LocalDateTime dateTime(String text) {
        LocalDate date = date(text);
        int clock = text.indexOf(' ') + 1;
        int end = text.length() - (text.endsWith(BEFORE_CHRIST) ? BEFORE_CHRIST.length() : 0);
        int nanos = 0;
        for (int at = clock + 9; at < clock + 18; at++) {
            nanos = 10 * nanos + (at < end ? digit(text, at) : 0);
        }
        LocalDateTime time =
                date.atTime(twoDigits(text, clock), twoDigits(text, clock + 3), twoDigits(text, clock + 6), nanos);
        if (time.isAfter(LAST_MICROSECOND)) {
            throw new DoesNotFit();
        }
        return time;
    }

    private static int twoDigits(String text, int at) {
        return 10 * digit(text, at) + digit(text, at + 1);
    }

    private static int digit(String text, int at) {
        return Objects.checkIndex(text.charAt(at) - '0', 10);
    }
}
