package dev.accrete.merge.small;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent.Operation;
import dev.accrete.core.schema.Versions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.StructLike;

/** Turns events into the rows of a history table: one for each version that a key had at the end of a transaction. */
final class NewVersions {
    private final int[] keyColumns;
    private final List<StructLike> versions;
    /** Each key's version that has no end yet. */
    private final Map<Key, StructLike> open;
    /** When each key last changed, in microseconds. */
    private final Map<Key, Long> changedAt = new HashMap<>();
    /** Each key's last event in the transaction that is being read. */
    private Map<Key, Event> transaction = new LinkedHashMap<>();

    /** Accrete's own columns, in the order of {@link Versions#OWN_COLUMNS}. */
    private enum Own {
        VALID_FROM,
        VALID_TO,
        POSITION,
        GAP;

        @SuppressWarnings("EnumOrdinal")
        int in(StructLike row) {
            return row.size() - Versions.OWN_COLUMNS.size() + ordinal();
        }
    }

    private NewVersions(int[] keyColumns, Map<Key, StructLike> current) {
        this.keyColumns = keyColumns;
        versions = new ArrayList<>(current.values());
        open = new HashMap<>(current);
        current.forEach((key, row) -> changedAt.put(key, row.get(Own.VALID_FROM.in(row), Long.class)));
    }

    /**
     * The current versions with their ends, and the new ones. It writes into the rows that it is given.
     *
     * @param events in the order of the log, with rows that have the history table's columns
     * @param current the stored versions of the events' keys that have no end
     */
    static List<StructLike> of(List<Event> events, int[] keyColumns, Map<Key, StructLike> current) {
        NewVersions made = new NewVersions(keyColumns, current);
        Position start = Position.START;
        long time = 0;
        StructLike deleted = null;
        for (Event event : events) {
            // Where capture counts several transactions as one, their times tell them apart.
            if (!event.position().atRow(0).equals(start) || event.time() != time) {
                made.endTransaction();
                start = event.position().atRow(0);
                time = event.time();
            }
            Key key = Key.of(event.row(), made.keyColumns);
            Event earlier = made.transaction.put(key, event);
            StructLike before = earlier == null ? made.open.get(key) : earlier.row();
            if (event.operation() == Operation.DELETE) {
                deleted = before;
            } else if (!event.unchanged().isEmpty()) {
                // A change of key is a delete and then an insert, which leaves out values of the deleted row.
                StructLike from = event.operation() == Operation.INSERT ? deleted : before;
                if (from == null) {
                    throw new LeftToSpark("an event keeps a value of a row that the history does not have");
                }
                event.unchanged().forEach(column -> event.row().set(column, from.get(column, Object.class)));
            }
        }
        made.endTransaction();
        return made.versions;
    }

    private void endTransaction() {
        transaction.forEach((key, last) -> {
            // A clock can be set back, and no version may end before it began.
            long time = changedAt.merge(key, last.time() * 1000, Math::max);
            StructLike ended = open.remove(key);
            if (ended != null) {
                ended.set(Own.VALID_TO.in(ended), time);
            }
            if (last.operation() != Operation.DELETE) {
                StructLike row = last.row();
                row.set(Own.VALID_FROM.in(row), time);
                row.set(Own.POSITION.in(row), last.position().toString());
                row.set(Own.GAP.in(row), false);
                open.put(key, row);
                versions.add(row);
            }
        });
        // Clearing a map takes as long as it was ever large.
        transaction = new LinkedHashMap<>();
    }
}
