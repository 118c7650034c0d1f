package dev.accrete.lake;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.state.ReadPurpose;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.Names;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a read in progress. They keep the values that the log would carry, so that the schema can change during a long
 * read and the table's generated code converts them in the end.
 */
public final class StagingTable {
    public static final String ROW = "row";
    private static final String CURRENT_VERSION = "2";
    private static final String PURPOSE = "accrete.purpose";
    private static final String PROGRESS = "accrete.read";
    private static final String COLUMNS = "accrete.columns";
    private static final String FOLLOWS = "accrete.follows";

    private final Table table;

    public StagingTable(Table table) {
        this.table = table;
    }

    public static TableName nameFor(TableId table, String kind) {
        return new TableName(Lake.OWN_NAMESPACE, kind + "_" + Names.digest(table.folder(), 16));
    }

    public static void create(Lake lake, TableName name, ReadPurpose purpose) {
        lake.newTable(name, new Schema(Types.NestedField.optional(1, ROW, Types.BinaryType.get())))
                .withProperty(Schemas.VERSION, CURRENT_VERSION)
                .withProperty(PURPOSE, Json.write(purpose))
                .withProperty("write.metadata.metrics.default", "counts")
                .withProperty("write.parquet.compression-level", "1")
                .withProperty(TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX + ROW, "false")
                .withProperty("write.parquet.row-group-size-bytes", String.valueOf(16 << 20))
                .withProperty("write.metadata.delete-after-commit.enabled", "true")
                .create();
    }

    public Table iceberg() {
        return table;
    }

    /** Empty if another release began the read in its own format, or others have expired its rounds. It is then read again. */
    public Optional<ReadPurpose> purpose() {
        return Schemas.property(table, PURPOSE, ReadPurpose.class)
                .filter(purpose -> CURRENT_VERSION.equals(table.properties().get(Schemas.VERSION)))
                .filter(purpose -> table.currentSnapshot() == null || lastRound() != null);
    }

    private @Nullable Snapshot lastRound() {
        return lastRound(Lineage.of(table));
    }

    /** A catalog may compact the table unasked, and its snapshots say nothing of the read. */
    private static @Nullable Snapshot lastRound(Lineage lineage) {
        return lineage.snapshots()
                .dropWhile(snapshot -> DataOperations.REPLACE.equals(snapshot.operation()))
                .findFirst()
                .filter(snapshot -> snapshot.summary().containsKey(PROGRESS))
                .orElse(null);
    }

    /** Each list of columns that the source table has had during the read. Each row has the index of its list. */
    public List<List<String>> columnLists() {
        Snapshot snapshot = lastRound();
        return snapshot == null
                ? List.of()
                : Arrays.stream(Json.read(requireNonNull(snapshot.summary().get(COLUMNS)), String[][].class))
                        .map(List::of)
                        .toList();
    }

    /** It changes with each round of the read. Zero before the first. */
    public long snapshotId() {
        Snapshot round = lastRound();
        return round == null ? 0 : round.snapshotId();
    }

    public ReadProgress progress() {
        Snapshot snapshot = lastRound();
        if (snapshot == null) {
            return ReadProgress.NONE;
        }
        ReadProgress noted = Json.read(requireNonNull(snapshot.summary().get(PROGRESS)), ReadProgress.class);
        long rows = Long.parseLong(snapshot.summary().getOrDefault("total-records", "0"));
        return new ReadProgress(
                noted.after(), noted.ordering(), rows, noted.estimatedRows(), noted.done(), noted.pin());
    }

    /** The entries to put in the summary of the next round's snapshot. */
    public Map<String, String> summary(ReadProgress progress, List<List<String>> columnLists) {
        return Map.of(PROGRESS, Json.write(progress), COLUMNS, Json.write(columnLists), FOLLOWS, id(lastRound()));
    }

    /** Ends a read that was made in one round, with its place in the log. */
    public void finish(ReadProgress.Pin pin) {
        AppendFiles round = table.newFastAppend();
        summary(new ReadProgress(List.of(), "", 0, 0, true, pin), columnLists()).forEach(round::set);
        round.commit();
    }

    static boolean isStaging(Table table) {
        return table.properties().containsKey(PURPOSE);
    }

    /** Whether this commit adds a round that began before the latest round was committed, and so would repeat its rows. */
    static boolean isOvertaken(TableMetadata before, TableMetadata after) {
        Snapshot added = after.currentSnapshot();
        return added != null
                && added.summary().containsKey(FOLLOWS)
                && !id(added).equals(id(before.currentSnapshot()))
                && !id(lastRound(Lineage.of(before))).equals(added.summary().get(FOLLOWS));
    }

    private static String id(@Nullable Snapshot snapshot) {
        return snapshot == null ? "none" : Long.toString(snapshot.snapshotId());
    }
}
