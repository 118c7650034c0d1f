package dev.accrete.merge.small;

import dev.accrete.lake.TableStatistics;
import dev.accrete.merge.files.NewFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderComparators;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.DeleteFileSet;
import org.apache.iceberg.util.PartitionUtil;

/** One commit that joins a table's small data files and folds its delete files, with Iceberg's own readers and writers. */
final class Compaction {
    private static final Tiers DELETE_FILES = new Tiers(4, 4_000_000);

    /** A file's wide rows count for as many narrow ones as would take their room. */
    private static final int BYTES_A_ROW = 64;

    private final Table table;
    private final boolean sorted;
    private final FileCache cache;
    private final NewFiles out;
    private final Runnable progress;
    private final RewriteFiles rewrite;
    private boolean changed;

    private Compaction(Table table, boolean sorted, FileCache cache, NewFiles out, Runnable progress) {
        this.table = table;
        this.sorted = sorted;
        this.cache = cache;
        this.out = out;
        this.progress = progress;
        // Iceberg then refuses the commit if a row of these files has been deleted meanwhile.
        rewrite =
                table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    }

    /** {@code files} are of the current snapshot. If one has deleted rows, all of its partition must be among them. */
    static void run(
            Table table,
            List<FileScanTask> files,
            Tiers dataFiles,
            boolean sorted,
            FileCache cache,
            Runnable progress) {
        Compaction done = NewFiles.write(table, progress, out -> {
            Compaction compaction = new Compaction(table, sorted, cache, out, progress);
            for (List<FileScanTask> partition : ParquetFiles.byPartition(table, files)) {
                compaction.compact(partition, dataFiles);
            }
            return compaction;
        });
        if (done.changed) {
            done.rewrite.commit();
        }
    }

    private void compact(List<FileScanTask> partition, Tiers dataFiles) throws IOException {
        // Files from before a change of the partitions would have to be split, which is Spark's work.
        List<FileScanTask> joined =
                partition.get(0).spec().specId() == table.spec().specId()
                        ? dataFiles.choose(partition, Compaction::weight)
                        : List.of();
        if (!joined.isEmpty()) {
            join(joined);
        }
        List<FileScanTask> kept = new ArrayList<>(partition);
        kept.removeAll(joined);
        Map<DeleteFile, Long> inUse = positionsIn(kept);
        DeleteFileSet unused = DeleteFileSet.create();
        partition.forEach(task -> unused.addAll(task.deletes()));
        inUse.keySet().forEach(unused::remove);
        unused.forEach(this::remove);
        // A format 3 table has one deletion vector for a data file, and may get no new delete files.
        if (!TableStatistics.isFormat3(table)) {
            // Those that are about one data file stay so.
            for (List<DeleteFile> alike : inUse.keySet().stream()
                    .collect(Collectors.groupingBy(
                            file -> Objects.toString(ContentFileUtil.referencedDataFileLocation(file), "")))
                    .values()) {
                fold(DELETE_FILES.choose(alike, file -> inUse.getOrDefault(file, 0L)), kept);
            }
        }
    }

    private static long weight(FileScanTask task) {
        return Math.max(task.file().recordCount(), task.file().fileSizeInBytes() / BYTES_A_ROW);
    }

    private void join(List<FileScanTask> files) throws IOException {
        // On format 3 a row keeps its id when it is only moved.
        Schema columns = TableStatistics.isFormat3(table)
                ? MetadataColumns.schemaWithRowLineage(table.schema())
                : table.schema();
        DataWriter<StructLike> writer = out.rows(
                files.get(0).file().partition(), columns, sorted ? table.sortOrder() : SortOrder.unsorted(), Map.of());
        try (writer) {
            List<StructLike> rows = new ArrayList<>();
            files.stream()
                    .sorted(Comparator.comparing(task -> task.file().dataSequenceNumber()))
                    .forEach(task -> copy(task, columns, sorted ? rows::add : writer::write));
            if (sorted) {
                rows.sort(SortOrderComparators.forSchema(table.schema(), table.sortOrder()));
                rows.forEach(writer::write);
            }
        }
        DataFile joined = writer.toDataFile();
        if (joined.recordCount() > 0) {
            rewrite.addFile(joined);
        }
        files.forEach(task -> rewrite.deleteFile(task.file()));
        changed = true;
    }

    private void copy(FileScanTask task, Schema columns, Consumer<StructLike> live) {
        progress.run();
        PositionDeleteIndex deleted = cache.deleted(table, task.file(), task.deletes());
        ParquetFiles.read(table, task.file(), columns, PartitionUtil.constantsMap(task), rows -> {
            long position = 0;
            for (StructLike row : rows) {
                if (!deleted.isDeleted(position++)) {
                    live.accept(row);
                }
            }
            return position;
        });
    }

    /** The delete files that take a row out of these data files, each with how many. */
    private Map<DeleteFile, Long> positionsIn(List<FileScanTask> files) {
        Map<String, DeleteFile> byIdentity = new HashMap<>();
        Map<DeleteFile, Long> counts = new HashMap<>();
        for (FileScanTask task : files) {
            for (DeleteFile file : task.deletes()) {
                long count = ContentFileUtil.isFileScoped(file)
                        ? file.recordCount()
                        : cache.deleted(table, task.file(), List.of(file)).cardinality();
                if (count > 0) {
                    counts.merge(byIdentity.computeIfAbsent(identity(file), first -> file), count, Long::sum);
                }
            }
        }
        return counts;
    }

    /** Several deletion vectors can share a file. */
    private static String identity(DeleteFile file) {
        return file.location() + " " + file.contentOffset();
    }

    private void fold(List<DeleteFile> deletes, List<FileScanTask> files) throws IOException {
        if (deletes.isEmpty()) {
            return;
        }
        DeleteFileSet folded = DeleteFileSet.of(deletes);
        DeleteFile one = out.positions(
                files,
                task -> cache.deleted(
                        table,
                        task.file(),
                        task.deletes().stream().filter(folded::contains).toList()));
        // A delete file applies to the data files that are no later than its sequence number.
        rewrite.addFile(
                one,
                deletes.stream().mapToLong(DeleteFile::dataSequenceNumber).max().orElseThrow());
        deletes.forEach(this::remove);
    }

    private void remove(DeleteFile file) {
        rewrite.deleteFile(file);
        changed = true;
    }
}
