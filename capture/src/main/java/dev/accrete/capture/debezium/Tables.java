package dev.accrete.capture.debezium;

import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What differs between Debezium's connectors: how a table's shape is followed, and how its rows are read by that. */
interface Tables {
    /** The source's clock, in epoch milliseconds. */
    long now();

    /** The table's shape in the catalog now. Fails if the table cannot be followed. */
    Optional<Shape> describe(TableName table);

    /** Looks at the source, after a batch has been read and before it is published. */
    default void prepare() {}

    /** The server's count of XA rollbacks, whose rows Debezium sends as if they had been committed. */
    default long rollbacks() {
        return 0;
    }

    /** An update has one event for both sides, and a change of key has two. */
    void row(TableName table, Event.@Nullable Row before, Event.@Nullable Row after);

    void truncate(TableName table);

    /** Takes the messages that Debezium has made of one statement. */
    void statement(List<Event.Statement> parts);

    /** Has the table compared with the source, and held if they differ. */
    void doubt(TableName table, String why);

    void incomplete(TableName table, String why);

    /** Whether what has been published so far, up to a commit at this time, may end in a boundary. */
    default boolean tryToEnd(long time, boolean endsBatch) {
        return true;
    }
}
