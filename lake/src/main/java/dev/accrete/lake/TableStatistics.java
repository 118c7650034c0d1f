package dev.accrete.lake;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;

/** What a table's metadata says of its files. */
public final class TableStatistics {
    /** Iceberg exposes a transform's number of buckets only in its text. */
    private static final Pattern BUCKETS = Pattern.compile("bucket\\[(\\d+)]");

    private TableStatistics() {}

    /** A total in the current snapshot's summary, such as total-records. */
    public static long total(Table table, String name) {
        Snapshot snapshot = table.currentSnapshot();
        return snapshot == null ? 0 : Long.parseLong(snapshot.summary().getOrDefault(name, "0"));
    }

    /** Whether the table has far more files than a rewrite would leave, which slows its readers. */
    public static boolean isFragmented(Table table) {
        long fresh = freshFiles(table);
        // The margin keeps a small table from being written whole after every merge.
        return total(table, "total-data-files") + total(table, "total-delete-files") > 2 * fresh + 64;
    }

    /** The size below which a file is worth compacting: an eighth of the size that a rewrite would give it. */
    public static long smallFileBytes(Table table) {
        return total(table, "total-files-size") / freshFiles(table) / 8;
    }

    private static long freshFiles(Table table) {
        int buckets = table.spec().fields().stream()
                .map(field -> BUCKETS.matcher(field.transform().toString()))
                .filter(Matcher::matches)
                .mapToInt(found -> Integer.parseInt(found.group(1)))
                .findFirst()
                .orElse(1);
        return Math.max(buckets, total(table, "total-files-size") / (128L << 20));
    }

    /** How many nulls the current snapshot added to each of these columns. */
    public static Map<String, Long> addedNulls(Table table, Collection<String> columns) {
        Map<String, Long> nulls = new HashMap<>();
        if (!columns.isEmpty()) {
            for (DataFile file : SnapshotChanges.builderFor(table).build().addedDataFiles()) {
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
