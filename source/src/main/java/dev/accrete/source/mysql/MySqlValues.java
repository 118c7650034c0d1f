package dev.accrete.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.accrete.core.mysql.MySqlType;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Base64;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Spells each kind of value in one way, whether it came from the log or from a SELECT. */
public final class MySqlValues {
    private MySqlValues() {}

    public static Object unsignedLong(long bits) {
        return bits >= 0 ? (Object) bits : Long.toUnsignedString(bits);
    }

    public static String bytes(byte[] value) {
        return Base64.getEncoder().encodeToString(value);
    }

    /** A BIT value, given in big-endian bytes. */
    public static Object bits(MySqlType.Bit type, byte[] value) {
        return type.bits() == 1 ? (Object) (long) value[0] : bytes(value);
    }

    /** An ENUM's label by its number, or a SET's by its bits. */
    public static String label(MySqlType.Labels type, long number) {
        if (!type.several()) {
            return number == 0 ? "" : type.labels().get(Math.toIntExact(number) - 1);
        }
        // As the server prints a SET, in which an empty label at the start leaves no comma.
        StringBuilder text = new StringBuilder();
        BitSet.valueOf(new long[] {number}).stream()
                .forEach(bit -> text.append(text.isEmpty() ? "" : ",")
                        .append(type.labels().get(bit)));
        return text.toString();
    }

    /** Drops trailing zeros from a time's fraction, so that widening the type's precision changes no value. */
    public static String time(String text) {
        if (text.indexOf('.') < 0) {
            return text;
        }
        int end = text.length();
        while (text.charAt(end - 1) == '0') {
            end--;
        }
        return text.substring(0, text.charAt(end - 1) == '.' ? end - 1 : end);
    }

    /** Reads what {@link MySqlTypeSystem#select} selects. */
    static @Nullable Object read(ResultSet row, int index, MySqlType type) throws SQLException {
        if (type instanceof MySqlType.Int whole && whole.bytes() == 8 && whole.unsigned()) {
            BigDecimal number = row.getBigDecimal(index);
            return number == null ? null : unsignedLong(number.longValue());
        }
        if (type instanceof MySqlType.Int || type instanceof MySqlType.Year) {
            long number = row.getLong(index);
            return row.wasNull() ? null : number;
        }
        if (type instanceof MySqlType.Floating) {
            double number = row.getDouble(index);
            return row.wasNull() ? null : number;
        }
        if (type instanceof MySqlType.Decimal) {
            BigDecimal number = row.getBigDecimal(index);
            return number == null ? null : number.toPlainString();
        }
        byte[] value = row.getBytes(index);
        if (value == null) {
            return null;
        }
        if (type.isReadAsText() || type instanceof MySqlType.Temporal) {
            // The connection asks for UTF-8, and the driver's own getString takes twice as long.
            String text = new String(value, UTF_8);
            return type instanceof MySqlType.Temporal ? time(text) : text;
        }
        return type instanceof MySqlType.Bit bit ? bits(bit, value) : bytes(value);
    }
}
