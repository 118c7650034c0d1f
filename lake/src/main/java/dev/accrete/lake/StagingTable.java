package dev.accrete.lake;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.Names;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;

/**
 * The rows of a read in progress. They are kept as the log carries them, so that the schema can change during a long
 * read and the table's generated code converts them in the end.
 */
public final class StagingTable {
    public static final String ROW = "row";
    private static final String PURPOSE = "accrete.purpose";
    private static final String PROGRESS = "accrete.read";

    private final Table table;

    /** What a read is for, with a position and a schema event that the source had passed before it began. */
    public record Purpose(String name, Position from, long event) {}

    public StagingTable(Table table) {
        this.table = table;
    }

    public static TableName nameFor(TableId table, String kind) {
        return new TableName(Lake.OWN_NAMESPACE, kind + "_" + Names.digest(table.folder(), 16));
    }

    public static StagingTable create(Lake lake, TableName name, Purpose purpose) {
        return new StagingTable(
                lake.newTable(name, new Schema(Types.NestedField.optional(1, ROW, Types.StringType.get())))
                        .withProperty(PURPOSE, Json.write(purpose))
                        .withProperty("write.metadata.metrics.default", "counts")
                        .withProperty("write.parquet.compression-level", "1")
                        .withProperty(TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX + ROW, "false")
                        .withProperty("write.parquet.row-group-size-bytes", String.valueOf(16 << 20))
                        .withProperty("write.metadata.delete-after-commit.enabled", "true")
                        .create());
    }

    public Purpose purpose() {
        return Schemas.property(table, PURPOSE, Purpose.class).orElseThrow();
    }

    public ReadProgress progress() {
        Snapshot snapshot = table.currentSnapshot();
        if (snapshot == null) {
            return ReadProgress.NONE;
        }
        ReadProgress noted = Json.read(requireNonNull(snapshot.summary().get(PROGRESS)), ReadProgress.class);
        long rows = Long.parseLong(snapshot.summary().getOrDefault("total-records", "0"));
        return new ReadProgress(noted.after(), noted.ordering(), rows, noted.estimatedRows(), noted.done());
    }

    /** What a snapshot's summary says to note the progress. */
    public static Map<String, String> summary(ReadProgress progress) {
        return Map.of(PROGRESS, Json.write(progress));
    }
}
