package dev.accrete.source.mysql;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.event.Position;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** MariaDB tells the place in its binary log up to which a snapshot has every commit, and after which it has none. */
final class MariaDbSnapshots {
    private MariaDbSnapshots() {}

    /** The place of the connection's snapshot. Outside a transaction, it is the place that a new one would get. */
    static Binlog.Place place(MySqlConnection server) {
        Map<String, String> status = server
                .query("SHOW STATUS LIKE 'Binlog_snapshot_%'", row -> Map.entry(row.getString(1), row.getString(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        return new Binlog.Place(
                requireNonNull(status.get("Binlog_snapshot_file")),
                Long.parseLong(requireNonNull(status.get("Binlog_snapshot_position"))));
    }

    /** Says, each time that it is asked, whether all that is logged now has become visible. */
    static BooleanSupplier showsAllLogged(MySqlConnection server) {
        Position logged = new Binlog(server, new MySqlCatalog(server)).end().in(0);
        return () -> !logged.isAfter(place(server).in(0));
    }
}
