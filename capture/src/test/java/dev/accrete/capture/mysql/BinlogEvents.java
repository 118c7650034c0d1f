package dev.accrete.capture.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.ByteArrayEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.GtidEventData;
import com.github.shyiko.mysql.binlog.event.MySqlGtid;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import dev.accrete.capture.InMemoryCapture;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Shape;
import dev.accrete.source.mysql.binlog.TextDecoders;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.List;

/** Builds binlog events as capture's deserializer gives them, for a table with the one column {@code id}. */
final class BinlogEvents {
    static final String SERVER = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
    static final TextDecoders UNICODE_ONLY = new TextDecoders(List.of(), (characterSet, bytes) -> {
        throw new AssertionError("there is no server to decode " + characterSet);
    });

    private BinlogEvents() {}

    static Shape shape(String type) {
        return Shape.of(List.of(new Column("id", type, false)), List.of("id"));
    }

    static TableMapEventData tableMap(ColumnType type, int metadata) {
        TableMapEventData map = new TableMapEventData();
        map.setDatabase(InMemoryCapture.TABLE.database());
        map.setTable(InMemoryCapture.TABLE.table());
        map.setColumnTypes(new byte[] {(byte) type.getCode()});
        map.setColumnMetadata(new int[] {metadata});
        map.setColumnNullability(new BitSet());
        return map;
    }

    static Event event(EventType type, EventData data) {
        EventHeaderV4 header = new EventHeaderV4();
        header.setEventType(type);
        return new Event(header, data);
    }

    @SuppressWarnings("deprecation")
    static Event gtid(long number) {
        GtidEventData data = new GtidEventData();
        data.setGtid(MySqlGtid.fromString(SERVER + ":" + number).toString());
        return event(EventType.GTID, data);
    }

    static Event query(String sql) {
        byte[] text = sql.getBytes(UTF_8);
        // The fixed header of zeros says that there are no status variables and no database.
        return raw(
                EventType.QUERY,
                ByteBuffer.allocate(14 + text.length).put(14, text).array());
    }

    static Event map(long tableId, ColumnType type) {
        TableMapEventData map = tableMap(type, 0);
        map.setTableId(tableId);
        return event(EventType.TABLE_MAP, map);
    }

    static Event insert(long tableId, int id) {
        return insert(tableId, id, true);
    }

    static Event insert(long tableId, int id, boolean wholeRow) {
        ByteBuffer body = ByteBuffer.allocate(17).order(ByteOrder.LITTLE_ENDIAN);
        // The table id and flags, the length of the extra data, the columns, which are logged, and which are null.
        body.putLong(tableId).putShort((short) 2).put(new byte[] {1, (byte) (wholeRow ? 1 : 0), 0});
        return raw(EventType.EXT_WRITE_ROWS, body.putInt(id).array());
    }

    private static Event raw(EventType type, byte[] body) {
        ByteArrayEventData data = new ByteArrayEventData();
        data.setData(body);
        return event(type, data);
    }
}
