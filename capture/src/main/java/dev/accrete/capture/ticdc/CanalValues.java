package dev.accrete.capture.ticdc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.accrete.core.event.WireValues;
import dev.accrete.core.mysql.MySqlType;
import dev.accrete.source.mysql.MySqlValues;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Converts the strings of a canal-json message to exactly the values that a SELECT gives. */
final class CanalValues {
    private static final DateTimeFormatter CLOCK = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

    private CanalValues() {}

    /** Throws an unchecked exception for text that is no value of the type. {@code zone} is the TiCDC server's. */
    static Object read(MySqlType type, String text, boolean binary, ZoneId zone) {
        if (type instanceof MySqlType.Int whole) {
            return whole.unsigned()
                    ? MySqlValues.unsignedLong(Long.parseUnsignedLong(text))
                    : (Object) Long.parseLong(text);
        }
        if (type instanceof MySqlType.Year) {
            return Long.parseLong(text);
        }
        if (type instanceof MySqlType.Decimal decimal) {
            return WireValues.decimal(text)
                    .setScale(decimal.scale(), RoundingMode.UNNECESSARY)
                    .toPlainString();
        }
        if (type instanceof MySqlType.Floating floating) {
            return floating.isDouble() ? Double.parseDouble(text) : (double) Float.parseFloat(text);
        }
        if (type instanceof MySqlType.Bit bit) {
            return MySqlValues.bits(
                    bit,
                    Arrays.copyOfRange(
                            ByteBuffer.allocate(Long.BYTES)
                                    .putLong(Long.parseUnsignedLong(text))
                                    .array(),
                            Long.BYTES - bit.bytes(),
                            Long.BYTES));
        }
        if (type instanceof MySqlType.Labels labels) {
            return MySqlValues.label(labels, Long.parseUnsignedLong(text));
        }
        if (type instanceof MySqlType.Textual || type instanceof MySqlType.Document) {
            return binary ? new String(bytes(text), UTF_8) : text;
        }
        if (type instanceof MySqlType.Temporal temporal) {
            return MySqlValues.time(
                    temporal.clock() == MySqlType.Clock.TIMESTAMP && !text.startsWith("0000")
                            ? inUtc(text, zone)
                            : text);
        }
        if (type instanceof MySqlType.Binary fixed && fixed.fixed()) {
            return MySqlValues.bytes(Arrays.copyOf(bytes(text), fixed.length()));
        }
        if (type instanceof MySqlType.Binary || type instanceof MySqlType.Blob) {
            return MySqlValues.bytes(bytes(text));
        }
        throw new IllegalArgumentException("a type that canal-json does not carry");
    }

    private static byte[] bytes(String text) {
        if (!ISO_8859_1.newEncoder().canEncode(text)) {
            throw new IllegalArgumentException("characters that stand for no bytes");
        }
        return text.getBytes(ISO_8859_1);
    }

    private static String inUtc(String text, ZoneId zone) {
        LocalDateTime local = LocalDateTime.parse(text.substring(0, 19), CLOCK);
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.size() != 1) {
            throw new IllegalArgumentException("a time that the zone has twice, or not at all");
        }
        return CLOCK.format(local.minusSeconds(offsets.get(0).getTotalSeconds())) + text.substring(19);
    }
}
