package dev.accrete.gate.fuzz;

import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Shape;
import java.util.List;

/** Makes up SQL for the table t of one kind of database. The server refuses much of it, which does no harm. */
interface Generator {
    /** Drops the table and what it needs, and makes them again. */
    String table();

    /** Statements that give the table some rows, with awkward values in each column. */
    List<String> rows(Shape shape);

    /** A session's settings and DDL. It has no write that the log would have as rows. */
    String migration(Shape shape);

    /** Puts the session back as it was before a migration, which may have failed half way. */
    String reset();

    /** An expression for the column's value as text, which is the same for equal values of related types. */
    String text(Column column);
}
