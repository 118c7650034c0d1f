package dev.accrete.source.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.mysql.Binlog;
import dev.accrete.source.mysql.MySqlConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a binary log from a place on, as a replica would, over a connection of its own. It uses Debezium's client but not its
 * connector, which drops zero dates, XA outcomes and statement-logged writes, and stops every table for one table's DDL.
 */
public final class BinlogReader {
    private static final Duration CONNECT_LIMIT = Duration.ofSeconds(45);
    private static final Duration BETWEEN_HEARTBEATS = Duration.ofSeconds(1);
    /** How long the server waits while capture itself waits for Kafka. */
    private static final Duration WRITE_LIMIT = Duration.ofMinutes(10);

    private final Endpoint endpoint;
    private final BinaryLogClient client;
    private @Nullable Exception failure;

    public BinlogReader(MySqlConnection server, Binlog.Place from) {
        endpoint = server.endpoint();
        client = new TlsBinlogClient(endpoint);
        client.setEventDeserializer(UndecodedEvents.deserializer(server.isMariaDb()));
        client.setConnectTimeout(CONNECT_LIMIT.toMillis());
        client.setKeepAlive(false);
        client.setBinlogFilename(from.file());
        client.setBinlogPosition(from.offset());
    }

    /** Gives each event, and waits for more. Returns only if the server hangs up. */
    public void follow(Consumer<Event> events) {
        // The server drops an older reader with the same id, which may be another project's.
        client.setServerId(ThreadLocalRandom.current().nextLong(1L << 30, 1L << 31));
        client.setHeartbeatInterval(BETWEEN_HEARTBEATS.toMillis());
        client.setNetWriteTimeout(WRITE_LIMIT.toSeconds());
        read(event -> {
            events.accept(event);
            return true;
        });
    }

    /** Gives each event to {@code wantsMore}, until that returns false or the log ends. */
    public void readWhile(Predicate<Event> wantsMore) {
        client.setBlocking(false);
        read(wantsMore);
    }

    /** When the event that starts at a place was logged, in epoch milliseconds. */
    public static long timeAt(MySqlConnection server, Binlog.Place place) {
        CompletableFuture<Long> time = new CompletableFuture<>();
        new BinlogReader(server, place).readWhile(event -> {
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

    /** Left to itself, the client would only log a failure, and go on to the next event. */
    private void read(Predicate<Event> wantsMore) {
        client.registerEventListener(event -> {
            try {
                if (failure == null && !wantsMore.test(event)) {
                    hangUp();
                }
            } catch (RuntimeException e) {
                fail(e);
            }
        });
        client.registerLifecycleListener(new BinaryLogClient.AbstractLifecycleListener() {
            @Override
            public void onCommunicationFailure(BinaryLogClient failed, Exception e) {
                fail(e);
            }

            @Override
            public void onEventDeserializationFailure(BinaryLogClient failed, Exception e) {
                fail(e);
            }
        });
        try {
            client.connect();
        } catch (IOException e) {
            failure = requireNonNullElse(failure, e);
        }
        if (failure != null) {
            throw AccreteException.from(failure, "see the server's error log").about("the binary log of " + endpoint);
        }
    }

    private void fail(Exception cause) {
        failure = requireNonNullElse(failure, cause);
        hangUp();
    }

    private void hangUp() {
        try {
            client.disconnect();
        } catch (IOException e) {
            failure = requireNonNullElse(failure, e);
        }
    }
}
