package dev.accrete.source.mysql.ddl;

import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a {@link StatementInterpreter} may ask about the server, as it was just before the statement. */
public interface KnownTables {
    /** Every table whose changes matter, even if its shape is not known. */
    Set<TableName> followed();

    @Nullable
    Shape shapeOf(TableName table);

    /** The name as it is followed, on a server that ignores the case of table names. */
    TableName resolve(TableName written);

    String characterSetOf(String database);

    boolean mayWriteElsewhere(TableName table);

    boolean logsCascades();

    int serverVersion();
}
