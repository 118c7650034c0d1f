package dev.accrete.source.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.event.Position;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.SqlConnection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the server says about its binary log. */
public final class Binlog {
    /** Where a file's first event starts. */
    public static final long FIRST_OFFSET = 4;

    /** A reader can ask to start at no greater offset, though a large transaction makes a file longer. */
    public static final long LAST_START = 0xFFFF_FFFFL;

    private static final int ERROR_WHEN_EXECUTING_COMMAND = 1220;

    private final MySqlConnection server;
    private final MySqlCatalog catalog;
    private final String statusStatement;

    public record Place(String file, long offset) {
        public static long number(String file) {
            return Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
        }

        public Place fileStart() {
            return new Place(file, FIRST_OFFSET);
        }

        public Position in(long epoch) {
            return new Position(epoch, number(file), offset, 0);
        }
    }

    /** A table's shape, or none if there is no such table, exactly as it is at a place in the log. */
    public record Sighting(Place place, @Nullable Shape shape) {}

    public Binlog(MySqlConnection server, MySqlCatalog catalog) {
        this.server = server;
        this.catalog = catalog;
        this.statusStatement = statusStatement(server);
    }

    static String statusStatement(MySqlConnection server) {
        return server.version() >= 80_200 && !server.isMariaDb() ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
    }

    public Place end() {
        return server.query(statusStatement, row -> new Place(row.getString(1), row.getLong(2)))
                .get(0);
    }

    /** The file and offset of a position. Empty if the server no longer has that part of its log. */
    public Optional<Place> find(Position position) {
        return server.query("SHOW BINARY LOGS", row -> new Place(row.getString(1), row.getLong(2))).stream()
                .filter(file -> Place.number(file.file()) == position.file() && file.offset() >= position.offset())
                .map(file -> new Place(file.file(), position.offset()))
                .findFirst();
    }

    /** Whether the server's log starts with a later file than this position's. */
    public boolean hasPurged(Position position) {
        return Place.number(first(server).file()) > position.file();
    }

    static Place first(MySqlConnection server) {
        return new Place(server.strings("SHOW BINARY LOGS").get(0), FIRST_OFFSET);
    }

    /** The start of each file. */
    static List<Place> newestFirst(MySqlConnection server) {
        List<Place> files = server.query("SHOW BINARY LOGS", row -> new Place(row.getString(1), FIRST_OFFSET));
        Collections.reverse(files);
        return files;
    }

    /** What the server shows of the event of this type, among those with which it starts a file. */
    static Optional<String> opening(MySqlConnection server, Place place, String type) {
        return server
                .query(
                        "SHOW BINLOG EVENTS IN ? LIMIT 3",
                        row -> Map.entry(row.getString(3), requireNonNullElse(row.getString(6), "")),
                        place.file())
                .stream()
                .filter(event -> event.getKey().equals(type))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    public boolean startsAnEvent(Place place) {
        try {
            return !server.strings("SHOW BINLOG EVENTS IN ? FROM " + place.offset() + " LIMIT 1", place.file())
                    .isEmpty();
        } catch (SqlConnection.Refused e) {
            if (e.code() != ERROR_WHEN_EXECUTING_COMMAND) {
                throw e;
            }
            return false;
        }
    }

    public Gtids gtids() {
        return Gtids.of(server);
    }

    public Sighting sight(TableName table) {
        // Any SELECT in a transaction keeps DDL off its table until the end, and blocks no reader or writer.
        server.execute("START TRANSACTION");
        try {
            Place before = end();
            Shape shape = catalog.describe(table).orElse(null);
            // No lock stops a missing table from being created, so its absence is only certain at the earlier place.
            return new Sighting(shape == null ? before : end(), shape);
        } finally {
            server.execute("COMMIT");
        }
    }
}
