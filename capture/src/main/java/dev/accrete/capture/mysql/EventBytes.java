package dev.accrete.capture.mysql;

import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import java.io.EOFException;
import java.util.Arrays;

/** A row event's bytes, for the library's decoders. Its own stream goes through three layers and a lock for each byte. */
final class EventBytes extends ByteArrayInputStream {
    private final byte[] bytes;
    private int next;

    EventBytes(byte[] bytes) {
        super(nullInputStream());
        this.bytes = bytes;
    }

    @Override
    public int read() throws EOFException {
        return bytes[take(1)] & 0xFF;
    }

    @Override
    public byte[] read(int length) throws EOFException {
        int start = take(length);
        return Arrays.copyOfRange(bytes, start, start + length);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws EOFException {
        System.arraycopy(bytes, take(length), into, offset, length);
        return length;
    }

    @Override
    public synchronized long fastSkip(long length) throws EOFException {
        take(Math.toIntExact(length));
        return length;
    }

    @Override
    public int available() {
        return bytes.length - next;
    }

    private int take(int length) throws EOFException {
        if (length < 0 || length > available()) {
            throw new EOFException("the event is cut short");
        }
        next += length;
        return next - length;
    }
}
