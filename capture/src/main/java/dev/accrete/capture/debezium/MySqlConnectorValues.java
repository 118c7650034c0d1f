package dev.accrete.capture.debezium;

import static dev.accrete.capture.debezium.ConnectValues.require;
import static dev.accrete.capture.debezium.ConnectValues.text;
import static dev.accrete.capture.debezium.ConnectValues.whole;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.capture.debezium.ConnectValues.Lost;
import dev.accrete.capture.mysql.BinaryJson;
import dev.accrete.core.mysql.MySqlType;
import dev.accrete.core.mysql.MySqlTypes;
import dev.accrete.core.schema.Column;
import dev.accrete.source.debezium.Message.Field;
import dev.accrete.source.mysql.MySqlValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The values of Debezium's connector for MySQL. */
final class MySqlConnectorValues implements Values {
    private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();
    private static final Pattern JSON_TOKEN = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|[,:]|-?\\d[\\d.]*+");

    /** The most digits that an integer in a JSON document has. */
    private static final int JSON_DIGITS = 20;

    private final ConnectValues values;
    private final Map<String, MySqlType> types = new HashMap<>();

    MySqlConnectorValues(ConnectValues values) {
        this.values = values;
    }

    @Override
    public Object read(Column column, JsonNode value, @Nullable Field field) {
        MySqlType type = types.computeIfAbsent(column.type(), MySqlTypes::parse);
        if (type instanceof MySqlType.Int number) {
            return !number.unsigned() || number.bytes() < Long.BYTES
                    ? whole(value)
                    : MySqlValues.unsignedLong(
                            value.isTextual() ? new BigInteger(ConnectValues.base64(value)).longValue() : whole(value));
        }
        if (type instanceof MySqlType.Year) {
            // The log counts years from 1900, and has zero for the year 0000.
            return whole(value) == 1900 ? 0L : whole(value);
        }
        if (type instanceof MySqlType.Decimal decimal) {
            return values.fixedPoint(value, field, decimal.scale());
        }
        if (type instanceof MySqlType.Floating floating) {
            return ConnectValues.floating(value, floating.isDouble());
        }
        if (type instanceof MySqlType.Bit bit) {
            byte[] all = ByteBuffer.allocate(Long.BYTES)
                    .putLong(ConnectValues.bits(value).longValue())
                    .array();
            return MySqlValues.bits(bit, Arrays.copyOfRange(all, Long.BYTES - bit.bytes(), Long.BYTES));
        }
        if (type instanceof MySqlType.Textual textual) {
            return characters(textual, text(value));
        }
        if (type instanceof MySqlType.Document) {
            return document(text(value));
        }
        if (type instanceof MySqlType.Temporal temporal) {
            return temporal(temporal, column.nullable(), value, field);
        }
        if (type instanceof MySqlType.Binary fixed && fixed.fixed()) {
            return MySqlValues.bytes(Arrays.copyOf(values.bytes(value, field), fixed.length()));
        }
        return MySqlValues.bytes(type instanceof MySqlType.Opaque ? stored(value) : values.bytes(value, field));
    }

    private static String characters(MySqlType.Textual type, String text) {
        if (type instanceof MySqlType.Labels labels
                && !text.isEmpty()
                && !labels.labels().containsAll(labels.several() ? List.of(text.split(",", -1)) : List.of(text))) {
            throw new Lost("has a label that its type lacks");
        }
        if (text.indexOf('\uFFFD') >= 0 && !type.characterSet().matches("utf.*|ucs2|gb18030")) {
            throw new Lost("has a character that Debezium could not decode");
        }
        return text;
    }

    /** Debezium leaves out MySQL's spaces, and writes a very large or small double with all of its binary value's digits. */
    private static String document(String compact) {
        return JSON_TOKEN.matcher(compact).replaceAll(match -> {
            String token = match.group();
            if (token.equals(",") || token.equals(":")) {
                return token + " ";
            }
            boolean expanded = !token.startsWith("\"")
                    && new BigDecimal(token).precision() > JSON_DIGITS
                    && new BigDecimal(token).compareTo(new BigDecimal(Double.parseDouble(token))) == 0;
            return Matcher.quoteReplacement(expanded ? BinaryJson.number(Double.parseDouble(token)) : token);
        });
    }

    private String temporal(MySqlType.Temporal type, boolean nullable, JsonNode value, @Nullable Field field) {
        if (type.clock() == MySqlType.Clock.TIME) {
            return ConnectValues.clock(values.time(value, field, type.digits(), true));
        }
        LocalDateTime moment = type.clock() == MySqlType.Clock.DATE
                ? ConnectValues.date(value).atStartOfDay()
                : values.timestamp(value, field, type.digits());
        if (moment.equals(EPOCH) && type.clock() == MySqlType.Clock.TIMESTAMP) {
            return "0000-00-00 00:00:00";
        }
        if (moment.equals(EPOCH) && !nullable) {
            throw new Lost("is 1970-01-01, which Debezium also sends for a zero date where null is not allowed");
        }
        String day = ConnectValues.day(moment.getYear(), moment.toLocalDate());
        return type.clock() == MySqlType.Clock.DATE
                ? day
                : day + " "
                        + ConnectValues.clock(
                                Duration.ofNanos(moment.toLocalTime().toNanoOfDay()));
    }

    /** A vector or a geometry, as the bytes that MySQL stores. */
    private static byte[] stored(JsonNode value) {
        if (value.isArray()) {
            ByteBuffer vector = ByteBuffer.allocate(value.size() * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
            value.forEach(element -> vector.putFloat((float) ConnectValues.floating(element, false)));
            return vector.array();
        }
        require(value.isObject());
        byte[] figure = ConnectValues.base64(value.path("wkb"));
        return ByteBuffer.allocate(Integer.BYTES + figure.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(value.path("srid").asInt())
                .put(figure)
                .array();
    }
}
