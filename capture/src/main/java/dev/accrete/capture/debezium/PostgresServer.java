package dev.accrete.capture.debezium;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Relation;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.postgres.PostgresCatalog;
import dev.accrete.source.postgres.PostgresConnection;
import dev.accrete.source.postgres.TableWriters;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** The PostgreSQL database behind a connector. */
final class PostgresServer implements Catalog {
    private static final Duration SHORT_WAIT = Duration.ofMillis(50);

    private final PostgresConnection server;
    private final PostgresCatalog catalog;

    PostgresServer(Endpoint endpoint, String publication) {
        // The catalog tells of the publication that has the slot's name.
        server = new PostgresConnection(endpoint.withSlot(publication));
        catalog = new PostgresCatalog(server);
    }

    Map<TableName, Shape> describe(Set<TableName> tables) {
        return catalog.describe(tables);
    }

    @Override
    public long now() {
        return Long.parseLong(server.string("SELECT ceil(extract(epoch FROM clock_timestamp()) * 1000)::int8"));
    }

    @Override
    public Optional<Shape> describe(TableName table) {
        Optional<Shape> shape =
                Optional.ofNullable(catalog.describe(List.of(table)).get(table));
        shape.map(Shape::relation).ifPresent(relation -> requirePublished(table, relation));
        return shape;
    }

    private void requirePublished(TableName table, Relation relation) {
        String publication = server.endpoint().slot();
        if (relation.membership().isEmpty()) {
            throw AccreteException.usage(
                    "the publication " + publication + " does not have all of " + table,
                    "add the table to it by its name, with no row filter and no list of columns");
        }
        if (relation.leaf(relation.oid()).isEmpty()
                && !server.isTrue("SELECT pubviaroot FROM pg_publication WHERE pubname = ?", publication)) {
            throw AccreteException.usage(
                    "Debezium sends the rows of " + table + " under the names of its partitions",
                    "ALTER PUBLICATION " + publication + " SET (publish_via_partition_root = true);");
        }
    }

    /** A transaction that wrote before the table was published shows only in a read after its end. */
    @Override
    public BooleanSupplier earlierWriters(TableName table) {
        TableWriters writers = new TableWriters(server, table);
        return () -> writers.awaitEnd(SHORT_WAIT);
    }
}
