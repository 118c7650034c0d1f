package dev.accrete.merge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.event.RowEvent.Operation;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.text.YamlReader;
import dev.accrete.core.transform.CompiledTransform;
import dev.accrete.core.transform.SourceRow;
import dev.accrete.core.transform.Transform;
import dev.accrete.lake.CdcTable;
import dev.accrete.lake.Lake;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;

/** A PostgreSQL table with a column of each lake type, which makes random changes and appends them to a CDC table. */
final class Log {
    /** Values by type, as events carry them. The last of a numeric, a date and an array's elements fit no lake type. */
    private static final Map<String, List<Object>> VALUES = new TreeMap<>(Map.ofEntries(
            Map.entry("boolean", List.of(0L, 1L)),
            Map.entry("integer", List.of(0L, -1L, 128L, (long) Integer.MIN_VALUE, (long) Integer.MAX_VALUE)),
            Map.entry("bigint", List.of(0L, Long.MIN_VALUE, Long.MAX_VALUE)),
            Map.entry("real", List.of(-0.0, 1.5, "NaN", "Infinity")),
            Map.entry("double precision", List.of(0.1, -0.0, "NaN", "-Infinity")),
            Map.entry("numeric(9,2)", List.of("0.00", "-1.28", "9999999.99", "NaN")),
            Map.entry("numeric(38,4)", List.of("1.0000", "-9999999999999999999999999999999999.9999")),
            Map.entry("text", List.of("", "a", "a ", "\uFFFD", "😀", "longer than the bounds in a manifest")),
            Map.entry("bytea", List.of("", "AA==", "/w==", "AAE=")),
            Map.entry("date", List.of("1970-01-01", "1582-10-10", "4713-01-01 BC", "infinity")),
            Map.entry(
                    "timestamp(6) without time zone",
                    List.of("1969-12-31 23:59:59.999999", "0001-01-01 00:00:00", "200000-01-01 00:00:00.000001")),
            Map.entry("timestamp(6) with time zone", List.of("2027-01-14 09:30:12.345678", "0044-03-15 12:00:00 BC")),
            Map.entry("date[]", List.of("{}", "{2027-01-14,NULL}", "{infinity}"))));

    private static final List<String> LARGE = List.of("body", "notes");

    final Map<List<Object>, Map<String, Object>> rows = new LinkedHashMap<>();
    ProjectTable code;
    CompiledTransform compiled;
    Position end = Position.of(1, 1);
    boolean onePartition;
    /** The source's clock, in epoch milliseconds. */
    long time;

    /** How much later each event is than the one before, as where several transactions count as one. */
    long tick;

    private final Random random;
    private final Lake lake;
    private final List<String> keyTypes;
    private final List<String> key = new ArrayList<>();
    private final List<RowEvent> unwritten = new ArrayList<>();

    /** The key has these types, and then an integer. */
    Log(Lake lake, String name, long seed, List<String> keyTypes, String sink) throws IOException {
        this.lake = lake;
        this.keyTypes = keyTypes;
        random = new Random(seed);
        List<Column> columns = new ArrayList<>();
        VALUES.keySet().forEach(type -> columns.add(new Column("a " + type, type, true)));
        LARGE.forEach(large -> columns.add(new Column(large, "text", true)));
        Stream.concat(keyTypes.stream(), Stream.of("integer")).forEach(type -> {
            key.add("key." + key.size());
            // In another order than the key's.
            columns.add(0, new Column(key.get(key.size() - 1), type, false));
        });
        TableId id = new TableId("main", new TableName("shop", name));
        use(new ProjectTable(
                new TableConfig(
                        id, name, Dialect.POSTGRES, YamlReader.read("sink.yaml", sink, Sink.class), Sensitive.NONE),
                Contract.first(Dialect.POSTGRES, id.name(), Shape.of(columns, key)),
                Settings.Topics.DEFAULT));
        CdcTable.create(lake, code.cdc());
    }

    void use(ProjectTable next) throws IOException {
        code = next;
        Path folder = Files.createTempDirectory(Path.of("target"), "transform");
        Path source = Files.writeString(
                folder.resolve("TableTransform.java"), code.files().transform());
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-encoding", "UTF-8", source.toString()))
                .isZero();
        String inPackage = code.files().transform().replaceFirst("(?s).*?\npackage ([\\w.]+);.*", "$1");
        compiled = CompiledTransform.of(
                inPackage + ".TableTransform", Files.readAllBytes(folder.resolve("TableTransform.class")));
    }

    CdcTable cdc() {
        return new CdcTable(lake.load(code.cdc().name()));
    }

    /** Makes this many changes in one transaction. With {@code toast}, some updates leave out large values. */
    void change(int count, boolean toast) throws IOException {
        for (int i = 0; i < count; i++) {
            List<Object> chosen = anyKey();
            Map<String, Object> old = rows.remove(chosen);
            List<String> kept = toast && old != null
                    ? LARGE.stream().filter(column -> random.nextBoolean()).toList()
                    : List.of();
            List<Object> moved = anyKey();
            int kind = random.nextInt(4);
            if (old == null || kind > 1) {
                put(old == null ? Operation.INSERT : Operation.UPDATE, chosen, old, kept);
            } else {
                log(Operation.DELETE, keyColumns(chosen), List.of());
                if (kind == 1 && !rows.containsKey(moved)) {
                    put(Operation.INSERT, moved, old, kept);
                }
            }
        }
        commit();
    }

    /** Inserts rows under the first free keys from zero, and returns the last of those. The key must be the integer alone. */
    List<Object> insert(int count) throws IOException {
        List<Object> last = List.of();
        for (long id = 0, wanted = rows.size() + (long) count; rows.size() < wanted; id++) {
            last = List.of(id);
            if (!rows.containsKey(last)) {
                put(Operation.INSERT, last, null, List.of());
            }
        }
        commit();
        return last;
    }

    /** Updates this row and the first, with their large values left out. */
    void keepLargeValues(List<Object> key) throws IOException {
        Stream.of(key, rows.keySet().iterator().next())
                .forEach(kept -> put(Operation.UPDATE, kept, rows.get(kept), LARGE));
        commit();
    }

    private List<Object> anyKey() {
        // The first two values of each type fit the lake. Few keys, so that most changes meet a row.
        Stream<Object> parts = keyTypes.stream()
                .map(type -> type.equals("text") || type.equals("bytea")
                        ? any(VALUES.get(type))
                        : VALUES.get(type).get(random.nextInt(2)));
        return Stream.concat(parts, Stream.of((long) random.nextInt(keyTypes.isEmpty() ? 300 : 2) - 1))
                .toList();
    }

    private Object any(List<Object> values) {
        return values.get(random.nextInt(values.size()));
    }

    private Map<String, Object> keyColumns(List<Object> values) {
        Map<String, Object> row = new HashMap<>();
        IntStream.range(0, key.size()).forEach(i -> row.put(key.get(i), values.get(i)));
        return row;
    }

    private void put(Operation operation, List<Object> under, Map<String, Object> old, List<String> kept) {
        Map<String, Object> row = keyColumns(under);
        VALUES.forEach((type, values) -> row.put("a " + type, random.nextInt(5) == 0 ? null : any(values)));
        LARGE.forEach(column -> row.put(column, kept.contains(column) ? old.get(column) : "value " + random.nextInt()));
        rows.put(under, row);
        Map<String, Object> logged = new HashMap<>(row);
        kept.forEach(logged::remove);
        log(operation, logged, kept);
    }

    void log(Operation operation, Map<String, Object> row, List<String> unchanged) {
        unwritten.add(new RowEvent(
                operation, end.atRow(unwritten.size() + 1), Position.START, time, "", row, Map.of(), unchanged));
        time += tick;
    }

    /** Writes the events out of order, as a topic with several partitions would give them, unless it has one. */
    void commit() throws IOException {
        CdcTable cdc = cdc();
        Table table = cdc.iceberg();
        if (!onePartition) {
            Collections.shuffle(unwritten, random);
        }
        DataWriter<GenericRecord> writer = Parquet.writeData(
                        table.io().newOutputFile(table.locationProvider().newDataLocation(end + ".parquet")))
                .forTable(table)
                .createWriterFunc((schema, stored) -> GenericParquetWriter.create(schema, stored))
                .build();
        try (writer) {
            Transform transform = compiled.load();
            unwritten.forEach(event -> writer.write(stored(table, transform, event)));
        }
        end = Position.of(1, end.offset() + 1);
        cdc.append(
                List.of(writer.toDataFile()),
                Map.of(),
                Map.of(0, new CdcTable.Received("", 0, end, Position.START, end, 0, 0)));
        unwritten.clear();
    }

    private GenericRecord stored(Table table, Transform transform, RowEvent event) {
        GenericRecord row = GenericRecord.create(table.schema());
        SourceRow source = SourceRow.lenient(event.row());
        Object[] values = transform.convert(source);
        if (source.lost() > 0 || !event.unchanged().isEmpty() || random.nextInt(10) == 0) {
            row.setField(TableDefinition.RAW, new String(event.asJson(), UTF_8));
        } else {
            IntStream.range(0, values.length).forEach(i -> row.set(i, generic(values[i])));
        }
        row.setField(TableDefinition.OPERATION, event.operation().toString());
        row.setField(TableDefinition.POSITION, event.position().toString());
        row.setField(TableDefinition.TIME, generic(Instant.ofEpochMilli(event.time())));
        return row;
    }

    private static Object generic(Object value) {
        if (value instanceof Object[] elements) {
            return Arrays.asList(elements);
        }
        if (value instanceof byte[] bytes) {
            return ByteBuffer.wrap(bytes);
        }
        return value instanceof Instant instant ? instant.atOffset(ZoneOffset.UTC) : value;
    }
}
