package dev.accrete.merge.small;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.util.PartitionMap;

/** Lists a table's files, and reads their rows as {@link dev.accrete.merge.files.InternalValues}. */
final class ParquetFiles {
    private ParquetFiles() {}

    /** Gives {@code reader} every row of the file in its order, deleted or not, with these columns. */
    static <T> T read(Table table, DataFile file, Schema columns, Function<Iterable<StructLike>, T> reader) {
        return read(table, file, columns, Map.of(), reader);
    }

    /** {@code constants} are the values of Iceberg's metadata columns for the file, by their ids. */
    static <T> T read(
            Table table,
            DataFile file,
            Schema columns,
            Map<Integer, ?> constants,
            Function<Iterable<StructLike>, T> reader) {
        try (CloseableIterable<StructLike> rows = Parquet.read(table.io().newInputFile(file))
                .project(columns)
                .createReaderFunc(stored -> InternalReader.create(columns, stored, constants))
                .build()) {
            return reader.apply(rows);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The scan's files, if all are Parquet and have no deletes but by position. Another writer's may not be. */
    static List<FileScanTask> of(TableScan scan) {
        List<FileScanTask> files = new ArrayList<>();
        try (CloseableIterable<FileScanTask> planned = scan.planFiles()) {
            planned.forEach(files::add);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        for (FileScanTask task : files) {
            LeftToSpark.unless(task.file().format() == FileFormat.PARQUET, "a file is not Parquet");
            LeftToSpark.unless(
                    task.deletes().stream().allMatch(file -> file.content() == FileContent.POSITION_DELETES),
                    "a file has equality deletes");
        }
        return files;
    }

    static Collection<List<FileScanTask>> byPartition(Table table, List<FileScanTask> files) {
        PartitionMap<List<FileScanTask>> partitions = PartitionMap.create(table.specs());
        files.forEach(task -> partitions
                .computeIfAbsent(task.file().specId(), task.file().partition(), ArrayList::new)
                .add(task));
        return partitions.values();
    }
}
