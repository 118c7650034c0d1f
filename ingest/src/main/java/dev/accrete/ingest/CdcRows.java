package dev.accrete.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.event.WireValues;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.transform.SourceRow;
import dev.accrete.core.transform.Transform;
import dev.accrete.engine.IngestRequests.Route;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Runs a table's generated transform. An event that it was not made for, or cannot hold, is also kept whole. */
final class CdcRows {
    private final @Nullable Transform transform;
    private final List<Types.NestedField> fields;
    private final int[] targets;
    private final int operation;
    private final int position;
    private final int time;
    private final int old;
    private final int raw;

    CdcRows(Schema schema, Route route) {
        transform = route.transform() == null ? null : route.transform().load();
        fields = schema.columns();
        List<String> names = fields.stream().map(Types.NestedField::name).toList();
        targets = transform == null
                ? new int[0]
                : route.columns().stream()
                        .mapToInt(name -> indexOf(names, name))
                        .toArray();
        operation = indexOf(names, TableDefinition.OPERATION);
        position = indexOf(names, TableDefinition.POSITION);
        time = indexOf(names, TableDefinition.TIME);
        old = indexOf(names, TableDefinition.OLD);
        raw = indexOf(names, TableDefinition.RAW);
    }

    private static int indexOf(List<String> columns, String name) {
        if (!columns.contains(name)) {
            throw AccreteException.broken("the CDC table has lost its column " + name, "");
        }
        return columns.indexOf(name);
    }

    RowData convert(RowEvent event) {
        GenericRowData row = new GenericRowData(fields.size());
        boolean complete = false;
        if (transform != null) {
            // Every event has to arrive. One with a value that cannot be read is kept whole, and fails its merge.
            SourceRow source = SourceRow.lenient(event.row());
            @Nullable Object[] values = transform.convert(source);
            for (int i = 0; i < values.length; i++) {
                row.setField(
                        targets[i], internal(values[i], fields.get(targets[i]).type()));
            }
            complete = source.lost() == 0
                    && event.unchanged().isEmpty()
                    && event.schema().equals(transform.schema());
        }
        row.setField(operation, utf8(event.operation().toString()));
        row.setField(position, utf8(event.position().toString()));
        row.setField(time, TimestampData.fromEpochMillis(event.time()));
        row.setField(old, event.old().isEmpty() ? null : utf8(WireValues.encode(event.old())));
        row.setField(raw, complete ? null : StringData.fromBytes(event.asJson()));
        return row;
    }

    boolean isRaw(RowData row) {
        return !row.isNullAt(raw);
    }

    /** The JDK's encoder is several times as fast as the one that Flink would use. */
    private static StringData utf8(String text) {
        return StringData.fromBytes(text.getBytes(UTF_8));
    }

    private static @Nullable Object internal(@Nullable Object value, org.apache.iceberg.types.Type type) {
        if (value instanceof Object[] elements) {
            return new GenericArrayData(Arrays.stream(elements)
                    .map(element -> internal(element, type.asListType().elementType()))
                    .toArray());
        }
        if (value instanceof String text) {
            return utf8(text);
        }
        if (value instanceof BigDecimal number && type instanceof Types.DecimalType decimal) {
            return DecimalData.fromBigDecimal(number, decimal.precision(), decimal.scale());
        }
        if (value instanceof LocalDate date) {
            return (int) date.toEpochDay();
        }
        if (value instanceof LocalDateTime timestamp) {
            return TimestampData.fromLocalDateTime(timestamp);
        }
        return value instanceof Instant instant ? TimestampData.fromInstant(instant) : value;
    }
}
