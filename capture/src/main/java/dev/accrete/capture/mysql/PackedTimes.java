package dev.accrete.capture.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.accrete.source.mysql.MySqlValues;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** MySQL's stored dates and times as its own text, so that zero dates and negative times survive. */
final class PackedTimes {
    private static final byte[] ZERO_DATE_TIME = "0000-00-00 00:00:00.000000".getBytes(ISO_8859_1);

    private PackedTimes() {}

    static String date(int packed) {
        StringBuilder text = new StringBuilder();
        digits(text, packed >> 9, 4).append('-');
        digits(text, (packed >> 5) & 15, 2).append('-');
        return digits(text, packed & 31, 2).toString();
    }

    /** Offset binary: 10 bits of hours, 6 of minutes, 6 of seconds, then the fraction. */
    static String time(byte[] stored) {
        int fractionBits = 8 * (stored.length - 3);
        long signed = bigEndian(stored, 0, stored.length) - (0x80_0000L << fractionBits);
        long size = Math.abs(signed);
        long micros = micros(size & ((1L << fractionBits) - 1), stored.length - 3);
        return MySqlValues.time(clock(new StringBuilder(signed < 0 ? "-" : ""), size >> fractionBits, micros)
                .toString());
    }

    static String dateTime(byte[] stored) {
        long micros = micros(bigEndian(stored, 5, stored.length), stored.length - 5);
        return MySqlValues.time(dateTime(bigEndian(stored, 0, 5) - 0x80_0000_0000L, micros));
    }

    /** 17 bits of year * 13 + month, 5 of day, 17 of the time of day. With six digits of fraction. */
    static String dateTime(long packed, long micros) {
        long months = packed >> 22;
        // Nearly every row has a few of these, so they do without a StringBuilder.
        byte[] text = ZERO_DATE_TIME.clone();
        put(text, 4, months / 13);
        put(text, 7, months % 13);
        put(text, 10, (packed >> 17) & 31);
        put(text, 13, (packed >> 12) & 31);
        put(text, 16, (packed >> 6) & 63);
        put(text, 19, packed & 63);
        put(text, 26, micros);
        return new String(text, ISO_8859_1);
    }

    /** Writes a number's digits over the zeros before {@code end}. */
    private static void put(byte[] text, int end, long number) {
        int at = end;
        for (int rest = (int) number; rest > 0; rest /= 10) {
            text[--at] = (byte) ('0' + rest % 10);
        }
    }

    /** A TIMESTAMP is stored as epoch seconds, and printed in UTC. */
    static String timestamp(byte[] stored) {
        long seconds = bigEndian(stored, 0, 4);
        long packed = 0;
        if (seconds != 0) {
            LocalDateTime time = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
            long day = ((time.getYear() * 13L + time.getMonthValue()) << 5) | time.getDayOfMonth();
            packed = (day << 17) | (time.getHour() << 12) | (time.getMinute() << 6) | time.getSecond();
        }
        return MySqlValues.time(dateTime(packed, micros(bigEndian(stored, 4, stored.length), stored.length - 4)));
    }

    static StringBuilder clock(StringBuilder text, long packed, long micros) {
        digits(text, packed >> 12, 2).append(':');
        digits(text, (packed >> 6) & 63, 2).append(':');
        digits(text, packed & 63, 2).append('.');
        return digits(text, micros, 6);
    }

    /** Each byte of a stored fraction stands for two decimal digits. */
    private static long micros(long fraction, int bytes) {
        return fraction * (bytes == 1 ? 10_000 : bytes == 2 ? 100 : 1);
    }

    private static StringBuilder digits(StringBuilder text, long number, int width) {
        long limit = 10;
        for (int place = 1; place < width; place++, limit *= 10) {
            if (number < limit) {
                text.append('0');
            }
        }
        return text.append(number);
    }

    private static long bigEndian(byte[] bytes, int from, int to) {
        long value = 0;
        for (int i = from; i < to; i++) {
            value = (value << 8) | (bytes[i] & 0xFF);
        }
        return value;
    }
}
