package dev.accrete.capture.debezium;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.SourceLog;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Ties a reading of the catalog to a position. It reads the catalog, lets the stream pass a transaction that began
 * later, and reads again: if both readings agree, they hold at that transaction. All calls are made under the stream's lock.
 */
final class Looks {
    /** {@code time} is the source's, just after the reading. It is unknown until the table's topic is being read. */
    private record Look(Optional<Shape> shape, long time) {}

    private static final long UNTIMED = Long.MAX_VALUE;

    private final ChangeStream stream;
    private final Catalog catalog;
    private final Map<TableName, Look> open = new HashMap<>();

    Looks(ChangeStream stream, Catalog catalog) {
        this.stream = stream;
        this.catalog = catalog;
    }

    void begin(TableName table) {
        if (!open.containsKey(table)) {
            Optional<Shape> shape = catalog.describe(table);
            if (stream.shapeOf(table) == null) {
                catalog.awaitEarlierWriters(table);
            }
            open.put(table, new Look(shape, UNTIMED));
        }
    }

    Set<TableName> tables() {
        return Set.copyOf(open.keySet());
    }

    /** Says that these tables' topics are being read, so that they have every change of a transaction that begins now. */
    void watching(Set<TableName> watched) {
        open.keySet().retainAll(watched);
        if (open.values().stream().anyMatch(look -> look.time == UNTIMED)) {
            long now = catalog.now();
            open.replaceAll((table, look) -> look.time == UNTIMED ? new Look(look.shape, now) : look);
        }
    }

    /** The stream is at the end of a transaction of this time. */
    void reached(long time) {
        for (Map.Entry<TableName, Look> entry : List.copyOf(open.entrySet())) {
            TableName table = entry.getKey();
            Look look = entry.getValue();
            if (time <= look.time) {
                continue;
            }
            open.remove(table);
            try {
                Optional<Shape> again = catalog.describe(table);
                if (again.equals(look.shape)) {
                    stream.expect(new SourceLog.Sighting(table, stream.position(), again.orElse(null)));
                } else {
                    open.put(table, new Look(again, UNTIMED));
                }
            } catch (RuntimeException e) {
                SourceLog.unreadable(table, e);
            }
        }
        stream.settle();
    }
}
