package dev.accrete.control.table;

import dev.accrete.core.schema.TableId;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The line of tables that want to read the source or rewrite a table. Only a few do at a time, so that the others keep merging. */
public final class LongJobSlots {
    private final int slots;
    private final Set<TableId> admitted = ConcurrentHashMap.newKeySet();
    /** Those that have read the source, and do not merge until they have used that, go before the others. */
    private final Set<TableId> finishing = new LinkedHashSet<>();

    private final Set<TableId> starting = new LinkedHashSet<>();

    public LongJobSlots(int slots) {
        this.slots = slots;
    }

    /** Puts the table in line unless it is there, and says whether it has its turn. */
    public synchronized boolean join(TableId table, boolean toFinish) {
        if (!hasTurn(table)) {
            (toFinish ? finishing : starting).add(table);
            admit();
        }
        return hasTurn(table);
    }

    public boolean hasTurn(TableId table) {
        return admitted.contains(table);
    }

    /** Gives up the table's turn, or its place in line. */
    public synchronized void leave(TableId table) {
        Stream.of(admitted, finishing, starting).forEach(tables -> tables.remove(table));
        admit();
    }

    private void admit() {
        while (admitted.size() < slots && !(finishing.isEmpty() && starting.isEmpty())) {
            TableId next =
                    (finishing.isEmpty() ? starting : finishing).iterator().next();
            finishing.remove(next);
            starting.remove(next);
            admitted.add(next);
        }
    }
}
