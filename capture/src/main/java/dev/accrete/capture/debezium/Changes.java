package dev.accrete.capture.debezium;

import dev.accrete.core.schema.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What differs between Debezium's connectors: how a table's shape is followed, and how its rows are read by that. */
interface Changes {
    /** Looks at the source, after a batch has been read and before it is published. */
    void prepare(Backlog batch);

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
