package dev.accrete.capture.mysql;

import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import dev.accrete.core.mysql.MySqlType;
import dev.accrete.core.mysql.MySqlTypes;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Shape;
import dev.accrete.source.mysql.MySqlValues;
import dev.accrete.source.mysql.binlog.Deflated;
import dev.accrete.source.mysql.binlog.TextDecoders;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decodes the row images of one shape to exactly the values that a SELECT gives. */
final class RowImages extends AbstractRowsEventDataDeserializer<EventData> {
    private static final long ANY_ID = 0;
    /** The end of a current version: the last TIMESTAMP before MariaDB 11.5 and since, or the last transaction id. */
    private static final Set<Serializable> NEVER =
            Set.of("2038-01-19 03:14:07.999999", "2106-02-07 06:28:15.999999", -1L);

    private final Map<Long, TableMapEventData> current;
    private final Shape shape;
    private final Shape logged;
    /** The place of each of the shape's columns in a logged row. */
    private final int[] copied;

    private final List<MySqlType> types;
    private final List<Function<Serializable, Object>> converters;
    private final int declaredRowEnd;
    private final BitSet everyColumn = new BitSet();
    /** The place of the column that says when a version ended, or -1 if the table keeps no versions. */
    private int rowEnd = -1;

    RowImages(Shape shape, TextDecoders texts) {
        this(new HashMap<>(), shape, texts);
    }

    private RowImages(Map<Long, TableMapEventData> current, Shape shape, TextDecoders texts) {
        super(current);
        this.current = current;
        this.shape = shape;
        logged = shape.logged();
        copied = IntStream.range(0, logged.columns().size())
                .filter(place -> !shape.skipped().containsKey(place))
                .toArray();
        types = logged.columns().stream()
                .map(column -> MySqlTypes.parse(column.type()))
                .toList();
        converters = types.stream().map(type -> converter(type, texts)).toList();
        declaredRowEnd =
                logged.columns().stream().map(Column::expression).toList().indexOf("ROW END");
    }

    Shape shape() {
        return shape;
    }

    /** Whether the log's own description of the table agrees with the shape. */
    boolean fit(TableMapEventData map, TextDecoders texts) {
        return TableMaps.describes(map, logged, types) && TableMaps.hasCharacterSets(map, types, texts);
    }

    /** Null for a past version of a row in one of MariaDB's versioned tables, which a query does not show. */
    @SuppressWarnings("ReferenceEquality") // All rows of a statement have the same map.
    @Nullable
    Object @Nullable [] read(TableMapEventData map, ByteArrayInputStream in) throws IOException {
        if (current.put(ANY_ID, map) != map) {
            everyColumn.clear();
            everyColumn.set(0, map.getColumnTypes().length);
            rowEnd = TableMaps.hidden(map, types.size()).contains("row_end") ? types.size() + 1 : declaredRowEnd;
        }
        Serializable[] cells = deserializeRow(ANY_ID, everyColumn, in);
        if (rowEnd >= 0 && !NEVER.contains(cells[rowEnd])) {
            return null;
        }
        @Nullable Object[] values = new Object[copied.length];
        for (int i = 0; i < values.length; i++) {
            Serializable cell = cells[copied[i]];
            if (cell instanceof byte[] stored && TableMaps.isCompressed(map, copied[i])) {
                cell = Deflated.value(stored);
            }
            values[i] = cell == null ? null : converters.get(copied[i]).apply(cell);
        }
        return values;
    }

    /** The library's own reading of these types goes through java.util.Date and the platform's character set. */
    @Override
    protected Serializable deserializeCell(ColumnType type, int meta, int length, ByteArrayInputStream in)
            throws IOException {
        return switch (type) {
            case DATE -> PackedTimes.date(in.readInteger(3));
            case TIME_V2 -> PackedTimes.time(in.read(3 + (meta + 1) / 2));
            case DATETIME_V2 -> PackedTimes.dateTime(in.read(5 + (meta + 1) / 2));
            case TIMESTAMP_V2 -> PackedTimes.timestamp(in.read(4 + (meta + 1) / 2));
            case YEAR -> in.readInteger(1);
            case BIT -> in.read((meta >> 8) + ((meta & 0xFF) > 0 ? 1 : 0));
            case STRING -> in.read(in.readInteger(length < 256 ? 1 : 2));
            case VARCHAR -> in.read(in.readInteger(meta < 256 ? 1 : 2));
            default -> super.deserializeCell(type, meta, length, in);
        };
    }

    @Override
    public EventData deserialize(ByteArrayInputStream in) {
        throw new UnsupportedOperationException("images are read one at a time");
    }

    private static Function<Serializable, Object> converter(MySqlType type, TextDecoders texts) {
        if (type instanceof MySqlType.Int whole) {
            long mask = whole.bytes() == 8 ? -1 : (1L << (8 * whole.bytes())) - 1;
            return whole.unsigned()
                    ? cell -> MySqlValues.unsignedLong(((Number) cell).longValue() & mask)
                    : cell -> ((Number) cell).longValue();
        }
        if (type instanceof MySqlType.Year) {
            return cell -> (Integer) cell == 0 ? 0L : 1900L + (Integer) cell;
        }
        if (type instanceof MySqlType.Decimal decimal) {
            return cell -> ((BigDecimal) cell)
                    .setScale(decimal.scale(), RoundingMode.UNNECESSARY)
                    .toPlainString();
        }
        if (type instanceof MySqlType.Floating) {
            return cell -> ((Number) cell).doubleValue();
        }
        if (type instanceof MySqlType.Bit bit) {
            return cell -> MySqlValues.bits(bit, (byte[]) cell);
        }
        if (type instanceof MySqlType.Labels labels) {
            return cell -> MySqlValues.label(labels, ((Number) cell).longValue());
        }
        if (type instanceof MySqlType.Textual text) {
            Function<byte[], String> decoder = texts.of(text.characterSet());
            return cell -> decoder.apply((byte[]) cell);
        }
        if (type instanceof MySqlType.Binary binary && binary.fixed()) {
            // The log leaves out the padding.
            return cell -> MySqlValues.bytes(Arrays.copyOf((byte[]) cell, binary.length()));
        }
        if (type instanceof MySqlType.Identifier identifier) {
            return cell -> Identifiers.text(identifier, (byte[]) cell);
        }
        if (type instanceof MySqlType.Document) {
            return cell -> BinaryJson.text((byte[]) cell);
        }
        return cell -> cell instanceof byte[] bytes ? MySqlValues.bytes(bytes) : cell.toString();
    }
}
