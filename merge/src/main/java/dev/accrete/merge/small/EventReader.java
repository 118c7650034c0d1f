package dev.accrete.merge.small;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.transform.SourceRow;
import dev.accrete.core.transform.Transform;
import dev.accrete.engine.MergeRequests.Changes;
import dev.accrete.lake.CdcTable;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads a range of a CDC table into memory. Raw events go through the table's generated transform. */
final class EventReader {
    /** About what an object takes on the heap, with the reference to it. */
    private static final int OBJECT_BYTES = 32;

    private static final List<String> OWN_COLUMNS =
            List.of(TableDefinition.POSITION, TableDefinition.OPERATION, TableDefinition.RAW);

    private final Table cdc;
    private final Changes changes;
    private final List<LakeColumn> columns;
    private final GenericRecord blank;
    private final Supplier<Transform> transform;
    /** Accrete's own columns, then those that the CDC table has values for. */
    private final Schema projection;
    /** For each of the latter, its index in the base table. */
    private final List<Integer> targets = new ArrayList<>();

    private long lost;
    private long bytes;

    EventReader(CdcTable cdc, Changes changes, Schema base) {
        this.cdc = cdc.iceberg();
        this.changes = changes;
        columns = changes.definition().columns();
        blank = GenericRecord.create(base);
        transform = Suppliers.memoize(changes.transform()::load);
        Schema stored = this.cdc.schema();
        List<Types.NestedField> fields =
                new ArrayList<>(OWN_COLUMNS.stream().map(stored::findField).toList());
        Map<String, Integer> ids = cdc.fieldsFor(changes.definition());
        for (int i = 0; i < columns.size(); i++) {
            Integer id = ids.get(columns.get(i).name());
            // A column that the CDC table does not have yet is in the raw events alone.
            if (id != null) {
                Types.NestedField field = stored.findField(id);
                // Iceberg's reader promotes a value to the type that is asked for.
                fields.add(
                        field.type().isListType()
                                ? field
                                : Types.NestedField.optional(
                                        id, field.name(), base.columns().get(i).type()));
                targets.add(i);
            }
        }
        projection = new Schema(fields);
    }

    /** The events in the order of the log. */
    List<Event> read(Limits limits, Runnable progress) {
        List<FileScanTask> files = ParquetFiles.of(new CdcTable(cdc).scan(changes.after(), changes.through()));
        LeftToSpark.unless(files.stream().allMatch(task -> task.deletes().isEmpty()), "the CDC table has delete files");
        LeftToSpark.unless(
                files.stream().mapToLong(task -> task.file().recordCount()).sum() <= limits.events(),
                "there are many events");
        List<Event> events = new ArrayList<>();
        for (FileScanTask task : files) {
            progress.run();
            ParquetFiles.read(cdc, task.file(), projection, rows -> addTo(events, rows, limits));
        }
        events.sort(Comparator.comparing(Event::position));
        return events;
    }

    /** How many values became null because their column cannot hold them. */
    long lost() {
        return lost;
    }

    private List<Event> addTo(List<Event> events, Iterable<StructLike> rows, Limits limits) {
        for (StructLike stored : rows) {
            Position position = Position.parse(stored.get(0, String.class));
            if (position.isAfter(changes.after()) && !position.isAfter(changes.through())) {
                String raw = stored.get(2, String.class);
                events.add(raw == null ? typed(position, stored) : converted(RowEvent.decode(raw.getBytes(UTF_8))));
                LeftToSpark.unless(bytes <= limits.eventBytes(), "the events are too large to keep in memory");
            }
        }
        return events;
    }

    private Event typed(Position position, StructLike stored) {
        StructLike row = blank.copy();
        for (int i = 0; i < targets.size(); i++) {
            set(row, targets.get(i), stored.get(OWN_COLUMNS.size() + i, Object.class));
        }
        return new Event(position, RowEvent.Operation.parse(stored.get(1, String.class)), row, List.of());
    }

    private Event converted(RowEvent event) {
        SourceRow source = new SourceRow(event.row());
        @Nullable Object[] values = transform.get().convert(source);
        lost += source.lost();
        StructLike row = blank.copy();
        List<Integer> unchanged = new ArrayList<>();
        for (int i = 0; i < values.length; i++) {
            set(row, i, internal(values[i]));
            if (event.unchanged().contains(columns.get(i).source())) {
                unchanged.add(i);
            }
        }
        return new Event(event.position(), event.operation(), row, unchanged);
    }

    private void set(StructLike row, int column, @Nullable Object value) {
        row.set(column, value);
        bytes += heapBytes(value);
    }

    static long heapBytes(@Nullable Object value) {
        if (value instanceof List<?> elements) {
            return OBJECT_BYTES
                    + elements.stream().mapToLong(EventReader::heapBytes).sum();
        }
        if (value instanceof ByteBuffer binary) {
            return 2L * OBJECT_BYTES + binary.remaining();
        }
        return value instanceof String text ? 2L * (OBJECT_BYTES + text.length()) : OBJECT_BYTES;
    }

    /** From what a transform gives to what {@link ParquetFiles} would read. */
    private static @Nullable Object internal(@Nullable Object value) {
        if (value instanceof Object[] elements) {
            return Arrays.stream(elements).map(EventReader::internal).toList();
        }
        if (value instanceof byte[] binary) {
            return ByteBuffer.wrap(binary);
        }
        if (value instanceof LocalDate date) {
            return Math.toIntExact(date.toEpochDay());
        }
        if (value instanceof LocalDateTime time) {
            return internal(time.toInstant(ZoneOffset.UTC));
        }
        return value instanceof Instant time
                ? (Object) Math.addExact(Math.multiplyExact(time.getEpochSecond(), 1_000_000), time.getNano() / 1_000)
                : value;
    }
}
