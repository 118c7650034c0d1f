package dev.accrete.merge.small;

import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.settings.MergeEngine;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.MergeRequests.Written;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.CdcTable;
import dev.accrete.lake.TableStatistics;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Merges with Iceberg's own readers and writers, on one thread. It means what merge.sql means: a key's last event replaces
 * its row. Whatever is large or not simple, it leaves to Spark.
 */
public final class SmallMerges {
    private static final Logger LOG = LoggerFactory.getLogger(SmallMerges.class);

    private final Limits limits;
    private final FileCache cache;

    public SmallMerges(Limits limits) {
        this.limits = limits;
        cache = new FileCache(limits.keyBytes());
    }

    /**
     * Commits the rows and the watermark together. Empty if it leaves the merge to Spark, and then it has changed nothing.
     *
     * @param progress is run between files, and throws to end the merge
     */
    public Optional<Written> merge(BaseTable base, CdcTable cdc, MergeRequests.Merge request, Runnable progress) {
        try {
            LeftToSpark.unless(request.engine() != MergeEngine.SPARK, "it was asked for");
            LeftToSpark.unless(
                    cdc.intactDefinition().isPresent() && base.outsideChange().isEmpty(),
                    "a table was altered from outside");
            return Optional.of(merge(
                    base.iceberg(),
                    cdc,
                    request,
                    request.engine() == MergeEngine.JAVA ? limits.forced() : limits,
                    progress));
        } catch (LeftToSpark why) {
            LOG.info(
                    "{}: Spark merges, because {}",
                    request.changes().definition().name(),
                    why.getMessage());
            return Optional.empty();
        }
    }

    private Written merge(Table table, CdcTable cdc, MergeRequests.Merge request, Limits most, Runnable progress) {
        TableDefinition definition = request.changes().definition();
        LeftToSpark.unless(
                "merge-on-read".equals(table.properties().get(TableProperties.MERGE_MODE)),
                "the table is copy-on-write");
        LeftToSpark.unless(
                TableStatistics.total(table, "total-data-files") <= most.files(), "the table has many files");
        List<String> names = definition.columns().stream().map(LakeColumn::name).toList();
        int[] key = definition.key().stream().mapToInt(names::indexOf).toArray();
        Schema keyColumns = new Schema(
                Arrays.stream(key).mapToObj(table.schema().columns()::get).toList());
        LeftToSpark.unless(
                definition.columns().stream()
                        .filter(column -> definition.key().contains(column.name()))
                        .noneMatch(
                                column -> column.type().list() || column.type().isFloating()),
                "the key has a float or a list");
        LeftToSpark.unless(
                table.spec().fields().stream().allMatch(field -> keyColumns.findField(field.sourceId()) != null),
                "a row's partition does not follow from its key");

        EventReader reader = new EventReader(cdc, request.changes(), table.schema());
        Batch batch = new Batch(reader.read(most, progress), key);
        Partitions changes = new Partitions(
                table,
                definition.buckets() == null
                        ? key[0]
                        : names.indexOf(definition.buckets().column()),
                batch);
        long snapshot = table.currentSnapshot().snapshotId();
        List<FileScanTask> files = ParquetFiles.of(table.newScan().includeColumnStats(List.of(changes.sortedBy())));
        OldRows old = new OldRows(table, files, changes, keyColumns, cache, most, progress);
        old.passOnValues(batch, most, progress);

        RowDelta delta = table.newRowDelta().validateFromSnapshot(snapshot);
        // The positions are right for this snapshot alone. Iceberg checks again whenever it retries the commit.
        delta.validateWith(history -> history.iterator().next().snapshotId() == snapshot);
        BaseTable.summary(request.watermark()).forEach(delta::set);
        new DeltaWriter(table, delta, old, cache, progress).write(changes, files);
        delta.commit();
        return new Written(reader.lost(), null);
    }
}
