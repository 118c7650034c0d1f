package dev.accrete.capture.mysql;

import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The journal keeps each database's default character set as the shadow of a table with no name and no columns. A new
 * table's text is decoded by the default of its time, which today's catalog may no longer have.
 */
final class DatabaseShadows {
    private DatabaseShadows() {}

    static TableName name(String database) {
        return new TableName(database, "");
    }

    static boolean isOne(TableName table) {
        return table.table().isEmpty();
    }

    static @Nullable Shape shape(@Nullable String characterSet) {
        return characterSet == null ? null : new Shape(List.of(), List.of(), List.of(), characterSet);
    }
}
