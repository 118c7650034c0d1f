package dev.accrete.merge.small;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.iceberg.StructLike;

/** A row's key as bytes, which are equal exactly when the keys are. A promotion of a column's type does not change them. */
final class Key {
    final byte[] bytes;
    final int hash;

    private Key(byte[] bytes) {
        this.bytes = bytes;
        hash = hash(bytes, 0, bytes.length);
    }

    static Key of(StructLike row, int[] columns) {
        Bytes bytes = new Bytes();
        bytes.addKey(row, columns);
        return new Key(bytes.toArray());
    }

    static int hash(byte[] bytes, int from, int to) {
        return Hashing.murmur3_32_fixed().hashBytes(bytes, from, to - from).asInt();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Key key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    /** Keys, one after another. Not for several threads. */
    static final class Bytes {
        private byte[] bytes = new byte[16];
        private int size;

        void addKey(StructLike row, int[] columns) {
            for (int column : columns) {
                Object value = row.get(column, Object.class);
                if (value instanceof Long || value instanceof Integer) {
                    add(((Number) value).longValue());
                } else if (value instanceof Boolean truth) {
                    add(truth ? 1 : 0);
                } else if (value instanceof BigDecimal number) {
                    add(ByteBuffer.wrap(number.unscaledValue().toByteArray()));
                } else if (value instanceof CharSequence text) {
                    add(ByteBuffer.wrap(text.toString().getBytes(UTF_8)));
                } else if (value instanceof ByteBuffer binary) {
                    add(binary.duplicate());
                } else {
                    // Spark has rules of its own for the equality of floats and lists, and reports a null.
                    throw new LeftToSpark("a key has a null, a float or a list");
                }
            }
        }

        /** Seven bits to a byte, so that small numbers take little room. */
        private void add(long number) {
            makeRoom(10);
            long rest = number;
            for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
                bytes[size++] = (byte) (rest | 0x80);
            }
            bytes[size++] = (byte) rest;
        }

        private void add(ByteBuffer value) {
            int length = value.remaining();
            add(length);
            makeRoom(length);
            value.get(bytes, size, length);
            size += length;
        }

        private void makeRoom(int more) {
            if (more > bytes.length - size) {
                bytes = Arrays.copyOf(bytes, Math.addExact(size + size / 2, more));
            }
        }

        int size() {
            return size;
        }

        byte[] toArray() {
            return Arrays.copyOf(bytes, size);
        }
    }
}
