package dev.accrete.merge;

import dev.accrete.core.schema.TableName;
import dev.accrete.lake.FencedOperations;
import dev.accrete.lake.Lake;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;

/**
 * Iceberg's catalog for Spark, whose base tables move {@link FencedOperations forward only}. Its merge-on-read writer fails on a table that was ever bucketed by a
 * column which it no longer has, as after a change of key. No current file has such buckets, so they are hidden from
 * the current table. Its older snapshots, which are loaded by version, keep them.
 */
public final class LakeCatalog extends SparkCatalog {
    /** Each of Spark's sessions has a catalog of its own. */
    private final Map<Identifier, org.apache.iceberg.Table> standIns = new ConcurrentHashMap<>();

    /** During the work, this session takes the name for that table. */
    static <T> T with(SparkSession session, TableName name, org.apache.iceberg.Table standIn, Supplier<T> work) {
        LakeCatalog catalog =
                (LakeCatalog) session.sessionState().catalogManager().catalog(Lake.CATALOG);
        Identifier identifier = Identifier.of(new String[] {name.database()}, name.table());
        catalog.standIns.put(identifier, standIn);
        try {
            return work.get();
        } finally {
            catalog.standIns.remove(identifier);
        }
    }

    @Override
    public Table loadTable(Identifier name) throws NoSuchTableException {
        org.apache.iceberg.Table standIn = standIns.get(name);
        if (standIn != null) {
            return new SparkTable(standIn);
        }
        Table loaded = super.loadTable(name);
        boolean real = loaded instanceof SparkTable spark
                && spark.table() instanceof BaseTable table
                && table.name().endsWith("." + name.name());
        return real ? new SparkTable(writable(FencedOperations.guard(((SparkTable) loaded).table()))) : loaded;
    }

    static org.apache.iceberg.Table writable(org.apache.iceberg.Table table) {
        LiveSpecs live = new LiveSpecs(((HasTableOperations) table).operations(), table.name());
        return live.specs().size() < table.specs().size() ? live : table;
    }

    private static final class LiveSpecs extends BaseTable {
        private static final long serialVersionUID = 1L;

        LiveSpecs(TableOperations operations, String name) {
            super(operations, name);
        }

        @Override
        public Map<Integer, PartitionSpec> specs() {
            Map<Integer, PartitionSpec> specs = new HashMap<>(super.specs());
            specs.values()
                    .removeIf(spec ->
                            spec.fields().stream().anyMatch(field -> schema().findField(field.sourceId()) == null));
            return specs;
        }

        /** Iceberg's own is not inherited from another package. */
        private Object writeReplace() {
            return SerializableTable.copyOf(this);
        }
    }
}
