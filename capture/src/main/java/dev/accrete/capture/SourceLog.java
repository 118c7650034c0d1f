package dev.accrete.capture;

import dev.accrete.core.event.Position;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import org.jspecify.annotations.Nullable;

/** One kind of database's log, as {@link Capture} needs it. */
public interface SourceLog {
    /** A table's shape, or none if there is no such table, exactly as it is at a boundary in the log. */
    record Sighting(
            TableName table, Position position, @Nullable Shape shape) {}

    /** Starts to feed the stream, from its last mark if the source still has that. Returns once it is connected. */
    void start(ChangeStream stream) throws Exception;

    /** The end of the log now. */
    Position end();

    Sighting sight(TableName table);
}
