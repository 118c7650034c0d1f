package dev.accrete.capture.postgres;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.SilenceTimer;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.Witness;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.threads.Threads;
import dev.accrete.source.postgres.LogMessage;
import dev.accrete.source.postgres.PostgresConnection;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the slot through the JDBC driver's replication stream. Debezium's reader is not used: it takes types and keys
 * from today's catalog, hides each commit's address, and resumes in the middle of a COPY by skipping the rest.
 */
final class WalReader {
    private static final Logger LOG = LoggerFactory.getLogger(WalReader.class);
    private static final Duration POLL = Duration.ofMillis(10);
    private static final Duration PING_AFTER = Duration.ofSeconds(5);
    private static final Duration PROBE_AFTER = Duration.ofSeconds(15);
    private static final SilenceTimer SILENCE = WalSocketFactory.SILENCE;

    /** The server's process that sends the log. */
    private static volatile int sender;

    private final PGReplicationStream wal;
    private final long epoch;
    private final ChangeStream stream;
    private final WalTransactions transactions;
    private long pingedAt = System.nanoTime();

    private WalReader(PGReplicationStream wal, long epoch, ChangeStream stream, WalTransactions transactions) {
        this.wal = wal;
        this.epoch = epoch;
        this.stream = stream;
        this.transactions = transactions;
    }

    static void follow(Endpoint endpoint, Position from, ChangeStream stream, WalTransactions transactions)
            throws SQLException {
        Slot slot = Slot.open(endpoint, from.number());
        WalReader reader = new WalReader(slot.wal, from.epoch(), stream, transactions);
        EngineProcess.repeat("wal", () -> {
            try {
                reader.step();
            } catch (SQLException e) {
                throw slot.connection.failure(e);
            }
        });
    }

    /** Ends capture if the server falls silent. It comes before any reading. */
    static void watch(Endpoint endpoint) {
        SILENCE.endCaptureOnExpiry(endpoint + " has stopped answering on the replication slot " + endpoint.slot());
        EngineProcess.repeat("wal-probe", () -> probeIfSilent(endpoint));
    }

    /** Reads what the slot still has before a position, and confirms none of it. Returns the last transaction there. */
    static Optional<Witness> lastBefore(Endpoint endpoint, Position end) throws SQLException {
        Slot slot = Slot.open(endpoint, 0);
        Witness last = null;
        try {
            while (true) {
                ByteBuffer bytes = slot.wal.readPending();
                if (bytes == null) {
                    if (slot.wal.getLastReceiveLSN().asLong() >= end.number()) {
                        return Optional.ofNullable(last);
                    }
                    slot.wal.forceUpdateStatus();
                    Threads.pause(POLL.multipliedBy(10));
                } else if (LogMessage.read(bytes).orElse(null) instanceof LogMessage.Begin begin) {
                    if (begin.commit() >= end.number()) {
                        return Optional.ofNullable(last);
                    }
                    last = WalTransactions.witness(begin, end.epoch());
                }
            }
        } finally {
            SILENCE.stop();
            slot.connection.close();
        }
    }

    /** A connection on which the server sends the slot's changes. */
    private record Slot(PostgresConnection connection, PGReplicationStream wal) {
        /** The server starts no earlier than what the slot has confirmed. */
        static Slot open(Endpoint endpoint, long address) throws SQLException {
            SILENCE.restart();
            PostgresConnection connection = PostgresConnection.forReplication(
                    endpoint,
                    Map.of(
                            "socketFactory",
                            WalSocketFactory.class.getName(),
                            // With a socket timeout, the driver would abandon a message that stalls and read on from
                            // its middle.
                            "socketTimeout",
                            "0"));
            // After this long the server drops a frozen or vanished capture, which frees the slot for its successor.
            connection.execute("SET wal_sender_timeout = '1min'");
            if (connection.string("SHOW server_encoding").equals("SQL_ASCII")) {
                // Such a database takes any bytes as text. The server would end the stream at the first that is not
                // UTF-8.
                connection.execute("SET client_encoding = SQL_ASCII");
            }
            sender = connection.driver().getBackendPID();
            return new Slot(
                    connection,
                    connection
                            .driver()
                            .getReplicationAPI()
                            .replicationStream()
                            .logical()
                            .withSlotName(endpoint.slot())
                            .withSlotOption("proto_version", 1)
                            .withSlotOption("publication_names", endpoint.slot())
                            .withSlotOption("messages", true)
                            .withStartPosition(LogSequenceNumber.valueOf(address))
                            .withStatusInterval(1, TimeUnit.SECONDS)
                            // An automatic flush would confirm changes that Kafka does not have yet.
                            .withAutomaticFlush(false)
                            .start());
        }
    }

    /** The server's sending process can be silent for minutes while it skips a large transaction, such as a rewrite. */
    private static void probeIfSilent(Endpoint endpoint) {
        Threads.pause(PING_AFTER);
        if (SILENCE.silence().compareTo(PROBE_AFTER) < 0) {
            return;
        }
        try (PostgresConnection server = new PostgresConnection(endpoint)) {
            if (server.isTrue(
                    "SELECT coalesce(wait_event_type, '') NOT IN ('Client', 'Activity') FROM pg_stat_activity WHERE pid = ?",
                    sender)) {
                SILENCE.seenBusy();
            }
        } catch (RuntimeException e) {
            LOG.warn("the replication stream is silent, and a probe failed: {}", e.getMessage());
        }
    }

    private void step() throws SQLException {
        Position marked = stream.lastMark().resume();
        if (marked.epoch() == epoch) {
            wal.setFlushedLSN(LogSequenceNumber.valueOf(marked.number()));
            wal.setAppliedLSN(LogSequenceNumber.valueOf(marked.number()));
        }
        ByteBuffer bytes = wal.readPending();
        if (bytes != null) {
            LogMessage.read(bytes).ifPresent(message -> onStream(() -> transactions.accept(message)));
        } else {
            // The server's keepalives tell how far it has read without finding anything to send. A frozen server is not
            // idle.
            if (SILENCE.silence().compareTo(PROBE_AFTER) < 0) {
                onStream(() -> transactions.idle(wal.getLastReceiveLSN().asLong()));
            }
            if (System.nanoTime() - pingedAt > PING_AFTER.toNanos()) {
                // An idle server sends a keepalive only when it is asked for one.
                wal.forceUpdateStatus();
                pingedAt = System.nanoTime();
            }
            Threads.pause(POLL);
        }
    }

    /** The work can wait for Kafka, which must not count as the source's silence. */
    private void onStream(Runnable work) {
        SILENCE.stop();
        stream.exclusively(work);
        SILENCE.resume();
    }
}
