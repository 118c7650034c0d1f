package dev.accrete.capture.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.settings.Debezium;
import dev.accrete.core.text.Json;
import dev.accrete.source.debezium.Message;
import dev.accrete.source.debezium.Messages;
import java.util.Map;

/** Messages in the form that Debezium's connectors send, about shop.orders. Their JSON is written with single quotes. */
final class Sent {
    private Sent() {}

    static JsonNode json(String text) {
        return Json.read(text.replace('\'', '"'), JsonNode.class);
    }

    static Message message(String text) {
        try {
            return new Messages(new Debezium("broker:1", "shop", null, null, Map.of(), Map.of()))
                    .read(json(text).toString().getBytes(UTF_8));
        } catch (Message.Unreadable e) {
            throw new AssertionError(e);
        }
    }

    static Event event(String text) {
        return Event.of(message(text)).orElseThrow();
    }

    /** The id of MySQL's transaction that begins at this offset of its binary log. */
    static String id(long offset) {
        return "file=binlog.000001,pos=" + offset;
    }

    static JsonNode begin(String id) {
        return json("{'status': 'BEGIN', 'id': '" + id + "', 'ts_ms': 1}");
    }

    static JsonNode end(String id, int changes) {
        return json("{'status': 'END', 'id': '" + id
                + "', 'ts_ms': 1, 'data_collections': [{'data_collection': 'shop.orders', 'event_count': " + changes
                + "}]}");
    }

    static String source(long offset, int row) {
        return "'source': {'db': 'shop', 'table': 'orders', 'file': 'binlog.000001', 'pos': " + offset + ", 'row': "
                + row + ", 'ts_ms': 1}";
    }

    /** The change of this number in the transaction at this offset. */
    static Event insert(long transaction, int number, int row, String values) {
        return event("{'op': 'c', 'after': " + values + ", " + source(transaction + 1, row)
                + ", 'transaction': {'id': '" + id(transaction) + "', 'data_collection_order': " + number + "}}");
    }

    /** The only change of the transaction at this offset. */
    static Event update(long transaction, String before, String after) {
        return event("{'op': 'u', 'before': " + before + ", 'after': " + after + ", " + source(transaction + 1, 0)
                + ", 'transaction': {'id': '" + id(transaction) + "', 'data_collection_order': 1}}");
    }

    static Event statement(long offset, String sql) {
        return event("{'databaseName': 'shop', 'ddl': '" + sql + "', " + source(offset, 0) + "}");
    }

    static Event truncate(long offset) {
        return event("{'op': 't', " + source(offset, 0) + "}");
    }
}
