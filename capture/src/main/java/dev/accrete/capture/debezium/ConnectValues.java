package dev.accrete.capture.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.event.WireValues;
import dev.accrete.source.debezium.ConnectorSettings;
import dev.accrete.source.debezium.Message.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values that both connectors spell alike, by the message's schema if it has one, and else by the connector's
 * modes. Each method throws an unchecked exception for a value that is not of its kind.
 */
final class ConnectValues {
    private static final Pattern LAST_ZEROS = Pattern.compile("0++$");

    private final Optional<String> decimals;
    private final Optional<String> times;
    private final Optional<String> binary;

    ConnectValues(ConnectorSettings settings) {
        decimals = settings.mode(ConnectorSettings.DECIMALS);
        times = settings.mode(ConnectorSettings.TIMES);
        binary = settings.mode(ConnectorSettings.BINARY);
    }

    /** A value that cannot be known. Its message says why, and does not quote it. */
    static final class Lost extends IllegalArgumentException {
        private static final long serialVersionUID = 1L;

        Lost(String why) {
            super(why);
        }
    }

    static String text(JsonNode value) {
        require(value.isTextual());
        return value.asText();
    }

    static long whole(JsonNode value) {
        require(value.isBoolean() || (value.isIntegralNumber() && value.canConvertToLong()));
        return value.asLong();
    }

    /** NaN and the infinities come as text. */
    static double floating(JsonNode value, boolean isDouble) {
        return isDouble ? Double.parseDouble(value.asText()) : Float.parseFloat(value.asText());
    }

    static byte[] base64(JsonNode value) {
        return Base64.getDecoder().decode(text(value));
    }

    /** The bytes of a bit string, which Debezium sends with the lowest first, and without zeros at the high end. */
    static BigInteger bits(JsonNode value) {
        if (value.isBoolean()) {
            return BigInteger.valueOf(value.asLong());
        }
        byte[] bytes = base64(value);
        byte[] reversed = new byte[bytes.length];
        for (int i = 0; i < bytes.length; i++) {
            reversed[bytes.length - 1 - i] = bytes[i];
        }
        return new BigInteger(1, reversed);
    }

    byte[] bytes(JsonNode value, @Nullable Field field) {
        return switch (field != null && field.type().equals("bytes")
                ? "bytes"
                : known(binary.filter(mode -> field == null || !mode.equals("bytes")), ConnectorSettings.BINARY)) {
            case "hex" -> HexFormat.of().parseHex(text(value));
            case "base64-url-safe" -> Base64.getUrlDecoder().decode(text(value));
            default -> base64(value);
        };
    }

    /** With the scale that it came with, or {@code scale} if the message does not tell. */
    BigDecimal decimal(JsonNode value, @Nullable Field field, int scale) {
        if (value.isObject()) {
            int its = Math.toIntExact(whole(value.path("scale")));
            require(Math.abs(its) < 200_000);
            return new BigDecimal(new BigInteger(base64(value.path("value"))), its);
        }
        return switch (field != null ? field.type() : known(decimals, ConnectorSettings.DECIMALS)) {
            case "bytes", "precise" ->
                new BigDecimal(new BigInteger(base64(value)), field == null ? scale : field.scale());
            case "string" -> WireValues.decimal(text(value));
            default -> {
                require(value.isNumber());
                yield new BigDecimal(WireValues.text(value.doubleValue()));
            }
        };
    }

    /** Only a double is rounded, since it never has a decimal's exact value. */
    String fixedPoint(JsonNode value, @Nullable Field field, int scale) {
        return decimal(value, field, scale)
                .setScale(Math.max(scale, 0), value.isNumber() ? RoundingMode.HALF_EVEN : RoundingMode.UNNECESSARY)
                .toPlainString();
    }

    static LocalDate date(JsonNode value) {
        return value.isTextual()
                ? LocalDate.parse(value.asText().replaceFirst("Z$", ""))
                : LocalDate.ofEpochDay(whole(value));
    }

    /** {@code digits} are the column's, and {@code alwaysMicros} says that the adaptive mode ignores them. */
    Duration time(JsonNode value, @Nullable Field field, int digits, boolean alwaysMicros) {
        if (value.isTextual()) {
            return Duration.ofNanos(
                    LocalTime.parse(value.asText().replaceFirst("Z$", "")).toNanoOfDay());
        }
        boolean micros = alwaysMicros
                || times.filter("adaptive_time_microseconds"::equals).isPresent();
        return Duration.of(whole(value), unit(field, micros ? 6 : digits));
    }

    /** In UTC, if the value has a zone. */
    LocalDateTime timestamp(JsonNode value, @Nullable Field field, int digits) {
        return LocalDateTime.ofInstant(
                value.isTextual()
                        ? OffsetDateTime.parse(value.asText()).toInstant()
                        : Instant.EPOCH.plus(whole(value), unit(field, digits)),
                ZoneOffset.UTC);
    }

    private ChronoUnit unit(@Nullable Field field, int digits) {
        if (field != null) {
            require(field.name().contains("Time"));
            return field.name().contains(".Micro")
                    ? ChronoUnit.MICROS
                    : field.name().contains(".Nano") ? ChronoUnit.NANOS : ChronoUnit.MILLIS;
        }
        return switch (known(times, ConnectorSettings.TIMES)) {
            case "connect" -> ChronoUnit.MILLIS;
            case "microseconds" -> ChronoUnit.MICROS;
            case "nanoseconds" -> ChronoUnit.NANOS;
            default -> digits > 3 ? ChronoUnit.MICROS : ChronoUnit.MILLIS;
        };
    }

    /** As both databases print a time: any number of hours, and no zeros at the end of a fraction. */
    static String clock(Duration time) {
        Duration size = time.abs();
        return (time.isNegative() ? "-" : "") + padded(size.toHours(), 2) + ":" + padded(size.toMinutesPart(), 2) + ":"
                + padded(size.toSecondsPart(), 2)
                + (size.toNanosPart() == 0
                        ? ""
                        : "."
                                + LAST_ZEROS
                                        .matcher(padded(size.toNanosPart(), 9))
                                        .replaceFirst(""));
    }

    static String day(int year, LocalDate date) {
        return padded(year, 4) + "-" + padded(date.getMonthValue(), 2) + "-" + padded(date.getDayOfMonth(), 2);
    }

    private static String padded(long number, int digits) {
        String text = Long.toString(number);
        return "0".repeat(Math.max(0, digits - text.length())) + text;
    }

    private static String known(Optional<String> mode, String name) {
        return mode.orElseThrow(() -> new Lost("needs the connector's " + name + " under `connector` in accrete.yaml"));
    }

    static void require(boolean fits) {
        if (!fits) {
            throw new IllegalArgumentException("a value of another type");
        }
    }
}
