package dev.accrete.capture.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import dev.accrete.core.event.WireValues;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/**
 * MySQL's binary JSON as the text that a SELECT gives, to the letter. The binlog library's own printer spaces and
 * rounds differently, and leaves out some numbers of large documents.
 */
public final class BinaryJson {
    private static final int LITERAL = 4;
    private static final int UINT16 = 6;
    private static final int UINT32 = 8;
    private static final int PLAIN_DIGITS = 15;

    private final ByteBuffer bytes;
    private final StringBuilder text = new StringBuilder();

    private BinaryJson(byte[] document) {
        bytes = ByteBuffer.wrap(document).order(ByteOrder.LITTLE_ENDIAN);
    }

    static String text(byte[] document) {
        // A NOT NULL column that was never given a value holds an empty document.
        if (document.length == 0) {
            return "null";
        }
        BinaryJson json = new BinaryJson(document);
        json.value(document[0], 1);
        return json.text.toString();
    }

    private void value(int type, int at) {
        switch (type) {
            case 0, 1, 2, 3 -> container(type < 2, type % 2 == 0 ? 2 : 4, at);
            case LITERAL -> text.append(List.of("null", "true", "false").get(bytes.get(at)));
            case 5 -> text.append(bytes.getShort(at));
            case UINT16 -> text.append(Short.toUnsignedInt(bytes.getShort(at)));
            case 7 -> text.append(bytes.getInt(at));
            case UINT32 -> text.append(Integer.toUnsignedLong(bytes.getInt(at)));
            case 9 -> text.append(bytes.getLong(at));
            case 10 -> text.append(Long.toUnsignedString(bytes.getLong(at)));
            case 11 -> text.append(number(bytes.getDouble(at)));
            case 12 -> string(new String(lengthPrefixed(at), UTF_8));
            case 15 -> opaque(Byte.toUnsignedInt(bytes.get(at)), lengthPrefixed(at + 1));
            default -> throw new IllegalArgumentException("JSON type " + type);
        }
    }

    /** A container has a count and a size, an entry for each key, then one for each value. Offsets count from {@code start}. */
    private void container(boolean isObject, int width, int start) {
        int count = index(start, width);
        int keys = start + 2 * width;
        int values = keys + (isObject ? count * (width + 2) : 0);
        text.append(isObject ? '{' : '[');
        for (int i = 0; i < count; i++) {
            text.append(i == 0 ? "" : ", ");
            if (isObject) {
                int key = keys + i * (width + 2);
                string(new String(bytes.array(), start + index(key, width), index(key + width, 2), UTF_8));
                text.append(": ");
            }
            int entry = values + i * (width + 1);
            int type = bytes.get(entry);
            boolean inline = type >= LITERAL && type <= (width == 2 ? UINT16 : UINT32);
            value(type, inline ? entry + 1 : start + index(entry + 1, width));
        }
        text.append(isObject ? '}' : ']');
    }

    private int index(int at, int width) {
        return width == 2 ? Short.toUnsignedInt(bytes.getShort(at)) : bytes.getInt(at);
    }

    /** Reads bytes that follow their length, which is a varint. */
    private byte[] lengthPrefixed(int start) {
        int length = 0;
        int at = start;
        do {
            length |= (bytes.get(at) & 0x7F) << (7 * (at - start));
        } while (bytes.get(at++) < 0);
        return Arrays.copyOfRange(bytes.array(), at, at + length);
    }

    /** Prints the shortest digits that read back as the same double, with an exponent only if it is very large or small. */
    public static String number(double value) {
        BigDecimal exact = new BigDecimal(WireValues.text(Math.abs(value))).stripTrailingZeros();
        // Java always prints two digits, where one is enough for the smallest doubles.
        BigDecimal single = exact.round(new MathContext(1));
        BigDecimal shortest = single.doubleValue() == Math.abs(value) ? single : exact;
        int point = shortest.precision() - shortest.scale();
        return (Math.copySign(1, value) < 0 ? "-" : "")
                + (point > -PLAIN_DIGITS && (point <= PLAIN_DIGITS || shortest.scale() > 0)
                        ? shortest.toPlainString() + (shortest.scale() > 0 ? "" : ".0")
                        : shortest.scaleByPowerOfTen(1 - point).toPlainString() + "e" + (point - 1));
    }

    private void string(String value) {
        text.append('"');
        value.chars().forEach(character -> {
            int escape = "\"\\\b\f\n\r\t".indexOf(character);
            if (escape >= 0) {
                text.append('\\').append("\"\\bfnrt".charAt(escape));
            } else if (character < ' ') {
                text.append("\\u00").append(HexFormat.of().toHexDigits((byte) character));
            } else {
                text.append((char) character);
            }
        });
        text.append('"');
    }

    /** Prints a value of an SQL type that JSON lacks, such as a decimal or a date. */
    private void opaque(int code, byte[] value) {
        ColumnType type = ColumnType.byCode(code);
        if (type == ColumnType.NEWDECIMAL) {
            BigDecimal number = AbstractRowsEventDataDeserializer.asBigDecimal(
                    value[0], value[1], Arrays.copyOfRange(value, 2, value.length));
            text.append(number.setScale(value[1], RoundingMode.UNNECESSARY).toPlainString());
        } else if (type == ColumnType.DATE
                || type == ColumnType.TIME
                || type == ColumnType.DATETIME
                || type == ColumnType.TIMESTAMP) {
            long signed = ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN).getLong();
            long packed = Math.abs(signed) >> 24;
            long micros = Math.abs(signed) & 0xFF_FFFF;
            String whole = type == ColumnType.TIME
                    ? PackedTimes.clock(new StringBuilder(signed < 0 ? "-" : ""), packed, micros)
                            .toString()
                    : PackedTimes.dateTime(packed, micros);
            string(type == ColumnType.DATE ? whole.substring(0, 10) : whole);
        } else if (type == ColumnType.VAR_STRING) {
            string(new String(value, UTF_8));
        } else {
            string("base64:type" + code + ":"
                    + Base64.getMimeEncoder(76, new byte[] {'\n'}).encodeToString(value));
        }
    }
}
