package dev.accrete.capture.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.accrete.capture.SilenceTimer;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.Witness;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.engine.threads.Threads;
import dev.accrete.source.postgres.LogMessage;
import dev.accrete.source.postgres.PostgresConnection;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/** A connection on which the server sends the slot's changes, in this encoding. */
record SlotStream(PostgresConnection connection, PGReplicationStream wal, Charset encoding) {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final SilenceTimer SILENCE = WalSocketFactory.SILENCE;

    /** The server's process that sends the log on the latest such connection. */
    private static volatile int sender;

    /** The server starts no earlier than what the slot has confirmed. */
    static SlotStream open(Endpoint endpoint, long address) throws SQLException {
        SILENCE.restart();
        PostgresConnection connection = PostgresConnection.forReplication(
                endpoint,
                Map.of(
                        "socketFactory",
                        WalSocketFactory.class.getName(),
                        // With a socket timeout, the driver would abandon a message that stalls and read on from its
                        // middle.
                        "socketTimeout",
                        "0"));
        // After this long the server drops a frozen or vanished capture, which frees the slot for its successor.
        connection.execute("SET wal_sender_timeout = '1min'");
        Optional<Charset> unconverted = withUnassignedBytes(connection.string("SHOW server_encoding"));
        if (unconverted.isPresent()) {
            connection.execute("SET client_encoding = SQL_ASCII");
        }
        sender = connection.driver().getBackendPID();
        return new SlotStream(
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
                        .start(),
                unconverted.orElse(UTF_8));
    }

    /**
     * A database in one of these encodings takes bytes that stand for no character. The server would end the stream at the
     * first that it had to convert, so capture converts them itself.
     */
    private static Optional<Charset> withUnassignedBytes(String encoding) {
        return Optional.ofNullable(
                switch (encoding) {
                    case "SQL_ASCII" -> UTF_8;
                    case "LATIN3" -> Charset.forName("ISO-8859-3");
                    case "ISO_8859_6", "ISO_8859_7", "ISO_8859_8" -> Charset.forName(encoding.replace('_', '-'));
                    default ->
                        encoding.matches("WIN(874|125\\d)")
                                ? Charset.forName("windows-" + encoding.substring(3))
                                : null;
                });
    }

    static int sender() {
        return sender;
    }

    /** Reads what the slot still has before a position, and confirms none of it. Returns the last transaction there. */
    static Optional<Witness> lastBefore(Endpoint endpoint, Position end) throws SQLException {
        SlotStream slot = open(endpoint, 0);
        Witness last = null;
        try {
            while (true) {
                ByteBuffer bytes = slot.wal.readPending();
                if (bytes == null) {
                    if (slot.wal.getLastReceiveLSN().asLong() >= end.number()) {
                        return Optional.ofNullable(last);
                    }
                    slot.wal.forceUpdateStatus();
                    Threads.pause(POLL);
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
}
