package dev.accrete.capture;

import dev.accrete.core.event.Position;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.engine.CaptureRequests.Unreadable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One kind of database's log, as {@link Capture} needs it. */
public interface SourceLog {
    /** What the catalog said of a table at an exact position in the log. The shape is null if there was no such table. */
    record Sighting(
            TableName table, Position position, @Nullable Shape shape) {}

    /** Starts to feed the stream, from its last mark if the source still has that. Returns once it is connected. */
    void start() throws Exception;

    /** The end of the log now. */
    Position end();

    /** Has the stream compare these tables with the catalog, by the time that it reaches {@link #end}. */
    List<Unreadable> sight(List<TableName> tables);

    /** Reads the catalog table by table. The stream is locked meanwhile, so that it cannot pass a sighting's position. */
    static List<Unreadable> oneByOne(List<TableName> tables, ChangeSink stream, Function<TableName, Sighting> look) {
        List<Unreadable> unreadable = new ArrayList<>();
        for (TableName table : tables) {
            try {
                stream.exclusively(() -> stream.expect(look.apply(table)));
            } catch (RuntimeException e) {
                unreadable.add(unreadable(table, e));
            }
        }
        return unreadable;
    }

    /** Logs the failure as well, since no request waits for the result of a periodic attempt. */
    static Unreadable unreadable(TableName table, RuntimeException failure) {
        Unreadable unreadable = Unreadable.of(table, failure);
        LoggerFactory.getLogger(SourceLog.class).warn("cannot read the shape of {}: {}", table, unreadable.message());
        return unreadable;
    }

    /** Periodic upkeep, called every few seconds with the tables whose shapes are not known. */
    default void tend(List<TableName> unknown) {
        sight(unknown);
    }
}
