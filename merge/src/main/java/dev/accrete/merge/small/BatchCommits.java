package dev.accrete.merge.small;

import dev.accrete.core.event.Watermark;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.TableStatistics;
import dev.accrete.merge.files.NewFiles;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;

/** Commits batches of events to a table: the new rows, the old rows' deletes and the watermark together. */
final class BatchCommits {
    private final Table table;
    private final FileCache cache;
    private final Limits limits;
    private final Runnable progress;
    private final int[] key;
    private final Schema keyColumns;
    private final int sortedBy;
    private final boolean partitionedByKey;
    private final RowWriter rows;
    private final boolean keyUnenforced;

    /** Throws {@link LeftToSpark} for a table that is not simple. */
    BatchCommits(Table table, MergeRequests.Changes changes, FileCache cache, Limits limits, Runnable progress) {
        TableDefinition definition = changes.definition();
        keyUnenforced = changes.keyUnenforced();
        this.table = table;
        this.cache = cache;
        this.limits = limits;
        this.progress = progress;
        LeftToSpark.unless(
                "merge-on-read".equals(table.properties().get(TableProperties.MERGE_MODE)),
                "the table is copy-on-write");
        LeftToSpark.unless(
                TableStatistics.total(table, "total-data-files") <= limits.files(), "the table has many files");
        List<String> names = definition.columns().stream().map(LakeColumn::name).toList();
        key = definition.keyIndexes();
        keyColumns = new Schema(
                Arrays.stream(key).mapToObj(table.schema().columns()::get).toList());
        sortedBy = definition.buckets() == null
                ? key[0]
                : names.indexOf(definition.buckets().column());
        LeftToSpark.unless(
                definition.columns().stream()
                        .filter(column -> definition.key().contains(column.name()))
                        .noneMatch(
                                column -> column.type().list() || column.type().isFloating()),
                "the key has a float or a list");
        partitionedByKey =
                table.spec().fields().stream().allMatch(field -> keyColumns.findField(field.sourceId()) != null);
        rows = new RowWriter(table, definition);
    }

    /** {@code events} are in the order of the log. */
    Batch batch(List<Event> events) {
        return new Batch(events, key);
    }

    void commit(Batch batch, Watermark watermark) {
        Partitions changes = new Partitions(table, sortedBy, partitionedByKey, batch);
        RowDelta delta = begin(table, watermark);
        List<FileScanTask> files = ParquetFiles.of(table.newScan().includeColumnStats(List.of(changes.sortedBy())));
        OldRows old = new OldRows(table, files, changes, keyColumns, cache, limits, progress);
        LeftToSpark.unless(!(keyUnenforced && batch.sharesKey(old.keys())), "two rows may have had the same key");
        old.passOnValues(batch, limits, progress);
        NewFiles.write(
                        table,
                        progress,
                        out -> new DeltaWriter(table, delta, old, cache, out)
                                .write(rows.write(out, changes.newRows()), files))
                .commit();
    }

    /** A commit that is right for the table's present snapshot alone. Iceberg checks that again whenever it retries. */
    static RowDelta begin(Table table, Watermark watermark) {
        long snapshot = table.currentSnapshot().snapshotId();
        RowDelta delta = table.newRowDelta().validateFromSnapshot(snapshot);
        delta.validateWith(history -> history.iterator().next().snapshotId() == snapshot);
        BaseTable.summary(watermark).forEach(delta::set);
        return delta;
    }
}
