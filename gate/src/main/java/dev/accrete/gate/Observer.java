package dev.accrete.gate;

import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.List;
import java.util.Map;

/** Watches the scratch server with the code that watches a source. */
public interface Observer {
    /** {@code steps} are a transaction's statements, each with the change up to it; empty for a single statement. */
    record Seen(TableName table, Change change, Map<Script.Statement, Change> steps) {
        public Seen(TableName table, Change change) {
            this(table, change, Map.of());
        }
    }

    Map<TableName, Shape> shapes();

    /** What has been committed since the last call, which a procedure or a prepared statement cannot hide. */
    List<Seen> changes();

    /** The drift scan. */
    List<Seen> scan();
}
