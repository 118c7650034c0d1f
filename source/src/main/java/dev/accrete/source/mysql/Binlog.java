package dev.accrete.source.mysql;

import dev.accrete.core.event.Position;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the server says about its binary log. */
public final class Binlog {
    private final MySqlConnection server;
    private final MySqlCatalog catalog;
    private final String statusStatement;

    public record Place(String file, long offset) {
        public static long number(String file) {
            return Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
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

    /** Empty if the server no longer has that part of its log. */
    public Optional<Place> find(Position position) {
        return server.query("SHOW BINARY LOGS", row -> new Place(row.getString(1), row.getLong(2))).stream()
                .filter(file -> Place.number(file.file()) == position.file() && file.offset() >= position.offset())
                .map(file -> new Place(file.file(), position.offset()))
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
            // Nothing keeps a missing table from being created meanwhile, so its absence dates from before.
            return new Sighting(shape == null ? before : end(), shape);
        } finally {
            server.execute("COMMIT");
        }
    }
}
