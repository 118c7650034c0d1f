package dev.accrete.capture.debezium;

import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.Optional;

/** What is asked of the database behind a connector. */
interface Catalog {
    /** The source's clock, in epoch milliseconds. */
    long now();

    /** The table's shape in the catalog now. Fails if the table cannot be followed. */
    Optional<Shape> describe(TableName table);

    /** Called before a table is first followed. Fails if a writer whose rows the connector may lack does not end soon. */
    default void awaitEarlierWriters(TableName table) {}

    /** The server's count of XA rollbacks, whose rows Debezium sends as if they had been committed. */
    default long rollbacks() {
        return 0;
    }
}
