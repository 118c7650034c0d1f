package dev.accrete.lake;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.state.AuditEntry;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.StoredFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.Types;

/** Every schema event and decision. Its files are Avro, which the controller writes and reads without an engine. */
@SuppressWarnings("AvoidCommonTypeNames") // Iceberg's Record.
public final class AuditTable {
    public static final TableName NAME = new TableName(Lake.OWN_NAMESPACE, "audit");

    private static final int MOST_SNAPSHOTS = 100;
    private static final String TABLE = "table";
    private static final String BOOKMARK = "accrete.audited.";
    private static final ObjectMapper COLUMNS =
            Json.MAPPER.copy().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

    private final Table table;

    private AuditTable(Table table) {
        Schemas.requireKnownVersion(StoredFormat.AUDIT_TRAIL, table);
        this.table = table;
    }

    public static Optional<AuditTable> find(Lake lake) {
        return lake.find(NAME).map(AuditTable::new);
    }

    public static AuditTable ensure(Lake lake) {
        return find(lake)
                .orElseGet(() -> new AuditTable(lake.newTable(NAME, schema())
                        .withPartitionSpec(PartitionSpec.builderFor(schema())
                                .identity(TABLE)
                                .build())
                        .withProperty(Schemas.VERSION, String.valueOf(StoredFormat.AUDIT_TRAIL.version()))
                        .withProperty("write.metadata.delete-after-commit.enabled", "true")
                        .create()));
    }

    private static Schema schema() {
        List<Types.NestedField> fields = new ArrayList<>();
        for (var component : AuditEntry.class.getRecordComponents()) {
            String name = component.getName().replaceAll("([A-Z])", "_$1").toLowerCase(Locale.ROOT);
            fields.add(Types.NestedField.optional(
                    fields.size() + 1, name, isTime(name) ? Types.TimestampType.withZone() : Types.StringType.get()));
        }
        return new Schema(fields);
    }

    private static boolean isTime(String column) {
        return column.endsWith("_at");
    }

    /** How far a table's history has been recorded, in the form that was given to {@link #append}. */
    public <T> Optional<T> bookmark(TableId source, Class<T> type) {
        return Schemas.property(table, BOOKMARK + source.folder(), type);
    }

    /** Adds rows and moves the bookmark in one commit, so that none is lost or doubled. */
    public void append(TableId source, List<AuditEntry> entries, Object bookmark) {
        try {
            DataWriter<Record> writer = Avro.writeData(table.io()
                            .newOutputFile(table.locationProvider().newDataLocation(UUID.randomUUID() + ".avro")))
                    .forTable(table)
                    .withPartition(
                            GenericRecord.create(table.spec().partitionType()).copy(TABLE, source.toString()))
                    .createWriterFunc(org.apache.iceberg.data.avro.DataWriter::create)
                    .build();
            try (writer) {
                entries.forEach(entry -> writer.write(record(entry)));
            }
            Transaction change = table.newTransaction();
            change.newAppend().appendFile(writer.toDataFile()).commit();
            change.updateProperties()
                    .set(BOOKMARK + source.folder(), Json.write(bookmark))
                    .commit();
            change.commitTransaction();
            // Each commit writes the list of them all, and a change to every table brings thousands.
            if (StreamSupport.stream(table.snapshots().spliterator(), false).count() > MOST_SNAPSHOTS) {
                table.expireSnapshots()
                        .expireOlderThan(System.currentTimeMillis())
                        .retainLast(MOST_SNAPSHOTS / 2)
                        .commit();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether {@link #of} needs no reader but Avro's. A compaction by others usually leaves Parquet. */
    public boolean isAvro(TableId source) {
        return files(source).stream().allMatch(file -> file.format() == FileFormat.AVRO);
    }

    /** Oldest first. */
    public List<AuditEntry> of(TableId source) {
        List<AuditEntry> entries = new ArrayList<>();
        for (DataFile file : files(source)) {
            try (CloseableIterable<StructLike> rows = InternalData.read(
                            file.format(), table.io().newInputFile(file))
                    .project(table.schema())
                    .build()) {
                rows.forEach(row -> entries.add(entry(row)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        entries.sort(Comparator.comparing(entry -> Instant.parse(entry.recordedAt())));
        return entries;
    }

    private List<DataFile> files(TableId source) {
        try (CloseableIterable<FileScanTask> files = table.newScan()
                .filter(Expressions.equal(TABLE, source.toString()))
                .planFiles()) {
            return StreamSupport.stream(files.spliterator(), false)
                    .map(FileScanTask::file)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Record record(AuditEntry entry) {
        Record record = GenericRecord.create(table.schema());
        COLUMNS.valueToTree(entry)
                .properties()
                .forEach(field -> record.setField(
                        field.getKey(),
                        isTime(field.getKey())
                                ? OffsetDateTime.parse(field.getValue().asText())
                                : field.getValue().asText()));
        return record;
    }

    private AuditEntry entry(StructLike row) {
        ObjectNode fields = COLUMNS.createObjectNode();
        List<Types.NestedField> columns = table.schema().columns();
        for (int i = 0; i < columns.size(); i++) {
            Object value = row.get(i, Object.class);
            fields.put(
                    columns.get(i).name(),
                    value instanceof Long micros
                            ? Instant.EPOCH.plus(micros, ChronoUnit.MICROS).toString()
                            : Objects.toString(value, null));
        }
        return COLUMNS.convertValue(fields, AuditEntry.class);
    }
}
