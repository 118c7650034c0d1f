package dev.accrete.capture;

import dev.accrete.core.event.Position;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.engine.CaptureRequests.Unreadable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One kind of database's log, as {@link Capture} needs it. */
public interface SourceLog {
    /** A table's shape, or none if there is no such table, exactly as it is at a boundary in the log. */
    record Sighting(
            TableName table, Position position, @Nullable Shape shape) {}

    /** Starts to feed the stream, from its last mark if the source still has that. Returns once it is connected. */
    void start() throws Exception;

    /** The end of the log now. */
    Position end();

    /** Has the stream compare these tables with the catalog, by the time that it reaches {@link #end}. */
    List<Unreadable> sight(List<TableName> tables);

    /** For a log whose tables are looked at singly. The stream waits meanwhile, so that it cannot pass the sighting. */
    static List<Unreadable> oneByOne(List<TableName> tables, Feed stream, Function<TableName, Sighting> look) {
        List<Unreadable> unreadable = new ArrayList<>();
        for (TableName table : tables) {
            try {
                stream.exclusively(() -> stream.expect(look.apply(table)));
            } catch (RuntimeException e) {
                unreadable.add(Unreadable.of(table, e));
            }
        }
        return unreadable;
    }

    /** Called every few seconds, with the tables whose shapes are not known. */
    default void tend(List<TableName> unknown) {
        sight(unknown);
    }
}
