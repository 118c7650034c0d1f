package dev.accrete.capture.debezium;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.SourceLog;
import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Ties a reading of the catalog to a position. It reads the catalog, lets the stream pass a transaction that began
 * later, and reads again: if both readings agree, they hold at that transaction. All calls but {@link #begin} are made under the stream's lock.
 */
final class Looks {
    /** {@code time} is the source's, just after the reading. It is unknown until the table's topic is being read. */
    private record Look(Optional<Shape> shape, long time) {}

    private static final long UNTIMED = Long.MAX_VALUE;
    private static final Duration WAIT_FOR_WRITERS = Duration.ofSeconds(5);

    private final ChangeStream stream;
    private final Catalog catalog;
    private final Map<TableName, Look> open = new HashMap<>();

    Looks(ChangeStream stream, Catalog catalog) {
        this.stream = stream;
        this.catalog = catalog;
    }

    /** Takes the stream's lock itself, and gives it up between its waits for the table's writers. */
    void begin(TableName table) {
        Look look = stream.reading(() -> new Look(catalog.describe(table), UNTIMED));
        BooleanSupplier writersEnded =
                stream.reading(() -> stream.shapeOf(table) == null ? catalog.earlierWriters(table) : () -> true);
        Instant deadline = Instant.now().plus(WAIT_FOR_WRITERS);
        while (!stream.reading(writersEnded::getAsBoolean)) {
            if (Instant.now().isAfter(deadline)) {
                throw AccreteException.broken(
                        "a transaction that wrote to " + table + " is still open",
                        "end it; Accrete tries again by itself");
            }
        }
        stream.exclusively(() -> open.putIfAbsent(table, look));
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
