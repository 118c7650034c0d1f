package dev.accrete.source.mysql;

import dev.accrete.core.event.Position;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.SqlConnection;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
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
        return server.version() >= 80_200 ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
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
        return Place.number(first().file()) > position.file();
    }

    /** The start of the log, if all that has been purged is exactly these transactions. */
    public Optional<Place> startAfter(String gtids) {
        Place first = first();
        return gtidsBefore(first)
                .filter(purged -> server.string(
                                "SELECT GTID_SUBSET(?, ?) AND GTID_SUBSET(?, ?)", purged, gtids, gtids, purged)
                        .equals("1"))
                .map(same -> first);
    }

    private Place first() {
        return new Place(server.strings("SHOW BINARY LOGS").get(0), FIRST_OFFSET);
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

    /** The GTIDs of the transactions in all files before this place's file. Empty if the server has no GTIDs. */
    public Optional<String> gtidsBefore(Place place) {
        return !server.variable("gtid_mode").equals("ON")
                ? Optional.empty()
                : server
                        .query(
                                "SHOW BINLOG EVENTS IN ? LIMIT 2",
                                row -> Map.entry(row.getString(3), row.getString(6)),
                                place.file())
                        .stream()
                        .filter(event -> event.getKey().equals("Previous_gtids"))
                        .map(Map.Entry::getValue)
                        .findFirst();
    }

    /**
     * Where to resume on a promoted replica: the start of the last file that only the given transactions precede. Empty
     * if the replica lacks one of them, or has purged any other.
     */
    public Optional<Place> after(String gtids) {
        if (!server.variable("gtid_mode").equals("ON") || !server.awaitGtids(gtids, Duration.ofSeconds(10))) {
            return Optional.empty();
        }
        Predicate<String> isRead =
                some -> server.string("SELECT GTID_SUBSET(?, ?)", some, gtids).equals("1");
        List<Place> files = server.query("SHOW BINARY LOGS", row -> new Place(row.getString(1), 0).fileStart());
        Collections.reverse(files);
        return !isRead.test(server.string("SELECT @@GLOBAL.gtid_purged"))
                ? Optional.empty()
                : files.stream()
                        .filter(file -> gtidsBefore(file).filter(isRead).isPresent())
                        .findFirst();
    }

    public String serverIdentity() {
        return server.variable("server_uuid");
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
