package dev.accrete.source.mysql;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Opens a snapshot whose place in the binary log is known, and takes no lock for that. MariaDB tells the place. MySQL does not, but
 * it lies between the log's end just before and just after. If nothing between those concerns the table, either will do.
 */
final class QuietMoment {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final String SNAPSHOT = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY";
    private static final int MOST_EVENTS = 2_000;

    private final MySqlConnection server;
    private final Binlog binlog;
    private final TableName table;
    private final Ancestry ancestry;

    private record Logged(String type, long end, String info) {}

    QuietMoment(MySqlConnection server, MySqlCatalog catalog, TableName table) {
        this.server = server;
        this.table = table;
        binlog = new Binlog(server, catalog);
        ancestry = catalog.ancestry(table);
    }

    /** The connection is then in that snapshot's transaction. */
    Binlog.Place open() {
        String engine = server.string(
                "SELECT engine FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                table.database(),
                table.table());
        if (!engine.equalsIgnoreCase("InnoDB")) {
            throw AccreteException.usage(
                    "a table with no key must be read in one snapshot, and " + engine + " has none",
                    "give it a primary key, or the engine InnoDB");
        }
        server.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        if (server.isMariaDb()) {
            MySqlCommits.await(server, PATIENCE);
            server.execute(SNAPSHOT);
            return MariaDbSnapshots.place(server);
        }
        for (Instant deadline = Instant.now().plus(PATIENCE); Instant.now().isBefore(deadline); ) {
            Binlog.Place before = binlog.end();
            MySqlCommits.await(server, PATIENCE);
            server.execute(SNAPSHOT);
            if (isQuiet(before, binlog.end())) {
                return before;
            }
            server.execute("ROLLBACK");
        }
        throw AccreteException.broken(
                "it must be read from a moment in which nothing is written to it or to the tables that cascade to it,"
                        + " and there was none in " + PATIENCE.toSeconds() + " seconds",
                "this is tried again by itself. A primary key, or an approval of foreign-key-cascade, makes it unnecessary");
    }

    private boolean isQuiet(Binlog.Place from, Binlog.Place to) {
        if (from.equals(to)) {
            return true;
        }
        if (!from.file().equals(to.file()) || !ancestry.whole()) {
            return false;
        }
        List<Logged> events = server.query(
                "SHOW BINLOG EVENTS IN ? FROM " + from.offset() + " LIMIT " + MOST_EVENTS,
                row -> new Logged(row.getString(3), row.getLong(5), row.getString(6)),
                from.file());
        return (events.size() < MOST_EVENTS || events.get(events.size() - 1).end > to.offset())
                && events.stream().takeWhile(event -> event.end <= to.offset()).noneMatch(this::mayConcern);
    }

    /** A statement may write to any table, and so may the commit of an XA transaction. */
    private boolean mayConcern(Logged event) {
        String info = String.valueOf(event.info).toLowerCase(Locale.ROOT);
        return switch (event.type) {
            case "Table_map" ->
                Stream.concat(Stream.of(table), ancestry.triggers().keySet().stream())
                        .anyMatch(name -> info.endsWith("(" + name.toString().toLowerCase(Locale.ROOT) + ")"));
            case "Query", "Execute_load_query", "XA_prepare" -> !info.equals("begin") && !info.equals("commit");
            default -> false;
        };
    }
}
