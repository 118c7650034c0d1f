package dev.accrete.plan.progress;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.event.Journal;
import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.event.Position;
import dev.accrete.core.schema.TableName;

/**
 * How much of a table's inputs a step has seen.
 *
 * @param revision counts the changes to the table's files and settings
 * @param serial that of the journal's mark
 * @param events the number that the table's next schema event will get
 */
public record View(long revision, long serial, Position position, long events) {
    static final View NONE = new View(-1, 0, Position.START, 0);

    public static View of(long revision, Journal journal, TableName table) {
        JournalEntry.Mark mark = requireNonNullElse(journal.mark(), JournalEntry.Mark.NONE);
        return new View(
                revision, mark.serial(), mark.position(), journal.table(table).nextNumber());
    }
}
