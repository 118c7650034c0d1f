package dev.accrete.merge.files;

import dev.accrete.lake.TableStatistics;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.io.DataWriter;

/** Writes rows in the order in which they come, with a file open for each bucket, and begins another when one is full. */
public final class BucketWriters implements Closeable {
    /** Each open file has a row group in memory, so with many buckets those are smaller. */
    private static final long LARGEST_ROW_GROUP = 16 << 20;

    private static final long ALL_ROW_GROUPS = 128 << 20;
    private static final int ROWS_BETWEEN_SIZE_CHECKS = 1_000;

    private final Table table;
    private final NewFiles out;
    private final PartitionKey partition;
    private final long targetBytes;
    private final Map<PartitionKey, DataWriter<StructLike>> open = new HashMap<>();
    private final List<DataFile> files = new ArrayList<>();
    private long rows;

    public BucketWriters(Table table, NewFiles out) {
        this.table = table;
        this.out = out;
        partition = new PartitionKey(table.spec(), table.schema());
        targetBytes = TableStatistics.targetFileBytes(table);
    }

    /** About the most that the open files take, with their pages and dictionaries. */
    public static long heapBytes(Table table) {
        return 2 * rowGroupBytes(table) * TableStatistics.buckets(table);
    }

    private static long rowGroupBytes(Table table) {
        return Math.min(LARGEST_ROW_GROUP, ALL_ROW_GROUPS / TableStatistics.buckets(table));
    }

    public void write(StructLike row) throws IOException {
        partition.partition(row);
        DataWriter<StructLike> writer = open.get(partition);
        if (writer == null) {
            PartitionKey bucket = partition.copy();
            // The source's order of keys need not be Iceberg's.
            writer = out.rows(
                    bucket,
                    table.schema(),
                    SortOrder.unsorted(),
                    Map.of(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, String.valueOf(rowGroupBytes(table))));
            open.put(bucket, writer);
        }
        writer.write(row);
        if (++rows % ROWS_BETWEEN_SIZE_CHECKS == 0 && writer.length() >= targetBytes) {
            open.remove(partition);
            finish(writer);
        }
    }

    private void finish(DataWriter<StructLike> writer) throws IOException {
        writer.close();
        files.add(writer.toDataFile());
    }

    /** All of them, once this is closed. */
    public List<DataFile> files() {
        return files;
    }

    @Override
    public void close() throws IOException {
        try (CloseableGroup all = new CloseableGroup()) {
            open.values().forEach(writer -> all.addCloseable((Closeable) () -> finish(writer)));
        }
    }
}
