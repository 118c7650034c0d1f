package dev.accrete.merge;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.schema.Versions;
import dev.accrete.core.settings.Upkeep;
import dev.accrete.core.state.AppliedState;
import dev.accrete.core.text.Span;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.rpc.Request;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.DanglingDeletes;
import dev.accrete.lake.FileLayout;
import dev.accrete.lake.HistoryTable;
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
import org.jspecify.annotations.Nullable;

/** Keeps a table's two Iceberg tables quick to read, and rid of what they no longer need. */
final class Maintenance {
    private Maintenance() {}

    static Request.Done run(Job job, MergeRequests.Maintain request) {
        Instant now = Instant.now();
        BaseTable base = new BaseTable(job.lake().load(request.base()));
        AppliedState applied = base.applied().orElseThrow();
        Optional<Position> merged = base.watermark().map(Watermark::position);
        if (applied.following() == AppliedState.Following.YES) {
            keepUp(
                    job,
                    request.base(),
                    applied.definition().keepsDeletes() ? TableDefinition.DELETED_AT : null,
                    request,
                    now);
        }
        BaseTable history = HistoryTable.find(job.lake(), request.base())
                .map(HistoryTable::stored)
                .orElse(null);
        if (history != null && history.watermark().isPresent()) {
            Watermark reached = history.watermark().orElseThrow();
            if (applied.definition().history()) {
                merged = merged.map(reached.position()::min);
                keepUp(job, Versions.name(request.base()), Versions.VALID_TO, request, now);
            } else {
                // A history that was turned off learns of no delete, so all its versions count as ended then.
                String end = "coalesce(" + Versions.VALID_TO + ", timestamp_millis(" + reached.time() + "))";
                keepUp(job, Versions.name(request.base()), end, request, now);
            }
        }
        // Events after the watermark are what a hold or a review is waiting to merge.
        merged.ifPresent(position -> job.spark()
                .sql("DELETE FROM " + Job.sqlName(request.cdc()) + " WHERE " + TableDefinition.POSITION
                        + " <= '" + position + "' AND " + TableDefinition.TIME + " < "
                        + ago(request.upkeep().keepEvents(), now)));
        compact(job, request.cdc(), request.thorough());
        expire(job, request.cdc(), request.upkeep(), now);
        return new Request.Done();
    }

    private static String ago(Span span, Instant now) {
        return "TIMESTAMP '" + now.minus(span.duration()).truncatedTo(ChronoUnit.MILLIS) + "'";
    }

    /** For a base table or its history. {@code end} is the SQL for when the source ceased to have a row, if the table keeps such rows. */
    private static void keepUp(
            Job job, TableName name, @Nullable String end, MergeRequests.Maintain request, Instant now) {
        BaseTable table = new BaseTable(job.lake().load(name));
        Watermark watermark = table.watermark().orElse(null);
        // A commit of Accrete's own would hide an outside change from the hold that it has to cause.
        if (watermark == null || table.outsideChange().isPresent()) {
            return;
        }
        TableDefinition definition = table.applied().orElseThrow().definition();
        if (end != null && request.pastLasts() != null) {
            String over = end + " < " + ago(request.pastLasts(), now);
            if (!job.table(name).where(over).isEmpty()) {
                // Iceberg cannot take the second test for a filter of whole files, whose delete would lack the
                // watermark.
                BaseTableWrites.run(
                        job,
                        "DELETE FROM " + Job.sqlName(name) + " WHERE " + over + " AND unix_micros(" + end + ") < "
                                + Long.MAX_VALUE,
                        watermark);
                table.iceberg().refresh();
            }
        }
        if (FileLayout.hasMisplacedFiles(table.iceberg())) {
            rewrite(job, LakeCatalog.writable(table.iceberg()), "rewrite-all", true);
            FileLayout.noteRewritten(table.iceberg());
        }
        TableStatistics.countPartitions(table.iceberg(), definition);
        compact(job, name, request.thorough());
        BaseTable compacted = new BaseTable(job.lake().load(name));
        if (!compacted.isSettled()) {
            // The watermark's tag has to move on, or it would keep the old files with their deleted rows.
            compacted.advance(watermark);
            compacted.settle(compacted.lost());
        }
        Span deadline = request.upkeep().eraseWithin();
        if (deadline != null) {
            compacted.kept().releaseBefore(now.minus(deadline.duration().dividedBy(2)));
        }
        expire(job, name, request.upkeep(), now);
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
