package dev.accrete.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.accrete.core.event.RowValues;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row in a staging table: the number of its list of columns, then each value behind a byte for its kind. As JSON, the
 * rows cost more to write and parse than to read from the source.
 */
final class StagedRows {
    private static final byte NULL = 0;
    private static final byte WHOLE = 1;
    private static final byte FLOATING = 2;
    private static final byte TEXT = 3;

    private StagedRows() {}

    /** Not for several threads. */
    static final class Encoder {
        private final int list;
        private final List<String> columns;
        private ByteBuffer bytes = ByteBuffer.allocate(1 << 10);

        Encoder(List<List<String>> lists, int list) {
            this.list = list;
            columns = lists.get(list);
        }

        byte[] encode(Map<String, @Nullable Object> row) {
            bytes.clear().putInt(list);
            for (String column : columns) {
                Object value = row.get(column);
                if (value == null) {
                    room(0).put(NULL);
                } else if (value instanceof Long number) {
                    room(0).put(WHOLE).putLong(number);
                } else if (value instanceof Double number) {
                    room(0).put(FLOATING).putDouble(number);
                } else {
                    byte[] text = ((String) value).getBytes(UTF_8);
                    room(text.length).put(TEXT).putInt(text.length).put(text);
                }
            }
            return Arrays.copyOf(bytes.array(), bytes.position());
        }

        /** For a number, or for text of this length. */
        private ByteBuffer room(int length) {
            int needed = 1 + Long.BYTES + length;
            if (bytes.remaining() < needed) {
                bytes = ByteBuffer.allocate(2 * bytes.position() + needed).put(bytes.flip());
            }
            return bytes;
        }
    }

    static Map<String, @Nullable Object> decode(List<List<String>> lists, byte[] row) {
        ByteBuffer bytes = ByteBuffer.wrap(row);
        List<String> columns = lists.get(bytes.getInt());
        RowValues values = new RowValues(columns.size());
        for (String column : columns) {
            switch (bytes.get()) {
                case NULL -> values.add(column, null);
                case WHOLE -> values.add(column, bytes.getLong());
                case FLOATING -> values.add(column, bytes.getDouble());
                case TEXT -> {
                    int length = bytes.getInt();
                    values.add(column, new String(row, bytes.position(), length, UTF_8));
                    bytes.position(bytes.position() + length);
                }
                default -> throw new IllegalArgumentException("column " + column + " of a staged row has no value");
            }
        }
        return values;
    }
}
