package dev.accrete.core.event;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.TableName;

/**
 * Something that happened to a table other than a change of rows.
 *
 * @param number counts the table's schema events, several of which can share a position
 * @param start the last boundary at which the table was as before
 * @param end the first boundary at which it is as after
 * @param startTime the source's clock at {@code start}; zero if an earlier release wrote the event
 * @param statement the DDL, or words in brackets for what capture saw
 * @param layout how rows are published from here on
 */
public record SchemaEvent(
        TableName table,
        long number,
        Position start,
        Position end,
        long startTime,
        long time,
        String statement,
        Change change,
        Layout layout)
        implements JournalEntry {
    public static final String READ_FROM_CATALOG = "(read from the catalog)";

    public SchemaEvent endingAt(Position boundary) {
        return new SchemaEvent(table, number, start, boundary, startTime, time, statement, change, layout);
    }

    /** Whether it was read from the log, so that {@code time} is when it happened and not when it was found. */
    @JsonIgnore
    public boolean isLogged() {
        return !statement.startsWith("(");
    }

    /** Up to when the table is known to have been as it is at {@code start}. */
    public long unchangedUntil() {
        return isLogged() || startTime == 0 ? time : startTime;
    }

    @Override
    public String key() {
        return "schema/" + table.quoted() + "/" + number;
    }
}
