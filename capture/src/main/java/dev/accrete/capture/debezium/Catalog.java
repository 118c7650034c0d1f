package dev.accrete.capture.debezium;

import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** What is asked of the database behind a connector. */
interface Catalog {
    /** The source's clock, in epoch milliseconds. */
    long now();

    /** The table's shape in the catalog now. Fails if the table cannot be followed. */
    Optional<Shape> describe(TableName table);

    /** Before a table is first followed: returns what tells, after a short wait, whether the writers whose rows the connector may lack have ended. */
    default BooleanSupplier earlierWriters(TableName table) {
        return () -> true;
    }

    /** The server's count of XA rollbacks, whose rows Debezium sends as if they had been committed. */
    default long rollbacks() {
        return 0;
    }
}
