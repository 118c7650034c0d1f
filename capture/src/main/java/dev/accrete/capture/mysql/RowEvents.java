package dev.accrete.capture.mysql;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import dev.accrete.capture.ChangeSink;
import dev.accrete.core.event.RowEvent.Operation;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.mysql.binlog.TextDecoders;
import dev.accrete.source.mysql.binlog.UndecodedEvents;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes the rows of followed tables. Those of other tables are never decoded. */
final class RowEvents {
    private static final Logger LOG = LoggerFactory.getLogger(RowEvents.class);

    private final ChangeSink stream;
    private final TextDecoders texts;
    private final Map<Long, MappedTable> byId = new HashMap<>();
    private final Map<TableName, RowImages> readers = new HashMap<>();

    private record MappedTable(TableName table, TableMapEventData map) {}

    RowEvents(ChangeSink stream, TextDecoders texts) {
        this.stream = stream;
        this.texts = texts;
    }

    /** Takes the table map that precedes a statement's rows. One that differs from the shape reveals unlogged DDL. */
    void map(TableMapEventData map, UnaryOperator<TableName> resolve) {
        TableName table = resolve.apply(new TableName(map.getDatabase(), map.getTable()));
        if (!stream.publishes(table)) {
            byId.remove(map.getTableId());
            return;
        }
        byId.put(map.getTableId(), new MappedTable(table, map));
        Shape shape = stream.shapeOf(table);
        if (shape != null && !images(table, shape).fit(map, texts)) {
            Effect effect = Effect.onTable(
                    Effect.Kind.UNKNOWN,
                    "rows arrived with other columns than the log's DDL gave, as after sql_log_bin=0");
            stream.change(table, new Change(shape, null, List.of(effect)), "(rows of another shape)");
        }
    }

    /** A table id holds only within its transaction, and the server gives a table a new one whenever it reopens it. */
    void endTransaction() {
        byId.clear();
    }

    /** Ignores any event that has no rows. */
    void publish(Event event) {
        EventType type = event.getHeader().getEventType();
        boolean partialJson = type == EventType.PARTIAL_UPDATE_ROWS_EVENT;
        if (!EventType.isRowMutation(type) && !partialJson) {
            return;
        }
        Operation operation = EventType.isWrite(type)
                ? Operation.INSERT
                : EventType.isDelete(type) ? Operation.DELETE : Operation.UPDATE;
        byte[] bytes = UndecodedEvents.bytes(event);
        try (ByteArrayInputStream in = new EventBytes(bytes)) {
            MappedTable mapped = byId.get(in.readLong(6));
            if (mapped == null) {
                return;
            }
            TableName table = mapped.table;
            Shape shape = stream.shapeOf(table);
            if (shape == null) {
                stream.opaque(table, operation, bytes);
            } else if (partialJson || !hasWholeRows(type, operation, in)) {
                stream.opaque(table, operation, bytes);
                stream.incomplete(
                        table, "a session logged partial rows (binlog_row_image or binlog_row_value_options)");
            } else {
                publishRows(mapped, images(table, shape), operation, in, bytes);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void publishRows(
            MappedTable mapped, RowImages images, Operation operation, ByteArrayInputStream in, byte[] bytes)
            throws IOException {
        while (in.available() > 0) {
            @Nullable Object[] before;
            @Nullable Object[] after;
            try {
                before = operation == Operation.INSERT ? null : images.read(mapped.map, in);
                after = operation == Operation.DELETE ? null : images.read(mapped.map, in);
            } catch (IOException | IndexOutOfBoundsException | IllegalArgumentException | BufferUnderflowException e) {
                // One table's strange value must not stop the others. The exception's text may quote a masked value.
                LOG.warn(
                        "a row of {} could not be decoded: {} at {}",
                        mapped.table,
                        e.getClass().getName(),
                        Arrays.toString(e.getStackTrace()));
                stream.opaque(mapped.table, operation, bytes);
                stream.incomplete(
                        mapped.table,
                        "a row in the log could not be decoded (" + e.getClass().getSimpleName() + ")");
                return;
            }
            if (before != null || after != null) {
                stream.row(mapped.table, before, after);
            }
        }
    }

    /** Reads the rest of the event's header, and returns whether its row images have every column. */
    static boolean hasWholeRows(EventType type, Operation operation, ByteArrayInputStream in) throws IOException {
        in.fastSkip(2);
        if (type == EventType.EXT_WRITE_ROWS
                || type == EventType.EXT_UPDATE_ROWS
                || type == EventType.EXT_DELETE_ROWS) {
            in.fastSkip(in.readInteger(2) - 2);
        }
        int columns = in.readPackedInteger();
        return in.readBitSet(columns, true).cardinality() == columns
                && (operation != Operation.UPDATE
                        || in.readBitSet(columns, true).cardinality() == columns);
    }

    private RowImages images(TableName table, Shape shape) {
        RowImages images = readers.get(table);
        if (images == null || !images.shape().equals(shape)) {
            images = new RowImages(shape, texts);
            readers.keySet().removeIf(other -> !stream.publishes(other));
            readers.put(table, images);
        }
        return images;
    }
}
