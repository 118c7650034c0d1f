package dev.accrete.source.mysql;

import dev.accrete.core.event.Position;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.TableReader;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A MySQL, MariaDB or TiDB source. */
public final class MySqlDatabase implements SourceDatabase {
    private final MySqlConnection connection;
    private final MySqlCatalog catalog;

    public MySqlDatabase(Endpoint endpoint) {
        connection = new MySqlConnection(endpoint);
        catalog = new MySqlCatalog(connection);
    }

    @Override
    public void checkReady() {
        MySqlReadiness.check(connection);
    }

    @Override
    public List<TableName> tables() {
        return catalog.tables();
    }

    @Override
    public Optional<Shape> describe(TableName table) {
        return catalog.describe(table);
    }

    @Override
    public List<String> columnsWithDefaults(TableName table) {
        return catalog.columnsWithDefaults(table);
    }

    @Override
    public TableReader reader(TableName table, Shape shape) {
        return new MySqlTableReader(connection, table, shape);
    }

    @Override
    public Instant clock() {
        return clock(connection);
    }

    static Instant clock(MySqlConnection server) {
        return Instant.parse(server.string("SELECT DATE_FORMAT(UTC_TIMESTAMP(6), '%Y-%m-%dT%H:%i:%s.%fZ')"));
    }

    @Override
    public void awaitCommits(TableName table, Duration limit) {
        MySqlCommits.await(connection, limit);
    }

    @Override
    public Position pin(TableName table, long epoch) {
        return new QuietMoment(connection, catalog, table).open().in(epoch);
    }

    public static boolean awaitReplica(Endpoint primary, Endpoint replica, Duration limit) {
        try (MySqlConnection ahead = new MySqlConnection(primary);
                MySqlConnection behind = new MySqlConnection(replica)) {
            return Gtids.of(ahead).awaitOn(behind, limit);
        }
    }

    @Override
    public List<String> warnings() {
        return MySqlReadiness.warnings(connection);
    }

    @Override
    public void close() {
        connection.close();
    }
}
