package dev.accrete.core.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Version 2 of a row event, which topics carry: the fields of its JSON, in their order, as bytes. A whole number is a zigzag
 * varint, text is its length and its UTF-8, and a row is its size and then each column's name, kind and value.
 */
final class PackedEvent {
    /** It is JSON, so that any release can read the version. */
    private static final byte[] HEADER = "{\"v\":2}".getBytes(UTF_8);

    private static final int NULL = 0;
    private static final int WHOLE = 1;
    private static final int DOUBLE = 2;
    private static final int TEXT = 3;

    private PackedEvent() {}

    static boolean isOne(byte[] bytes) {
        return bytes.length >= HEADER.length && Arrays.equals(bytes, 0, HEADER.length, HEADER, 0, HEADER.length);
    }

    static byte[] pack(RowEvent event) {
        Writer out = new Writer();
        out.bytes(HEADER);
        out.text(event.operation().toString());
        out.position(event.position());
        out.position(event.previous());
        out.number(event.time());
        out.text(event.schema());
        out.row(event.row());
        out.row(event.old());
        out.number(event.unchanged().size());
        event.unchanged().forEach(out::text);
        return Arrays.copyOf(out.bytes, out.size);
    }

    static RowEvent unpack(byte[] bytes) {
        Reader in = new Reader(ByteBuffer.wrap(bytes).position(HEADER.length));
        RowEvent event = new RowEvent(
                RowEvent.Operation.parse(in.text()),
                in.position(),
                in.position(),
                in.number(),
                in.text(),
                in.row(),
                in.row(),
                in.texts());
        if (in.bytes.hasRemaining()) {
            throw new IllegalArgumentException("bytes follow the row event");
        }
        return event;
    }

    private static final class Writer {
        private byte[] bytes = new byte[512];
        private int size;

        void position(Position position) {
            number(position.epoch());
            number(position.file());
            number(position.offset());
            number(position.row());
        }

        void row(Map<String, @Nullable Object> row) {
            number(row.size());
            row.forEach((column, value) -> {
                text(column);
                if (value == null) {
                    number(NULL);
                } else if (value instanceof Long whole) {
                    number(WHOLE);
                    number(whole);
                } else if (value instanceof Double floating) {
                    number(DOUBLE);
                    number(Double.doubleToLongBits(floating));
                } else {
                    number(TEXT);
                    text((String) value);
                }
            });
        }

        void text(String text) {
            byte[] encoded = text.getBytes(UTF_8);
            number(encoded.length);
            bytes(encoded);
        }

        void number(long number) {
            makeRoom(10);
            long rest = (number << 1) ^ (number >> 63);
            for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
                bytes[size++] = (byte) (rest | 0x80);
            }
            bytes[size++] = (byte) rest;
        }

        void bytes(byte[] more) {
            makeRoom(more.length);
            System.arraycopy(more, 0, bytes, size, more.length);
            size += more.length;
        }

        private void makeRoom(int more) {
            if (more > bytes.length - size) {
                bytes = Arrays.copyOf(bytes, Math.addExact(size + size / 2 + 512, more));
            }
        }
    }

    private record Reader(ByteBuffer bytes) {
        Position position() {
            return new Position(number(), number(), number(), number());
        }

        Map<String, @Nullable Object> row() {
            int columns = count();
            RowValues row = new RowValues(columns);
            for (int i = 0; i < columns; i++) {
                row.add(
                        text(),
                        switch (Math.toIntExact(number())) {
                            case NULL -> null;
                            case WHOLE -> (Object) number();
                            case DOUBLE -> (Object) Double.longBitsToDouble(number());
                            case TEXT -> text();
                            default -> throw new IllegalArgumentException("a value of no known kind");
                        });
            }
            return row;
        }

        List<String> texts() {
            List<String> texts = new ArrayList<>();
            for (int left = count(); left > 0; left--) {
                texts.add(text());
            }
            return texts;
        }

        String text() {
            int length = count();
            int start = bytes.position();
            bytes.position(start + length);
            return new String(bytes.array(), bytes.arrayOffset() + start, length, UTF_8);
        }

        /** Of things that take a byte or more each, so that a damaged message cannot ask for much memory. */
        private int count() {
            long count = number();
            if (count < 0 || count > bytes.remaining()) {
                throw new IllegalArgumentException("the row event is cut short");
            }
            return (int) count;
        }

        long number() {
            long zigzag = 0;
            for (int shift = 0; ; shift += 7) {
                byte next = bytes.get();
                zigzag |= (next & 0x7FL) << shift;
                if (next >= 0) {
                    return (zigzag >>> 1) ^ -(zigzag & 1);
                }
            }
        }
    }
}
