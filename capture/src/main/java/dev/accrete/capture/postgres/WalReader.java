package dev.accrete.capture.postgres;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.SilenceTimer;
import dev.accrete.core.event.Position;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.threads.Threads;
import dev.accrete.source.postgres.LogMessage;
import dev.accrete.source.postgres.PostgresConnection;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.sql.SQLException;
import java.time.Duration;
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

    private final PGReplicationStream wal;
    private final Charset encoding;
    private final long epoch;
    private final ChangeStream stream;
    private final WalTransactions transactions;
    private long pingedAt = System.nanoTime();

    private WalReader(SlotStream slot, long epoch, ChangeStream stream, WalTransactions transactions) {
        wal = slot.wal();
        encoding = slot.encoding();
        this.epoch = epoch;
        this.stream = stream;
        this.transactions = transactions;
    }

    static void follow(Endpoint endpoint, Position from, ChangeStream stream, WalTransactions transactions)
            throws SQLException {
        SlotStream slot = SlotStream.open(endpoint, from.number());
        WalReader reader = new WalReader(slot, from.epoch(), stream, transactions);
        EngineProcess.repeat("wal", () -> {
            try {
                reader.step();
            } catch (SQLException e) {
                throw slot.connection().failure(e);
            }
        });
    }

    /** Ends capture if the server falls silent. It comes before any reading. */
    static void watch(Endpoint endpoint) {
        SILENCE.endCaptureOnExpiry(endpoint + " has stopped answering on the replication slot " + endpoint.slot());
        EngineProcess.repeat("wal-probe", () -> probeIfSilent(endpoint));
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
                    SlotStream.sender())) {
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
            LogMessage.read(bytes, encoding).ifPresent(message -> onStream(() -> transactions.accept(message)));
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
