package dev.accrete.source.mysql.binlog;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import dev.accrete.core.AccreteException;
import dev.accrete.source.mysql.Binlog;
import dev.accrete.source.mysql.MySqlConnection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Reads a part of a binary log as a replica would, for what no query tells. It does not wait for more. */
public final class BinlogReader {
    private BinlogReader() {}

    /** Gives each event from a place on to {@code wantsMore}, until that returns false or the log ends. */
    public static void read(MySqlConnection server, Binlog.Place from, Predicate<Event> wantsMore) {
        BinaryLogClient client = new TlsBinlogClient(server.endpoint());
        client.setSSLMode(SSLMode.valueOf(server.endpoint().tls().mode().mySqlName()));
        client.setEventDeserializer(UndecodedEvents.deserializer(server.isMariaDb()));
        client.setBlocking(false);
        client.setKeepAlive(false);
        client.setBinlogFilename(from.file());
        client.setBinlogPosition(from.offset());
        // The client would only log a failure, and go on or end as if all was read.
        List<Exception> failures = new ArrayList<>();
        client.registerEventListener(event -> {
            try {
                if (!wantsMore.test(event)) {
                    client.disconnect();
                }
            } catch (IOException | RuntimeException e) {
                failures.add(e);
            }
        });
        client.registerLifecycleListener(new BinaryLogClient.AbstractLifecycleListener() {
            @Override
            public void onCommunicationFailure(BinaryLogClient failed, Exception e) {
                failures.add(e);
            }

            @Override
            public void onEventDeserializationFailure(BinaryLogClient failed, Exception e) {
                failures.add(e);
            }
        });
        try {
            client.connect();
        } catch (IOException e) {
            failures.add(e);
        }
        if (!failures.isEmpty()) {
            throw AccreteException.from(failures.get(0), "see the server's error log")
                    .about("the binary log of " + server.endpoint());
        }
    }

    /** When the event that starts at a place was logged, in epoch milliseconds. */
    public static long timeAt(MySqlConnection server, Binlog.Place place) {
        CompletableFuture<Long> time = new CompletableFuture<>();
        read(server, place, event -> {
            EventHeaderV4 header = event.getHeader();
            // The server first sends events that are not at this place, with position zero.
            return header.getNextPosition() == 0 || !time.complete(header.getTimestamp());
        });
        if (!time.isDone()) {
            throw AccreteException.broken(
                    server.endpoint() + " did not send the event at " + place.file() + ":" + place.offset(),
                    "see the server's error log; it is tried again by itself");
        }
        return time.join();
    }
}
