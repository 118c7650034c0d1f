package dev.accrete.capture.postgres;

import dev.accrete.capture.ChangeStream;
import dev.accrete.core.event.Position;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.threads.Threads;
import dev.accrete.source.postgres.LogMessage;
import dev.accrete.source.postgres.PostgresConnection;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/**
 * Reads the slot through the JDBC driver's replication stream. Debezium's reader is not used: it takes types and keys
 * from today's catalog, hides each commit's address, and resumes in the middle of a COPY by skipping the rest.
 */
final class Wal {
    private static final Duration POLL = Duration.ofMillis(10);

    private Wal() {}

    static void follow(Endpoint endpoint, Position from, ChangeStream stream, Transactions transactions)
            throws SQLException {
        PostgresConnection connection = new PostgresConnection(
                endpoint,
                Map.of("replication", "database", "preferQueryMode", "simple", "assumeMinServerVersion", "10"));
        // For so long a capture that has frozen, or lost its machine, keeps the slot from its successor.
        connection.execute("SET wal_sender_timeout = '1min'");
        PGReplicationStream wal = connection
                .driver()
                .getReplicationAPI()
                .replicationStream()
                .logical()
                .withSlotName(endpoint.slot())
                .withSlotOption("proto_version", 1)
                .withSlotOption("publication_names", endpoint.slot())
                .withSlotOption("messages", true)
                .withStartPosition(LogSequenceNumber.valueOf(from.number()))
                .withStatusInterval(1, TimeUnit.SECONDS)
                // Or the driver would confirm by itself what Kafka does not have yet.
                .withAutomaticFlush(false)
                .start();
        EngineProcess.repeat("wal", () -> {
            try {
                step(wal, from.epoch(), stream, transactions);
            } catch (SQLException e) {
                throw connection.failure(e);
            }
        });
    }

    private static void step(PGReplicationStream wal, long epoch, ChangeStream stream, Transactions transactions)
            throws SQLException {
        Position marked = stream.lastMark().resume();
        if (marked.epoch() == epoch) {
            wal.setFlushedLSN(LogSequenceNumber.valueOf(marked.number()));
            wal.setAppliedLSN(LogSequenceNumber.valueOf(marked.number()));
        }
        ByteBuffer bytes = wal.readPending();
        if (bytes != null) {
            LogMessage.read(bytes).ifPresent(message -> stream.exclusively(() -> transactions.accept(message)));
        } else {
            // The server's keepalives tell how far it has read without finding anything to send.
            stream.exclusively(() -> transactions.idle(wal.getLastReceiveLSN().asLong()));
            Threads.pause(POLL);
        }
    }
}
