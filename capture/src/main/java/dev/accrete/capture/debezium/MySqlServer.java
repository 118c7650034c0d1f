package dev.accrete.capture.debezium;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.mysql.Statements;
import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.mysql.MySqlCatalog;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.binlog.TextDecoders;
import java.util.Optional;

/** The MySQL server behind a connector. */
final class MySqlServer implements Catalog {
    private final MySqlConnection server;
    private final MySqlCatalog catalog;

    MySqlServer(Endpoint endpoint) {
        server = new MySqlConnection(endpoint);
        catalog = new MySqlCatalog(server);
    }

    Statements statements(ChangeStream stream) {
        return new Statements(
                stream, Statements.Server.of(server, server.version()), catalog, new TextDecoders(server), table -> {
                    throw AccreteException.broken("the catalog has no place in Debezium's topics", "");
                });
    }

    ReadBack readBack(Values values) {
        return new ReadBack((lookup, keys) -> lookup.read(server, keys), values);
    }

    @Override
    public long now() {
        return Long.parseLong(server.string("SELECT CEILING(UNIX_TIMESTAMP(NOW(3)) * 1000)"));
    }

    @Override
    public Optional<Shape> describe(TableName table) {
        return catalog.describe(table);
    }

    @Override
    public long rollbacks() {
        return server.query("SHOW GLOBAL STATUS LIKE 'Com_xa_rollback'", row -> row.getLong(2))
                .get(0);
    }
}
