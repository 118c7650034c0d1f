package dev.accrete.source.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.ByteArrayEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.TransactionPayloadEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.ByteArrayEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidEventDataDeserializer;
import java.util.ArrayList;
import java.util.Set;

/** Leaves rows and statements as bytes: how to read them depends on the table's shape and the session's settings. */
public final class UndecodedEvents {
    private static final int END_OF_FIELDS = 0;

    private UndecodedEvents() {}

    public static EventDeserializer deserializer(boolean mariaDb) {
        // This constructor bounds the library's own cache of table maps, to the last 10,000.
        EventDeserializer deserializer = mariaDb ? new MariaDbEvents() : new EventDeserializer();
        for (EventType type : EventType.values()) {
            if (EventType.isRowMutation(type)
                    || Set.of(EventType.QUERY, EventType.EXECUTE_LOAD_QUERY, EventType.PARTIAL_UPDATE_ROWS_EVENT)
                            .contains(type)) {
                deserializer.setEventDataDeserializer(type, new ByteArrayEventDataDeserializer());
            }
        }
        // It has the form of a GTID event, and with that the time of the commit.
        deserializer.setEventDataDeserializer(EventType.ANONYMOUS_GTID, new GtidEventDataDeserializer());
        deserializer.setEventDataDeserializer(EventType.TRANSACTION_PAYLOAD, in -> {
            while (in.readPackedInteger() != END_OF_FIELDS) {
                in.fastSkip(in.readPackedInteger());
            }
            TransactionPayloadEventData data = new TransactionPayloadEventData();
            data.setPayload(in.read(in.available()));
            data.setUncompressedEvents(new ArrayList<>());
            return data;
        });
        return deserializer;
    }

    public static byte[] bytes(Event event) {
        return event.<ByteArrayEventData>getData().getData();
    }
}
