package dev.accrete.merge.small;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.deletes.PositionDeleteIndexUtil;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.DeleteFileSet;
import org.apache.iceberg.util.PartitionMap;
import org.apache.iceberg.util.PropertyUtil;

/** Writes a small merge's data files and delete files, and adds them to its commit. */
final class DeltaWriter {
    /** A partition's delete files are folded into one when it has this many. Each reader of it has to load them all. */
    private static final int MOST_DELETE_FILES = 4;

    private static final int FIRST_FORMAT_WITH_VECTORS = 3;

    private final Table table;
    private final RowDelta delta;
    private final OldRows old;
    private final FileCache cache;
    private final Runnable progress;
    private final OutputFileFactory names;
    private final List<String> written = new ArrayList<>();

    DeltaWriter(Table table, RowDelta delta, OldRows old, FileCache cache, Runnable progress) {
        this.table = table;
        this.delta = delta;
        this.old = old;
        this.cache = cache;
        this.progress = progress;
        names = OutputFileFactory.builderFor(table, 0, 0)
                .format(FileFormat.PARQUET)
                .build();
    }

    /** {@code files} are all that the table has. If this fails, it leaves no file behind. */
    void write(Partitions changes, List<FileScanTask> files) {
        try {
            for (Map.Entry<StructLike, List<Batch.Change>> partition :
                    changes.byPartition().entrySet()) {
                writeRows(partition.getKey(), partition.getValue());
            }
            if (TableUtil.formatVersion(table) >= FIRST_FORMAT_WITH_VECTORS) {
                writeVectors(touched(files));
            } else {
                PartitionMap<List<FileScanTask>> partitions = PartitionMap.create(table.specs());
                files.forEach(task -> partitions
                        .computeIfAbsent(task.file().specId(), task.file().partition(), ArrayList::new)
                        .add(task));
                for (List<FileScanTask> partition : partitions.values()) {
                    writeDeletes(partition);
                }
            }
        } catch (IOException e) {
            abandon();
            throw new UncheckedIOException(e);
        } catch (RuntimeException e) {
            abandon();
            throw e;
        }
    }

    private void abandon() {
        CatalogUtil.deleteFiles(table.io(), written, "unfinished", false);
    }

    private void writeRows(StructLike partition, List<Batch.Change> changes) throws IOException {
        if (changes.stream().allMatch(Batch.Change::isDelete)) {
            return;
        }
        DataWriter<StructLike> writer = Parquet.writeData(newFile(table.spec(), partition))
                .forTable(table)
                .withPartition(partition)
                .withSortOrder(table.sortOrder())
                .createWriterFunc((schema, stored) -> InternalWriter.createWriter(schema, stored))
                .build();
        try (writer) {
            changes.stream().filter(change -> !change.isDelete()).forEach(change -> writer.write(change.row()));
        }
        delta.addRows(writer.toDataFile());
    }

    /** A data file has one deletion vector, so each new one takes in the last. All go in one file. */
    private void writeVectors(List<FileScanTask> files) throws IOException {
        if (files.isEmpty()) {
            return;
        }
        OutputFile file = noted(OutputFileFactory.builderFor(table, 0, 0)
                .format(FileFormat.PUFFIN)
                .build()
                .newOutputFile()
                .encryptingOutputFile());
        BaseDVFileWriter writer = new BaseDVFileWriter(() -> file, location -> null);
        try (writer) {
            for (FileScanTask task : files) {
                writer.delete(
                        task.file().location(),
                        allDeleted(task),
                        task.spec(),
                        task.file().partition());
                removeOwnDeletes(task);
            }
        }
        writer.result().deleteFiles().forEach(delta::addDeletes);
    }

    /**
     * The files of a small partition share a delete file, since each file has a cost. In a large one each has its own, or
     * upkeep could not tell which of them have deleted rows, and would write them all again.
     */
    private void writeDeletes(List<FileScanTask> partition) throws IOException {
        List<FileScanTask> touched = touched(partition);
        if (touched.isEmpty()) {
            return;
        }
        DeleteFileSet present = DeleteFileSet.create();
        partition.forEach(task -> present.addAll(task.deletes()));
        if (partition.stream().mapToLong(task -> task.file().fileSizeInBytes()).sum() > targetFileBytes()) {
            for (FileScanTask task : touched) {
                writePositions(List.of(task), this::allDeleted);
                removeOwnDeletes(task);
            }
        } else if (present.size() < MOST_DELETE_FILES) {
            writePositions(touched, task -> withOldRows(PositionDeleteIndex.empty(), task));
        } else {
            writePositions(partition, this::allDeleted);
            present.forEach(delta::removeDeletes);
        }
    }

    private long targetFileBytes() {
        return PropertyUtil.propertyAsLong(
                table.properties(),
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
    }

    /** For files of one partition. The format wants the positions in the order of their file's location. */
    private void writePositions(List<FileScanTask> files, Function<FileScanTask, PositionDeleteIndex> positions)
            throws IOException {
        PartitionSpec spec = files.get(0).spec();
        StructLike partition = files.get(0).file().partition();
        PositionDeleteWriter<StructLike> writer = Parquet.writeDeletes(newFile(spec, partition))
                .setAll(table.properties())
                .metricsConfig(MetricsConfig.forPositionDelete())
                .withSpec(spec)
                .withPartition(partition)
                .buildPositionWriter();
        try (writer) {
            PositionDelete<StructLike> delete = PositionDelete.create();
            files.stream()
                    .sorted(Comparator.comparing(task -> task.file().location()))
                    .forEach(task -> positions
                            .apply(task)
                            .forEach(position ->
                                    writer.write(delete.set(task.file().location(), position))));
        }
        delta.addDeletes(writer.toDeleteFile());
    }

    private List<FileScanTask> touched(List<FileScanTask> files) {
        return files.stream().filter(task -> !old.in(task.file()).isEmpty()).toList();
    }

    private PositionDeleteIndex allDeleted(FileScanTask task) {
        return withOldRows(cache.deleted(table, task.file(), task.deletes()), task);
    }

    private PositionDeleteIndex withOldRows(PositionDeleteIndex deleted, FileScanTask task) {
        // The cache's own must not change.
        PositionDeleteIndex all = PositionDeleteIndexUtil.merge(List.of(deleted));
        old.in(task.file()).forEach(all::delete);
        return all;
    }

    /** Those that no other data file needs. */
    private void removeOwnDeletes(FileScanTask task) {
        task.deletes().stream().filter(ContentFileUtil::isFileScoped).forEach(delta::removeDeletes);
    }

    private OutputFile newFile(PartitionSpec spec, StructLike partition) {
        return noted((spec.isUnpartitioned() ? names.newOutputFile() : names.newOutputFile(spec, partition))
                .encryptingOutputFile());
    }

    private OutputFile noted(OutputFile file) {
        progress.run();
        written.add(file.location());
        return file;
    }
}
