package dev.accrete.capture.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.capture.ChangeSink;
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
import dev.accrete.source.mysql.binlog.TextDecoders;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A MySQL or MariaDB server's binary log. */
public final class MySqlLog implements SourceLog {
    private final ChangeSink stream;
    private final MySqlConnection connection;
    private final MySqlCatalog catalog;
    private final Binlog binlog;
    private long epoch;

    public MySqlLog(Endpoint endpoint, ChangeSink stream) {
        this.stream = stream;
        connection = new MySqlConnection(endpoint);
        catalog = new MySqlCatalog(connection);
        binlog = new Binlog(connection, catalog);
    }

    @Override
    public void start() throws InterruptedException {
        Mark mark = stream.lastMark();
        String server = binlog.gtids().serverIdentity();
        Resumption resumption = Resumption.of(mark, server, connection, binlog);
        Binlog.Place from = resumption.from();
        boolean atMark = resumption instanceof Resumption.AtMark;
        epoch = atMark ? mark.position().epoch() : mark.nextEpoch(Instant.now());
        Position marked = atMark ? mark.position() : from.in(epoch);
        String readGtids =
                resumption instanceof Resumption.ByGtids found ? found.gtids() : atMark ? mark.state() : null;
        stream.exclusively(() -> {
            stream.remember(() -> readGtids);
            if (resumption instanceof Resumption.AfterGap gap) {
                stream.startOver(server, marked, gap.why());
            } else if (!atMark) {
                stream.failOver(server, marked);
            }
        });
        // The server's status may give an offset and a GTID set that disagree, so GTIDs are counted from the file's
        // start.
        Optional<String> earlier = readGtids == null ? binlog.gtids().before(from) : Optional.empty();
        Binlog.Place start = earlier.isPresent() || from.offset() > Binlog.LAST_START ? from.fileStart() : from;
        TextDecoders texts = new TextDecoders(connection);
        BinlogTransactions transactions = new BinlogTransactions(
                stream,
                new Statements(
                        stream, Statements.Server.of(connection, connection.version()), catalog, texts, this::look),
                new RowEvents(stream, texts),
                new Cascades(stream, catalog, texts),
                connection.isMariaDb()
                        ? new MariaDbGtidTracker(requireNonNullElse(readGtids, earlier.orElse("")))
                        : new MySqlGtidTracker(earlier.orElse(readGtids)),
                start.in(epoch),
                marked);
        BinlogFollower.start(connection, start, event -> stream.exclusively(() -> transactions.accept(event)));
    }

    public List<TableName> tables() {
        return stream.reading(() -> EngineProcess.orDie(catalog::tables));
    }

    @Override
    public Position end() {
        return stream.reading(() -> EngineProcess.orDie(binlog::end).in(epoch));
    }

    @Override
    public List<Unreadable> sight(List<TableName> tables) {
        tables.stream().map(TableName::database).distinct().forEach(this::sightDefault);
        List<Unreadable> unreadable = SourceLog.oneByOne(tables, stream, this::look);
        if (!unreadable.isEmpty()) {
            // If the connection is at fault and not the table, this query ends capture.
            end();
        }
        return unreadable;
    }

    private Sighting look(TableName table) {
        Binlog.Sighting sighting = binlog.sight(table);
        return new Sighting(table, sighting.place().in(epoch), sighting.shape());
    }

    /** No lock keeps a database's default as it is, so it counts only if it is the same on both sides of the position. */
    private void sightDefault(String database) {
        stream.exclusively(() -> {
            String characterSet = EngineProcess.orDie(() -> catalog.characterSetOf(database));
            Position position = end();
            if (characterSet.equals(EngineProcess.orDie(() -> catalog.characterSetOf(database)))) {
                stream.expect(
                        new Sighting(DatabaseShadows.name(database), position, DatabaseShadows.shape(characterSet)));
            }
        });
    }
}
