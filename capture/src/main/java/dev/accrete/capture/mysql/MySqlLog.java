package dev.accrete.capture.mysql;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.SourceLog;
import dev.accrete.capture.SourceLog.Sighting;
import dev.accrete.core.event.JournalEntry.Mark;
import dev.accrete.core.event.Position;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.engine.CaptureRequests.Unreadable;
import dev.accrete.engine.EngineProcess;
import dev.accrete.source.mysql.Binlog;
import dev.accrete.source.mysql.MySqlCatalog;
import dev.accrete.source.mysql.MySqlConnection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A MySQL server's binary log. */
public final class MySqlLog implements SourceLog {
    private final String source;
    private final Endpoint endpoint;
    private final ChangeStream stream;
    private final MySqlConnection connection;
    private final MySqlCatalog catalog;
    private final Binlog binlog;
    private long epoch;

    public MySqlLog(String source, Endpoint endpoint, ChangeStream stream) {
        this.stream = stream;
        this.source = source;
        this.endpoint = endpoint;
        connection = new MySqlConnection(endpoint);
        connection.execute("SET SESSION wait_timeout = 2147483");
        catalog = new MySqlCatalog(connection);
        binlog = new Binlog(connection, catalog);
    }

    @Override
    public void start() throws InterruptedException {
        Mark mark = stream.lastMark();
        String server = binlog.serverIdentity();
        Optional<Binlog.Place> resumed = server.equals(mark.server())
                ? binlog.find(mark.position()).flatMap(reached -> binlog.find(mark.resume()))
                : Optional.empty();
        Binlog.Place from = resumed.orElseGet(binlog::end);

        epoch = resumed.isPresent() ? mark.position().epoch() : mark.nextEpoch(Instant.now());
        if (resumed.isEmpty()) {
            stream.startOver(
                    server,
                    from.in(epoch),
                    server.equals(mark.server())
                            ? "the server purged a part of its binary log that had not been read"
                            : "the source is another server now, with a log of its own");
        }
        TextDecoders texts = new TextDecoders(connection);
        Transactions transactions = new Transactions(
                stream,
                new Statements(stream, connection, catalog, texts),
                new RowEvents(stream, texts),
                from.in(epoch),
                resumed.isPresent() ? mark.position() : from.in(epoch));
        DebeziumBinlog.start(source, endpoint, from, event -> stream.exclusively(() -> transactions.accept(event)));
    }

    @Override
    public Position end() {
        try {
            return stream.reading(() -> binlog.end().in(epoch));
        } catch (RuntimeException e) {
            // The connection is not opened again here, since the server behind it may have changed.
            EngineProcess.die(e);
            throw e;
        }
    }

    @Override
    public List<Unreadable> sight(List<TableName> tables) {
        List<Unreadable> unreadable = new ArrayList<>();
        for (TableName table : tables) {
            try {
                // The stream waits meanwhile, so that it cannot pass the place of the sighting.
                stream.exclusively(() -> {
                    Binlog.Sighting sighting = binlog.sight(table);
                    stream.expect(new Sighting(table, sighting.place().in(epoch), sighting.shape()));
                });
            } catch (RuntimeException e) {
                unreadable.add(Unreadable.of(table, e));
            }
        }
        return unreadable;
    }
}
