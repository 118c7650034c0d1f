package dev.accrete.source.mysql;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.TableReader;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A MySQL source. */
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
        return connection.strings(
                "SELECT column_name FROM information_schema.columns WHERE table_schema = ? AND table_name = ? AND column_default IS NOT NULL",
                table.database(),
                table.table());
    }

    @Override
    public TableReader reader(TableName table, Shape shape) {
        return new MySqlTableReader(connection, table, shape);
    }

    @Override
    public String appliedChanges() {
        if (!connection.variable("gtid_mode").equals("ON")) {
            throw AccreteException.usage(
                    connection.endpoint() + " has no GTIDs, so nothing tells whether its replica has caught up",
                    "turn gtid_mode on, or remove `replica` from accrete.yaml");
        }
        return connection.string("SELECT @@GLOBAL.gtid_executed");
    }

    @Override
    public boolean awaitApplied(String changes, Duration limit) {
        return connection
                .string("SELECT WAIT_FOR_EXECUTED_GTID_SET(?, ?)", changes, limit.toSeconds())
                .equals("0");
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
