package dev.accrete.gate;

import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.List;
import java.util.Map;

/** Watches the scratch server with the code that watches a source. */
public interface Observer {
    /**
     * One table's change. For a transaction, {@code steps} maps each statement to the change so far; otherwise it is
     * empty.
     */
    record TableChange(TableName table, Change change, Map<SqlScript.Statement, Change> steps) {
        public TableChange(TableName table, Change change) {
            this(table, change, Map.of());
        }
    }

    Map<TableName, Shape> shapes();

    /** The changes committed since the last call. They come from the log, so DDL inside a procedure is seen too. */
    List<TableChange> changes();

    /** Compares the known shapes with the catalog, which finds the changes that the log did not show. */
    List<TableChange> scan();
}
