package dev.accrete.lake;

import dev.accrete.core.schema.TableDefinition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.PartitionSet;
import org.apache.iceberg.util.PropertyUtil;

/** What a table's metadata says of its files. */
public final class TableStatistics {
    /** Iceberg exposes a transform's number of buckets only in its text. */
    private static final Pattern BUCKETS = Pattern.compile("bucket\\[(\\d+)]");

    /** How many partitions had files when they were last counted, in a table with `partition-by`. */
    private static final String PARTITIONS = "accrete.partitions";

    /** About how many files a bucket has at most while the light upkeep that goes with merges keeps up. */
    private static final int UNJOINED_FILES = 32;

    private TableStatistics() {}

    /** A total in the current snapshot's summary, such as total-records. */
    public static long total(Table table, String name) {
        Snapshot snapshot = table.currentSnapshot();
        return snapshot == null ? 0 : Long.parseLong(snapshot.summary().getOrDefault(name, "0"));
    }

    /** Whether the table has far more files than a rewrite would leave, which slows its readers. */
    public static boolean isFragmented(Table table) {
        return total(table, "total-data-files") + total(table, "total-delete-files")
                > 2 * freshFiles(table) + UNJOINED_FILES * (partitions(table) + 1L);
    }

    /** Whether the table has deletion vectors, row ids and default values. */
    public static boolean isFormat3(Table table) {
        return TableUtil.formatVersion(table) >= 3;
    }

    public static long targetFileBytes(Table table) {
        return PropertyUtil.propertyAsLong(
                table.properties(),
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
    }

    /** The size below which a file is worth compacting: an eighth of the size that a rewrite would give it. */
    public static long smallFileBytes(Table table) {
        return total(table, "total-files-size") / freshFiles(table) / 8;
    }

    private static long freshFiles(Table table) {
        return Math.max(partitions(table), total(table, "total-files-size") / (128L << 20));
    }

    private static int partitions(Table table) {
        return PropertyUtil.propertyAsInt(table.properties(), PARTITIONS, buckets(table));
    }

    /** Notes how many files the table needs at least, where its definition does not tell. */
    public static void countPartitions(Table table, TableDefinition definition) {
        if (definition.arrangement() == null) {
            if (table.properties().containsKey(PARTITIONS)) {
                table.updateProperties().remove(PARTITIONS).commit();
            }
            return;
        }
        PartitionSet found = PartitionSet.create(table.specs());
        try (CloseableIterable<FileScanTask> files = table.newScan().planFiles()) {
            files.forEach(task -> found.add(task.file().specId(), task.file().partition()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (!found.isEmpty() && found.size() != partitions(table)) {
            table.updateProperties()
                    .set(PARTITIONS, String.valueOf(found.size()))
                    .commit();
        }
    }

    public static int buckets(Table table) {
        return table.spec().fields().stream()
                .map(field -> BUCKETS.matcher(field.transform().toString()))
                .filter(Matcher::matches)
                .mapToInt(found -> Integer.parseInt(found.group(1)))
                .findFirst()
                .orElse(1);
    }

    /** How many nulls the current snapshot added to each of these columns. */
    public static Map<String, Long> addedNulls(Table table, Snapshot snapshot, Collection<String> columns) {
        Map<String, Long> nulls = new HashMap<>();
        if (!columns.isEmpty()) {
            for (DataFile file :
                    SnapshotChanges.builderFor(table).snapshot(snapshot).build().addedDataFiles()) {
                table.schema().columns().stream()
                        .filter(field -> columns.contains(field.name())
                                && file.nullValueCounts().containsKey(field.fieldId()))
                        .forEach(field -> nulls.merge(
                                field.name(), file.nullValueCounts().getOrDefault(field.fieldId(), 0L), Long::sum));
            }
        }
        return nulls;
    }
}
