package dev.accrete.core.schema;

/**
 * Something that a statement did which its table's shapes, before and after, do not show.
 *
 * @param column the column's name before the statement, or a new column's name; else empty
 * @param detail a new name, or the cause in words
 */
public record Effect(Kind kind, String column, String detail) {
    public enum Kind {
        COLUMN_RENAMED,
        /** The column was dropped, even if the same statement adds one of that name. */
        COLUMN_DROPPED,
        /** The column is new, and the existing rows were given a value in it. */
        COLUMN_FILLED,
        VALUES_CHANGED,
        /**
         * Rows may have changed with no events, as when PostgreSQL writes them all again and may run a USING. With a
         * column, only its values may have.
         */
        TABLE_REWRITTEN,
        /** The server would have refused the statement rather than replace a null in this column. */
        NULLS_CHECKED,
        /** The same transaction also wrote rows, so the DDL alone does not explain how the table's rows changed. */
        WITH_ROWS,
        TABLE_EMPTIED,
        ROWS_REMOVED,
        TABLE_DROPPED,
        TABLE_RENAMED,
        TABLE_SWAPPED,
        LOG_INCOMPLETE,
        UNKNOWN
    }

    /** The column is new, and the server gave all existing rows the same value in it. */
    public static Effect filledWithConstant(String column) {
        return new Effect(Kind.COLUMN_FILLED, column, "constant");
    }

    /** The date column's values may be as they were, except that those which are no real day may have become zero. */
    public static Effect invalidDatesZeroed(String column) {
        return new Effect(
                Kind.TABLE_REWRITTEN,
                column,
                "outside strict mode, and in OPTIMIZE or REPAIR, a copy of the table makes zero of an invalid date in "
                        + column);
    }

    public static Effect onTable(Kind kind, String detail) {
        return new Effect(kind, "", detail);
    }
}
