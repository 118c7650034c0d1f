package dev.accrete.capture.mysql;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.mysql.Binlog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;

/** Reads when an event was logged, which the server tells a reader of its log and no query. */
final class LoggedTime {
    private LoggedTime() {}

    /** In epoch milliseconds. An event must start at the place. */
    static long of(Endpoint endpoint, Binlog.Place place) {
        BinaryLogClient client = new TlsBinlogClient(endpoint);
        client.setSSLMode(SSLMode.valueOf(endpoint.tls().mode().mySqlName()));
        client.setEventDeserializer(UndecodedEvents.deserializer());
        client.setBlocking(false);
        client.setKeepAlive(false);
        client.setBinlogFilename(place.file());
        client.setBinlogPosition(place.offset());
        CompletableFuture<Long> time = new CompletableFuture<>();
        client.registerEventListener(event -> {
            EventHeaderV4 header = event.getHeader();
            // The server first sends events that are not at this place, with position zero.
            if (header.getNextPosition() != 0 && time.complete(header.getTimestamp())) {
                hangUp(client);
            }
        });
        try {
            client.connect();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (!time.isDone()) {
            throw AccreteException.broken(
                    endpoint + " did not send the event at " + place.file() + ":" + place.offset(),
                    "see the server's error log; it is tried again by itself");
        }
        return time.join();
    }

    private static void hangUp(BinaryLogClient client) {
        try {
            client.disconnect();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
