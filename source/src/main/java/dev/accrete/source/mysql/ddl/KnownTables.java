package dev.accrete.source.mysql.ddl;

import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.mysql.MySqlCatalog;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a {@link StatementInterpreter} may ask about the server, as it was just before the statement. */
public interface KnownTables {
    /** Every table whose changes matter, even if its shape is not known. */
    Set<TableName> followed();

    @Nullable
    Shape shapeOf(TableName table);

    boolean ignoresCase();

    /** The catalog as it is now, which may be later than the statement. */
    MySqlCatalog catalog();

    /** What a new table in this database gets by default. */
    default String characterSetOf(String database) {
        return catalog().characterSetOf(database);
    }

    /** The table's shape in the catalog, to stand for the one after a statement that could not be followed. Null if it cannot. */
    default @Nullable Shape lookUp(TableName table) {
        return catalog().describe(table).orElse(null);
    }

    /** The followed table that a written name means, which can differ in case on a server that ignores case. */
    default TableName resolve(TableName written) {
        return !ignoresCase() || shapeOf(written) != null
                ? written
                : followed().stream()
                        .filter(table -> table.quoted().equalsIgnoreCase(written.quoted()))
                        .findFirst()
                        .orElse(written);
    }

    int serverVersion();

    default boolean isMariaDb() {
        return catalog().isMariaDb();
    }
}
