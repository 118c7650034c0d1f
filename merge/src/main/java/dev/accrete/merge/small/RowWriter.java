package dev.accrete.merge.small;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.schema.TableDefinition;
import dev.accrete.merge.files.NewFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.SortOrderComparators;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.util.StructLikeMap;

/** Writes rows that are in memory, as one file for each of their partitions. Without `sort-by` they keep their order. */
record RowWriter(Table table, TableDefinition definition) {
    static boolean isSortedBySetting(TableDefinition definition) {
        return definition.arrangement() != null
                && !definition.arrangement().sortBy().isEmpty();
    }

    List<DataFile> write(NewFiles out, List<? extends StructLike> rows) throws IOException {
        Map<StructLike, List<StructLike>> byPartition =
                StructLikeMap.create(table.spec().partitionType());
        PartitionKey key = new PartitionKey(table.spec(), table.schema());
        for (StructLike row : rows) {
            key.partition(row);
            byPartition.computeIfAbsent(key.copy(), first -> new ArrayList<>()).add(row);
        }
        List<DataFile> files = new ArrayList<>();
        // The map's entry set would hash every row.
        for (StructLike partition : byPartition.keySet()) {
            files.add(write(out, partition, requireNonNull(byPartition.get(partition))));
        }
        return files;
    }

    private DataFile write(NewFiles out, StructLike partition, List<StructLike> rows) throws IOException {
        if (isSortedBySetting(definition)) {
            rows.sort(SortOrderComparators.forSchema(table.schema(), table.sortOrder()));
        }
        DataWriter<StructLike> writer = out.rows(partition, table.schema(), table.sortOrder(), Map.of());
        try (writer) {
            rows.forEach(writer::write);
        }
        return writer.toDataFile();
    }
}
