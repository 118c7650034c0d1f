package dev.accrete.merge;

import dev.accrete.core.event.Watermark;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Upkeep;
import dev.accrete.core.state.AppliedState;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.rpc.Request;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.DanglingDeletes;
import dev.accrete.lake.FileLayout;
import dev.accrete.lake.SnapshotHistory;
import dev.accrete.lake.TableStatistics;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.actions.SparkActions;

/** Keeps a table's two Iceberg tables quick to read, and rid of what they no longer need. */
final class Maintenance {
    private Maintenance() {}

    static Request.Done run(Job job, MergeRequests.Maintain request) {
        Instant now = Instant.now();
        Upkeep upkeep = request.upkeep();
        BaseTable base = new BaseTable(job.lake().load(request.base()));
        Optional<Watermark> watermark = base.watermark();
        // A commit of Accrete's own would hide an outside change from the hold that it has to cause.
        if (watermark.isPresent()
                && base.outsideChange().isEmpty()
                && base.applied().orElseThrow().following() == AppliedState.Following.YES) {
            if (FileLayout.hasMisplacedFiles(base.iceberg())) {
                rewrite(job, LakeCatalog.writable(base.iceberg()), "rewrite-all", true);
                FileLayout.noteRewritten(base.iceberg());
            }
            TableStatistics.countPartitions(
                    base.iceberg(), base.applied().orElseThrow().definition());
            compact(job, request.base(), request.thorough());
            base = new BaseTable(job.lake().load(request.base()));
            if (!base.isSettled()) {
                // The watermark's tag has to move on, or it would keep the old files with their deleted rows.
                base.advance(watermark.get());
                base.settle(base.lost());
            }
            if (upkeep.eraseWithin() != null) {
                base.releaseSnapshotsBefore(
                        now.minus(upkeep.eraseWithin().duration().dividedBy(2)));
            }
            expire(job, request.base(), upkeep, now);
        }
        // Events after the watermark are what a hold or a review is waiting to merge.
        watermark.ifPresent(merged -> job.spark()
                .sql("DELETE FROM " + Job.sqlName(request.cdc()) + " WHERE " + TableDefinition.POSITION
                        + " <= '" + merged.position() + "' AND " + TableDefinition.TIME + " < TIMESTAMP '"
                        + now.minus(upkeep.keepEvents().duration()).truncatedTo(ChronoUnit.MILLIS) + "'"));
        compact(job, request.cdc(), request.thorough());
        expire(job, request.cdc(), upkeep, now);
        return new Request.Done();
    }

    /** Returns whether it committed anything. */
    static boolean compact(Job job, TableName name, boolean thorough) {
        Table table = LakeCatalog.writable(job.lake().load(name));
        Snapshot before = table.currentSnapshot();
        if (before == null) {
            return false;
        }
        if (!thorough) {
            // Scattered changes touch every large file, and to write those each time would be to write the table.
            rewrite(job, table, "min-file-size-bytes", TableStatistics.smallFileBytes(table));
        }
        if (thorough || TableStatistics.isFragmented(table)) {
            rewrite(job, table, "delete-file-threshold", 1);
        }
        // A manifest keeps the least and the greatest values of files that it has lost, too.
        List<ManifestFile> manifests = table.currentSnapshot().dataManifests(table.io());
        if (manifests.size() > 1 || manifests.stream().anyMatch(ManifestFile::hasDeletedFiles)) {
            table.rewriteManifests().clusterBy(file -> "").commit();
        }
        return table.currentSnapshot().snapshotId() != before.snapshotId();
    }

    /** Joins the files that the option picks, and those that Iceberg would: among them, any that is 30% deleted. */
    private static void rewrite(Job job, Table table, String option, Object value) {
        SparkActions.get(job.spark())
                .rewriteDataFiles(table)
                .option(option, String.valueOf(value))
                .option("min-input-files", "2")
                .option("use-starting-sequence-number", "false")
                .execute();
        table.refresh();
        DanglingDeletes.remove(table);
    }

    private static void expire(Job job, TableName name, Upkeep upkeep, Instant now) {
        Table table = job.lake().load(name);
        SnapshotHistory.expire(
                table, now.minus(upkeep.keepSnapshots().duration()).toEpochMilli());
        // A file that is younger may belong to a write that has yet to commit.
        SparkActions.get(job.spark())
                .deleteOrphanFiles(table)
                .usePrefixListing(true)
                .olderThan(now.minus(Duration.ofDays(1)).toEpochMilli())
                .execute();
    }
}
