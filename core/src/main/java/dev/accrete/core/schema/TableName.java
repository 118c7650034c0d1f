package dev.accrete.core.schema;

import dev.accrete.core.text.Names;
import dev.accrete.core.text.YamlReader;
import java.io.Serializable;
import java.util.Comparator;

/** A table in a database, or in a namespace of the lake. */
public record TableName(String database, String table) implements Comparable<TableName>, Serializable {
    public TableName {
        YamlReader.required(database, "database");
        YamlReader.required(table, "table");
    }

    public String quoted() {
        return Names.backticks(database) + "." + Names.backticks(table);
    }

    @Override
    public int compareTo(TableName other) {
        return Comparator.comparing(TableName::database)
                .thenComparing(TableName::table)
                .compare(this, other);
    }

    @Override
    public String toString() {
        return database + "." + table;
    }
}
