package dev.accrete.source.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.ByteArrayEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the events of MariaDB's that the library would skip or fail on, and gives them the types of their plain forms. */
final class MariaDbEvents extends EventDeserializer {
    private static final int TABLE_MAP = 19;
    private static final int GTID = 162;
    private static final int START_ENCRYPTION = 164;
    private static final int IGNORABLE = 0x80;
    /** What log_bin_compress writes. */
    private static final Map<Integer, EventType> COMPRESSED = Map.of(
            165, EventType.QUERY, 166, EventType.WRITE_ROWS, 167, EventType.UPDATE_ROWS, 168, EventType.DELETE_ROWS);

    private static final class Header extends EventHeaderV4 {
        private static final long serialVersionUID = 1L;
        private int code;
    }

    MariaDbEvents() {
        super(MariaDbEvents::header);
        setEventDataDeserializer(EventType.UNKNOWN, new ByteArrayEventDataDeserializer());
    }

    private static Header header(ByteArrayInputStream in) throws IOException {
        Header header = new Header();
        header.setTimestamp(in.readLong(4) * 1000);
        header.code = in.readInteger(1);
        header.setServerId(in.readLong(4));
        header.setEventLength(in.readLong(4));
        header.setNextPosition(in.readLong(4));
        header.setFlags(in.readInteger(2));
        EventType known = header.code == TABLE_MAP || header.code == GTID ? null : EventType.byEventNumber(header.code);
        header.setEventType(requireNonNullElse(known, EventType.UNKNOWN));
        return header;
    }

    @Override
    public @Nullable Event nextEvent(ByteArrayInputStream in) throws IOException {
        Event event = super.nextEvent(in);
        if (event == null || event.getHeader().getEventType() != EventType.UNKNOWN) {
            return event;
        }
        Header header = event.getHeader();
        byte[] bytes = UndecodedEvents.bytes(event);
        EventType plain = COMPRESSED.get(header.code);
        if (plain != null) {
            header.setEventType(plain);
            byte[] inflated = Deflated.from(bytes, plainLength(plain, bytes));
            return new Event(header, getEventDataDeserializer(plain).deserialize(new ByteArrayInputStream(inflated)));
        } else if (header.code == TABLE_MAP) {
            header.setEventType(EventType.TABLE_MAP);
            return new Event(header, new MariaDbTableMap(bytes));
        } else if (header.code == GTID) {
            header.setEventType(EventType.MARIADB_GTID);
            return new Event(header, MariaDbGroup.read(header.getServerId(), bytes));
        } else if (header.code == START_ENCRYPTION) {
            // It is second in its file, wherever the reader starts.
            header.setNextPosition(0);
        } else if ((header.getFlags() & IGNORABLE) == 0) {
            // An event of a later version may have rows in it.
            header.setEventType(EventType.INCIDENT);
        }
        return event;
    }

    /** The length of what comes before a statement's text, or before the rows. */
    private static int plainLength(EventType type, byte[] bytes) {
        ByteBuffer body = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (type == EventType.QUERY) {
            return 13 + Short.toUnsignedInt(body.getShort(11)) + Byte.toUnsignedInt(body.get(8)) + 1;
        }
        boolean few = Byte.toUnsignedInt(body.get(8)) < 251;
        int columns = few ? Byte.toUnsignedInt(body.get(8)) : Short.toUnsignedInt(body.getShort(9));
        return 8 + (few ? 1 : 3) + (columns + 7) / 8 * (type == EventType.UPDATE_ROWS ? 2 : 1);
    }
}
