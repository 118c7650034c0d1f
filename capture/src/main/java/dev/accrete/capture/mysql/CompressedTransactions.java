package dev.accrete.capture.mysql;

import com.github.luben.zstd.ZstdInputStream;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.TransactionPayloadEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import dev.accrete.source.mysql.binlog.UndecodedEvents;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;

/** Opens what MySQL's binlog_transaction_compression writes. */
final class CompressedTransactions {
    private CompressedTransactions() {}

    /** Gives the transaction's events one at a time. */
    static void unpack(Event compressed, Consumer<Event> events) {
        byte[] payload = compressed.<TransactionPayloadEventData>getData().getPayload();
        EventDeserializer deserializer = UndecodedEvents.deserializer(false);
        try (ByteArrayInputStream in = new ByteArrayInputStream(
                new BufferedInputStream(new ZstdInputStream(new java.io.ByteArrayInputStream(payload))))) {
            for (Event event = deserializer.nextEvent(in); event != null; event = deserializer.nextEvent(in)) {
                events.accept(event);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
