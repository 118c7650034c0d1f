package dev.accrete.merge.small;

import dev.accrete.lake.TableStatistics;
import dev.accrete.merge.files.NewFiles;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.deletes.PositionDeleteIndexUtil;
import org.apache.iceberg.util.ContentFileUtil;

/** Writes a small merge's delete files, and adds them to its commit with its new rows. */
record DeltaWriter(Table table, RowDelta delta, OldRows old, FileCache cache, NewFiles out) {
    /** Up to this many data files of a large partition get a delete file each. */
    private static final int FEW_FILES = 4;

    /** {@code files} are all that the table has. */
    RowDelta write(List<DataFile> newRows, List<FileScanTask> files) throws IOException {
        newRows.forEach(delta::addRows);
        if (TableStatistics.isFormat3(table)) {
            writeVectors(touched(files));
        } else {
            for (List<FileScanTask> partition : ParquetFiles.byPartition(table, files)) {
                writeDeletes(partition);
            }
        }
        return delta;
    }

    /** A data file has one deletion vector, so each new one takes in the file's earlier deletes. */
    private void writeVectors(List<FileScanTask> files) throws IOException {
        if (files.isEmpty()) {
            return;
        }
        out.vectors(files, task -> withOldRows(cache.deleted(table, task.file(), task.deletes()), task))
                .forEach(delta::addDeletes);
        files.stream()
                .flatMap(task -> task.deletes().stream())
                .filter(ContentFileUtil::isFileScoped)
                .forEach(delta::removeDeletes);
    }

    /**
     * The files of a partition share a delete file, since each file has a cost. But Iceberg cannot tell which data files
     * a shared one is about, so upkeep would write all of a large partition again for changes to a few of its files.
     */
    private void writeDeletes(List<FileScanTask> partition) throws IOException {
        List<FileScanTask> touched = touched(partition);
        if (touched.isEmpty()) {
            return;
        }
        long untouchedBytes = partition.stream()
                .filter(task -> old.in(task.file()).isEmpty())
                .mapToLong(task -> task.file().fileSizeInBytes())
                .sum();
        boolean apart = touched.size() <= FEW_FILES && untouchedBytes > TableStatistics.targetFileBytes(table);
        for (List<FileScanTask> sharing : apart ? touched.stream().map(List::of).toList() : List.of(touched)) {
            delta.addDeletes(out.positions(sharing, task -> withOldRows(PositionDeleteIndex.empty(), task)));
        }
    }

    private List<FileScanTask> touched(List<FileScanTask> files) {
        return files.stream().filter(task -> !old.in(task.file()).isEmpty()).toList();
    }

    private PositionDeleteIndex withOldRows(PositionDeleteIndex deleted, FileScanTask task) {
        // The cache's own must not change.
        PositionDeleteIndex all = PositionDeleteIndexUtil.merge(List.of(deleted));
        old.in(task.file()).forEach(all::delete);
        return all;
    }
}
