package dev.accrete.merge;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent.Operation;
import dev.accrete.merge.files.BadKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the rows that have one value of a key which the source does not enforce. Two rows may share it for a while, as
 * in {@code UPDATE t SET k = k + 1}, so its last event need not tell what is left. A delete is matched to its row by the
 * values. Where two rows are left, or an event could mean either, it throws {@link BadKey}.
 */
final class KeyHistory {
    private final List<String> key;
    private final @Nullable Position storedAt;
    private final List<Version> rows = new ArrayList<>();
    private @Nullable Version stored;
    private Position transaction = Position.START;
    private @Nullable Position lastDelete;

    /** False while a row from before the events may exist without being in {@link #rows}. */
    private boolean allRowsKnown;

    private boolean earlierRowGone;
    private boolean storedWasWrittenByEvent;
    private boolean updatedUnsureRow;

    /** @param position of the event that wrote it, or null for the stored row */
    private record Version(@Nullable Position position, List<@Nullable Long> values) {}

    /** {@code storedAt} is the stored row's place in the log. It is null for a read, which was made somewhere among the events. */
    KeyHistory(List<String> key, @Nullable Position storedAt) {
        this.key = key;
        this.storedAt = storedAt;
    }

    /** Takes the row that the table or the read has, before any event. Each value is a hash, or null for a null. */
    void stored(List<@Nullable Long> values) {
        require(stored == null);
        stored = new Version(null, values);
    }

    /** Takes the events in the order of the log. */
    void event(Position position, Operation operation, List<@Nullable Long> values) {
        if (!position.atRow(0).equals(transaction)) {
            endTransaction();
            transaction = position.atRow(0);
        }
        if (storedAt != null && position.isAfter(storedAt)) {
            takeInStored();
        }
        if (operation == Operation.DELETE) {
            delete(values);
            lastDelete = position;
            return;
        }
        if (operation == Operation.UPDATE) {
            require(rows.size() < 2);
            earlierRowGone |= rows.isEmpty();
            updatedUnsureRow |= !earlierRowGone;
            rows.clear();
        }
        rows.add(new Version(position, values));
    }

    /** The position of the one event that says what is left. Empty if that is the stored row. */
    Optional<Position> outcome() {
        endTransaction();
        takeInStored();
        require(rows.size() < 2);
        return Optional.ofNullable(rows.isEmpty() ? lastDelete : rows.get(0).position);
    }

    private void delete(List<@Nullable Long> values) {
        Optional<Version> same =
                rows.stream().filter(row -> row.values.equals(values)).findFirst();
        if (same.isPresent()) {
            rows.remove(same.get());
        } else if (allRowsKnown || earlierRowGone || isOnlyRowInPart(values)) {
            require(rows.size() < 2);
            rows.clear();
        } else {
            earlierRowGone = true;
        }
    }

    /** PostgreSQL may log only some columns of a deleted row, and the others are then null. */
    private boolean isOnlyRowInPart(List<@Nullable Long> values) {
        return rows.size() == 1
                && (stored == null || !stored.values.equals(values))
                && IntStream.range(0, values.size())
                        .allMatch(i -> values.get(i) == null
                                || values.get(i).equals(rows.get(0).values.get(i)));
    }

    /** A read sees only what a transaction leaves. */
    private void endTransaction() {
        Version read = stored;
        storedWasWrittenByEvent |= read != null && rows.stream().anyMatch(row -> row.values.equals(read.values));
    }

    private void takeInStored() {
        if (allRowsKnown) {
            return;
        }
        allRowsKnown = true;
        if (stored == null) {
            return;
        }
        if (storedAt == null && !earlierRowGone && !storedWasWrittenByEvent) {
            require(!updatedUnsureRow);
            rows.add(stored);
        } else if (storedAt != null && rows.isEmpty()) {
            rows.add(stored);
        }
    }

    private void require(boolean unique) {
        if (!unique) {
            throw BadKey.shared(key);
        }
    }
}
