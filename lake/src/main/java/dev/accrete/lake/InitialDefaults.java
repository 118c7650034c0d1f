package dev.accrete.lake;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** The values that readers of a format 3 table give to new columns, in files that were written without them. */
public record InitialDefaults(Map<String, Literal<?>> byColumn) {
    public static final InitialDefaults NONE = new InitialDefaults(Map.of());

    /** Takes values as a generated transform gives them. Empty if one has no form in the table's metadata that all readers know. */
    public static Optional<InitialDefaults> of(Map<String, @Nullable Object> values) {
        Map<String, Literal<?>> literals = new HashMap<>();
        for (Map.Entry<String, @Nullable Object> column : values.entrySet()) {
            Object value = column.getValue();
            if (value != null) {
                Literal<?> literal = literal(value);
                if (literal == null) {
                    return Optional.empty();
                }
                literals.put(column.getKey(), literal);
            }
        }
        return Optional.of(new InitialDefaults(Map.copyOf(literals)));
    }

    private static @Nullable Literal<?> literal(Object value) {
        if (value instanceof LocalDate date) {
            return hasPlainYear(date) ? Expressions.lit(DateTimeUtil.daysFromDate(date)) : null;
        }
        if (value instanceof LocalDateTime time) {
            return hasPlainYear(time.toLocalDate()) ? Expressions.micros(DateTimeUtil.microsFromTimestamp(time)) : null;
        }
        if (value instanceof Instant time) {
            return literal(LocalDateTime.ofInstant(time, ZoneOffset.UTC));
        }
        if (value instanceof Float || value instanceof Double) {
            return Double.isFinite(((Number) value).doubleValue()) ? Expressions.lit(value) : null;
        }
        boolean plain = value instanceof Boolean
                || value instanceof Integer
                || value instanceof Long
                || value instanceof BigDecimal
                || value instanceof String;
        return plain ? Expressions.lit(value) : null;
    }

    private static boolean hasPlainYear(LocalDate date) {
        return date.getYear() >= 1 && date.getYear() <= 9999;
    }
}
