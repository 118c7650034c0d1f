package dev.accrete.capture.debezium;

import static dev.accrete.capture.debezium.ConnectValues.require;
import static dev.accrete.capture.debezium.ConnectValues.text;
import static dev.accrete.capture.debezium.ConnectValues.whole;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.capture.debezium.ConnectValues.Lost;
import dev.accrete.core.postgres.PostgresType;
import dev.accrete.core.schema.Column;
import dev.accrete.source.debezium.Message.Field;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The values of Debezium's connector for PostgreSQL. */
final class PostgresConnectorValues implements Values {
    private static final int MICROSECONDS = 6;

    /** Debezium sends the infinities as numbers beyond what PostgreSQL's own dates and timestamps reach. */
    private static final long LAST_DAY = LocalDate.of(5_874_897, 12, 31).toEpochDay();

    private static final long LAST_TIMESTAMP = 9_223_372_036_800_000_000L;
    private static final Map<String, String> SPECIAL_NUMBERS = Map.of(
            "NAN", "NaN",
            "POSITIVE_INFINITY", "Infinity",
            "INFINITY", "Infinity",
            "NEGATIVE_INFINITY", "-Infinity",
            "-INFINITY", "-Infinity");

    private final ConnectValues values;
    private final String placeholder;
    private final Map<String, PostgresType> types = new HashMap<>();

    PostgresConnectorValues(ConnectValues values, String placeholder) {
        this.values = values;
        this.placeholder = placeholder;
    }

    @Override
    public Object read(Column column, JsonNode value, @Nullable Field field) {
        PostgresType type = types.computeIfAbsent(column.type(), PostgresType::parse);
        if (type.array()) {
            return array(type, value);
        }
        return switch (type.name()) {
            case "smallint", "integer", "bigint", "oid", "boolean" -> whole(value);
            case "real", "double precision" -> {
                double number = ConnectValues.floating(
                        value,
                        field == null
                                ? !type.name().equals("real")
                                : field.type().equals("double"));
                yield Double.isFinite(number) ? (Object) number : Double.toString(number);
            }
            case "numeric" -> numeric(type, value, field);
            case "bytea" -> Base64.getEncoder().encodeToString(values.bytes(value, field));
            case "bit" -> {
                String digits = ConnectValues.bits(value).toString(2);
                yield "0".repeat(type.size(1) - digits.length()) + digits;
            }
            case "date" -> isInfinite(value, LAST_DAY) ? infinity(value) : withEra(ConnectValues.date(value), "");
            case "time without time zone" ->
                ConnectValues.clock(values.time(value, field, type.size(MICROSECONDS), false));
            case "time with time zone" ->
                DateTimeFormatter.ISO_LOCAL_TIME.format(
                        OffsetTime.parse(text(value)).withOffsetSameInstant(ZoneOffset.UTC));
            case "timestamp without time zone", "timestamp with time zone" -> timestamp(type, value, field);
            default -> text(value);
        };
    }

    private String numeric(PostgresType type, JsonNode value, @Nullable Field field) {
        // None of these words is Base64, whose length is a multiple of four, but for Infinity, which only a double has.
        String special = SPECIAL_NUMBERS.get(value.asText().toUpperCase(Locale.ROOT));
        if (special != null && (type.numbers().isEmpty() || special.equals("NaN"))) {
            return special;
        }
        return type.numbers().isEmpty()
                ? values.decimal(value, field, 0).toPlainString()
                : values.fixedPoint(value, field, type.scale());
    }

    private String timestamp(PostgresType type, JsonNode value, @Nullable Field field) {
        if (isInfinite(value, LAST_TIMESTAMP)) {
            return infinity(value);
        }
        LocalDateTime moment = values.timestamp(value, field, type.size(MICROSECONDS));
        return withEra(
                moment.toLocalDate(),
                " " + ConnectValues.clock(Duration.ofNanos(moment.toLocalTime().toNanoOfDay())));
    }

    private static boolean isInfinite(JsonNode value, long last) {
        return value.isTextual() ? value.asText().endsWith("infinity") : whole(value) > last || whole(value) < -last;
    }

    private static String infinity(JsonNode value) {
        return value.asText().startsWith("-") ? "-infinity" : "infinity";
    }

    private static String withEra(LocalDate date, String time) {
        return date.getYear() > 0
                ? ConnectValues.day(date.getYear(), date) + time
                : ConnectValues.day(1 - date.getYear(), date) + time + " BC";
    }

    /** In place of each row of an array of several dimensions, Debezium sends null, or the name of a Java object. */
    private static String array(PostgresType type, JsonNode value) {
        require(value.isArray());
        if (!value.isEmpty()
                && value.valueStream()
                        .allMatch(
                                element -> element.isNull() || element.asText().matches("\\[+L[\\w.]+;@\\w+"))) {
            throw new Lost("may be an array of several dimensions, whose elements Debezium does not send");
        }
        return value.valueStream()
                .map(element -> element.isNull()
                        ? "NULL"
                        : type.name().equals("boolean") ? (element.asBoolean() ? "t" : "f") : quoted(element.asText()))
                .collect(joining(",", "{", "}"));
    }

    private static String quoted(String element) {
        return element.matches("(?is)|null|.*[{},\"\\\\\\s].*")
                ? '"' + element.replaceAll("[\"\\\\]", "\\\\$0") + '"'
                : element;
    }

    /** Whether this is what Debezium sends for a large value that an update did not touch, and so did not log. */
    boolean isPlaceholder(Column column, JsonNode value, @Nullable Field field) {
        byte[] bytes = placeholder.getBytes(UTF_8);
        if (value.isArray()) {
            List<String> elements = value.valueStream().map(JsonNode::asText).toList();
            return elements.equals(List.of(placeholder))
                    || elements.equals(List.of(UUID.nameUUIDFromBytes(bytes).toString()))
                    || elements.equals(IntStream.range(0, bytes.length)
                            .mapToObj(i -> String.valueOf(bytes[i]))
                            .toList());
        }
        return value.isTextual()
                && (value.asText().equals(placeholder)
                        || (column.type().equals("bytea")
                                && value.asText().length() <= 2 * bytes.length
                                && Arrays.equals(values.bytes(value, field), bytes)));
    }
}
