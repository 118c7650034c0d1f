package dev.accrete.core.schema;

import dev.accrete.core.text.Names;
import java.util.Comparator;

/** A source table, as a project knows it. */
public record TableId(String source, TableName name) implements Comparable<TableId> {
    /** The table's folder under tables/, generated/ and the warehouse. */
    public String folder() {
        return source + "/" + Names.portable(name.database()) + "/" + Names.portable(name.table());
    }

    /** The branch on which its changes are proposed for review. */
    public String reviewBranch() {
        return "accrete/" + folder();
    }

    /** A hash that tells apart tables whose names become equal when they are turned into Kafka or Java names. */
    public String digest() {
        return Names.digest(source + name.quoted(), 8);
    }

    @Override
    public int compareTo(TableId other) {
        return Comparator.comparing(TableId::source)
                .thenComparing(TableId::name)
                .compare(this, other);
    }

    @Override
    public String toString() {
        return source + ":" + name;
    }
}
