package dev.accrete.capture;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.event.JournalEntry.Mark;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.event.Witness;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where the reader of one MySQL-like log puts what it finds, under that server's own names and positions: the stream
 * itself, or one server's part in a stream of shards. All calls are made {@link #exclusively}.
 */
public interface ChangeSink {
    void exclusively(Runnable work);

    /** Like {@link #exclusively}, for work with a result. */
    default <T> T reading(Supplier<T> work) {
        AtomicReference<T> result = new AtomicReference<>();
        exclusively(() -> result.set(work.get()));
        return requireNonNull(result.get());
    }

    Mark lastMark();

    /** Sets the supplier of what else the log's reader needs to resume, which is stored in each mark. */
    void remember(Supplier<@Nullable String> state);

    /** Notes the last thing read before the boundary that is about to {@link #end}, for the marks from there on. */
    void witness(Witness last);

    /** The tables whose rows are published. */
    Set<TableName> published();

    boolean publishes(TableName table);

    /** The published tables, and those that may be renamed into their place. */
    Set<TableName> known();

    /** Null while the shape is not known, or if there is no such table. */
    @Nullable
    Shape shapeOf(TableName table);

    /** False only if it is certain that no row of the table has come since its shape became provisional. */
    default boolean mayHaveRowsInProvisionalShape(TableName table) {
        return true;
    }

    /** Goes on in another log, or further on in this one. Whatever lay between is lost to every table. */
    void startOver(String server, Position start, String why);

    /** Goes on in another log that has all the same transactions. */
    void failOver(String server, Position start);

    void begin(long sourceTime);

    /** The images have a value for each column of the table's shape. */
    void row(TableName table, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after);

    /** Publishes a part of the log that cannot be read as whole rows. */
    void opaque(TableName table, RowEvent.Operation operation, byte[] logged);

    /** The published tables whose rows a foreign key can change with no event. It is the same object until that changes. */
    default Set<TableName> cascading() {
        return Set.of();
    }

    /** Records that the open transaction may have done so to one of them. */
    default void cascade(TableName table) {}

    /** The tables that have rows in the open transaction. */
    Set<TableName> touched();

    void change(TableName table, Change change, String statement);

    /** Records that the log lacks some of the table's changes, which holds the table. */
    default void incomplete(TableName table, String why) {
        change(
                table,
                new Change(shapeOf(table), shapeOf(table), List.of(Effect.onTable(Effect.Kind.LOG_INCOMPLETE, why))),
                "(" + why + ")");
    }

    /** Ends a transaction at this boundary. After a restart it must be read from {@code resumeAt}, which can be earlier. */
    void end(Position boundary, Position resumeAt);

    /** The source says that it has nothing more to send. */
    void idle();

    /** Queues a sighting, to be compared with the followed shape when the log reaches its position and never before. */
    void expect(SourceLog.Sighting sighting);
}
