package dev.accrete.merge.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.parquet.Parquet;

/** Writes the files of one commit with Iceberg's own writers, from rows of {@link InternalValues}. Not for several threads. */
public final class NewFiles {
    private final Table table;
    private final Runnable progress;
    private final OutputFileFactory names;
    private final List<String> written = new ArrayList<>();

    @FunctionalInterface
    public interface Work<T> {
        T run(NewFiles files) throws IOException;
    }

    private NewFiles(Table table, Runnable progress) {
        this.table = table;
        this.progress = progress;
        names = names(FileFormat.PARQUET);
    }

    /**
     * If the work fails, it leaves no file behind. So it must not commit, since a commit can fail and still be made.
     *
     * @param progress is run before each file, and throws to end the work
     */
    public static <T> T write(Table table, Runnable progress, Work<T> work) {
        NewFiles files = new NewFiles(table, progress);
        try {
            return work.run(files);
        } catch (IOException e) {
            files.abandon();
            throw new UncheckedIOException(e);
        } catch (RuntimeException e) {
            files.abandon();
            throw e;
        }
    }

    private void abandon() {
        CatalogUtil.deleteFiles(table.io(), written, "unfinished", false);
    }

    /** A data file in a partition of the table's present buckets. {@code properties} go over the table's own. */
    public DataWriter<StructLike> rows(
            StructLike partition, Schema columns, SortOrder order, Map<String, String> properties) throws IOException {
        return Parquet.writeData(newFile(table.spec(), partition))
                .forTable(table)
                .setAll(properties)
                .schema(columns)
                .withPartition(partition)
                .withSortOrder(order)
                .createWriterFunc((schema, stored) -> InternalWriter.createWriter(schema, stored))
                .build();
    }

    /** One delete file, for data files of one partition. */
    public DeleteFile positions(List<FileScanTask> files, Function<FileScanTask, PositionDeleteIndex> positions)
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
            // The format wants the positions in the order of their file's location.
            files.stream()
                    .sorted(Comparator.comparing(task -> task.file().location()))
                    .forEach(task -> positions
                            .apply(task)
                            .forEach(position ->
                                    writer.write(delete.set(task.file().location(), position))));
        }
        return writer.toDeleteFile();
    }

    /** A deletion vector for each of these data files. They share one file. */
    public List<DeleteFile> vectors(List<FileScanTask> files, Function<FileScanTask, PositionDeleteIndex> positions)
            throws IOException {
        OutputFile file = noted(names(FileFormat.PUFFIN).newOutputFile().encryptingOutputFile());
        BaseDVFileWriter writer = new BaseDVFileWriter(() -> file, location -> null);
        try (writer) {
            for (FileScanTask task : files) {
                writer.delete(
                        task.file().location(),
                        positions.apply(task),
                        task.spec(),
                        task.file().partition());
            }
        }
        return writer.result().deleteFiles();
    }

    private OutputFileFactory names(FileFormat format) {
        return OutputFileFactory.builderFor(table, 0, 0).format(format).build();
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
