package dev.accrete.source.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.TableMapEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;

/** MariaDB's description of a table in its log. A COMPRESSED column has the type of a plain one here. */
public final class MariaDbTableMap extends TableMapEventData {
    private static final long serialVersionUID = 1L;
    private static final int BLOB_COMPRESSED = 140;
    private static final int VARCHAR_COMPRESSED = 141;
    private static final Pattern HIDDEN = Pattern.compile("(row_start row_end )?(DB_ROW_HASH_\\d+ )*");

    private final BitSet compressed = new BitSet();

    /** Changes the bytes, since the library fails on a type that it does not know. */
    MariaDbTableMap(byte[] bytes) throws IOException {
        // The table's id and flags, then its database and its name, each with a length before it and a zero after it.
        int name = 8 + Byte.toUnsignedInt(bytes[8]) + 2;
        int count = name + Byte.toUnsignedInt(bytes[name]) + 2;
        ByteArrayInputStream in =
                new ByteArrayInputStream(Arrays.copyOfRange(bytes, count, Math.min(bytes.length, count + 3)));
        int columns = in.readPackedInteger();
        int types = count + (columns < 251 ? 1 : 3);
        for (int i = 0; i < columns; i++) {
            int type = Byte.toUnsignedInt(bytes[types + i]);
            if (type == BLOB_COMPRESSED || type == VARCHAR_COMPRESSED) {
                compressed.set(i);
                bytes[types + i] = (byte) (type == BLOB_COMPRESSED ? ColumnType.BLOB : ColumnType.VARCHAR).getCode();
            }
        }
        TableMapEventData plain = new TableMapEventDataDeserializer().deserialize(new ByteArrayInputStream(bytes));
        setTableId(plain.getTableId());
        setDatabase(plain.getDatabase());
        setTable(plain.getTable());
        setColumnTypes(plain.getColumnTypes());
        setColumnMetadata(plain.getColumnMetadata());
        setColumnNullability(plain.getColumnNullability());
        setEventMetadata(plain.getEventMetadata());
    }

    public boolean isCompressed(int column) {
        return compressed.get(column);
    }

    /** A compressed VARCHAR has room for one more byte than a plain one, which says how it is compressed. */
    public int metadataAsPlain(int column) {
        boolean longer = isCompressed(column) && getColumnTypes()[column] == ColumnType.VARCHAR.getCode();
        return getColumnMetadata()[column] - (longer ? 1 : 0);
    }

    /**
     * The names of the columns after the first so many, if they are those that the catalog hides: a versioned table's
     * period, and a hash for each long unique key. Otherwise, or if the log has no names, there are none.
     */
    public List<String> hiddenAfter(int shown) {
        List<String> names =
                getEventMetadata() == null ? null : getEventMetadata().getColumnNames();
        if (names == null || names.size() <= shown) {
            return List.of();
        }
        List<String> rest = names.subList(shown, names.size());
        return HIDDEN.matcher(String.join(" ", rest) + " ").matches() ? rest : List.of();
    }
}
