package dev.accrete.source.mysql.binlog;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;

/** Opens what MariaDB has compressed: the end of an event, or a COMPRESSED column's value. */
public final class Deflated {
    private static final int COMPRESSED = 0x80;
    private static final int NO_WRAPPER = 0x08;
    private static final int BYTES_OF_LENGTH = 0x07;

    private Deflated() {}

    /** A column's value, which is stored as it is, after a zero, if it is short. */
    public static byte[] value(byte[] stored) throws IOException {
        if (stored.length == 0) {
            return stored;
        }
        return stored[0] == 0 ? Arrays.copyOfRange(stored, 1, stored.length) : from(stored, 0);
    }

    /** The same bytes, with those from {@code start} on inflated. They are a header, the plain length, and zlib's data. */
    static byte[] from(byte[] bytes, int start) throws IOException {
        int header = bytes[start] & 0xFF;
        if ((header & 0xF0) != COMPRESSED) {
            throw new IOException("MariaDB has compressed something in a way that is not known");
        }
        int data = start + 1 + (header & BYTES_OF_LENGTH);
        Inflater inflater = new Inflater((header & NO_WRAPPER) != 0);
        try (InputStream in =
                new InflaterInputStream(new ByteArrayInputStream(bytes, data, bytes.length - data), inflater)) {
            ByteArrayOutputStream whole = new ByteArrayOutputStream();
            whole.write(bytes, 0, start);
            in.transferTo(whole);
            return whole.toByteArray();
        } finally {
            inflater.end();
        }
    }
}
