package dev.accrete.lake;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.rules.Refusals;
import dev.accrete.core.schema.Arrangement;
import dev.accrete.core.schema.PartitionBy;
import dev.accrete.core.schema.SortKey;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.text.Names;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderBuilder;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/** From a table's buckets, `partition-by` and `sort-by` to Iceberg's partition spec and sort order. */
public final class FileLayout {
    /** Set while the table may have files from before an edit of `partition-by` or `sort-by`. */
    static final String MISPLACED = "accrete.files-to-rearrange";

    private final Arrangement arrangement;
    private final TableDefinition.@Nullable Buckets buckets;

    FileLayout(TableDefinition definition) {
        arrangement = requireNonNullElse(definition.arrangement(), new Arrangement(PartitionBy.NONE, List.of()));
        buckets = definition.buckets();
    }

    public static boolean hasMisplacedFiles(Table table) {
        return table.properties().containsKey(MISPLACED);
    }

    public static void noteRewritten(Table table) {
        table.updateProperties().remove(MISPLACED).commit();
    }

    /** The partition fields by their names, which no column can have. */
    private Map<String, PartitionBy.Field> fields() {
        Map<String, PartitionBy.Field> fields = new LinkedHashMap<>();
        for (PartitionBy.Field field : arrangement.partitionBy().fields()) {
            String transform = Names.label(field.transform()) + (field.size() == 0 ? "" : field.size());
            fields.put(Refusals.OWN_PREFIX + "_" + transform + "_of_" + field.column(), field);
        }
        if (buckets != null
                && (fields.isEmpty() || buckets.count() > 1)
                && !arrangement.partitionBy().columns().contains(buckets.column())) {
            fields.put(
                    Refusals.OWN_PREFIX + "_bucket_" + buckets.count(),
                    new PartitionBy.Field(PartitionBy.Transform.BUCKET, buckets.count(), buckets.column()));
        }
        return fields;
    }

    PartitionSpec spec(Schema schema) {
        PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
        fields().forEach((name, field) -> add(spec, name, field));
        return spec.build();
    }

    private static PartitionSpec.Builder add(PartitionSpec.Builder spec, String name, PartitionBy.Field field) {
        return switch (field.transform()) {
            case IDENTITY -> spec.identity(field.column(), name);
            case YEAR -> spec.year(field.column(), name);
            case MONTH -> spec.month(field.column(), name);
            case DAY -> spec.day(field.column(), name);
            case HOUR -> spec.hour(field.column(), name);
            case BUCKET -> spec.bucket(field.column(), field.size(), name);
            case TRUNCATE -> spec.truncate(field.column(), field.size(), name);
        };
    }

    SortOrder order(Schema schema) {
        return sorted(SortOrder.builderFor(schema)).build();
    }

    /** With no `sort-by`, rows lie in the order of their bucket column, so that a merge of recent keys reads few of them. */
    private <B extends SortOrderBuilder<B>> B sorted(B order) {
        List<SortKey> keys = arrangement.sortBy().isEmpty() && buckets != null
                ? List.of(new SortKey(buckets.column(), false))
                : arrangement.sortBy();
        for (SortKey key : keys) {
            if (key.descending()) {
                order.desc(key.column());
            } else {
                order.asc(key.column());
            }
        }
        return order;
    }

    /**
     * Evolves the partitions of a table that has its new columns already. A field that stays keeps its name, also
     * after a rename of its column. Returns whether anything has changed.
     */
    boolean alignPartitions(Transaction change) {
        Schema schema = change.table().schema();
        List<PartitionField> wanted = spec(schema).fields();
        List<PartitionField> present = change.table().spec().fields();
        List<PartitionField> removed = without(present, wanted);
        List<PartitionField> added = without(wanted, present);
        if (removed.isEmpty() && added.isEmpty()) {
            return false;
        }
        UpdatePartitionSpec update = change.updateSpec();
        removed.forEach(field -> update.removeField(field.name()));
        added.forEach(field -> update.addField(
                field.name(), Expressions.transform(schema.findColumnName(field.sourceId()), field.transform())));
        update.commit();
        return true;
    }

    private static List<PartitionField> without(List<PartitionField> fields, List<PartitionField> others) {
        return fields.stream()
                .filter(field -> others.stream()
                        .noneMatch(other -> other.sourceId() == field.sourceId()
                                && other.transform()
                                        .toString()
                                        .equals(field.transform().toString())))
                .toList();
    }

    /** The same for the order. */
    boolean alignOrder(Transaction change) {
        if (order(change.table().schema()).sameOrder(change.table().sortOrder())) {
            return false;
        }
        sorted(change.replaceSortOrder()).commit();
        return true;
    }
}
