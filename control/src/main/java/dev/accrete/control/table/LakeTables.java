package dev.accrete.control.table;

import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.Generator;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.CdcTable;
import dev.accrete.lake.Lake;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds or creates a table's two Iceberg tables, and never takes over one that is not its own. */
public final class LakeTables {
    private final Lake lake;
    private @Nullable Map<TableId, TableName> bySource;

    public LakeTables(Lake lake) {
        this.lake = lake;
    }

    BaseTable base(ProjectTable table) {
        TableName name = table.base().name();
        BaseTable base = lake.find(name).map(BaseTable::new).orElseGet(() -> createOrRename(table));
        if (base.applied()
                .filter(applied -> applied.source().equals(table.id()))
                .isEmpty()) {
            throw taken(table, name);
        }
        return base;
    }

    CdcTable cdc(ProjectTable table) {
        CdcTable cdc =
                lake.find(table.cdc().name()).map(CdcTable::new).orElseGet(() -> CdcTable.create(lake, table.cdc()));
        if (cdc.definition().isEmpty()) {
            throw taken(table, table.cdc().name());
        }
        return cdc;
    }

    /** A table that exists under another name was renamed in sink.yaml. */
    private synchronized BaseTable createOrRename(ProjectTable table) {
        if (bySource == null) {
            Map<TableId, TableName> found = new HashMap<>();
            lake.tables()
                    .forEach(name -> lake.find(name)
                            .flatMap(other -> new BaseTable(other).applied())
                            .ifPresent(applied -> found.put(applied.source(), name)));
            bySource = found;
        }
        TableName name = table.base().name();
        TableName old = bySource.get(table.id());
        if (lake.find(table.cdc().name())
                .filter(other -> new CdcTable(other).definition().isEmpty())
                .isPresent()) {
            throw taken(table, table.cdc().name());
        }
        if (old == null || lake.find(old).isEmpty()) {
            BaseTable.create(lake, table.id(), table.contract(), table.base());
        } else {
            if (lake.find(Generator.cdcName(old)).isPresent()) {
                lake.rename(Generator.cdcName(old), table.cdc().name());
            }
            lake.rename(old, name);
        }
        bySource.put(table.id(), name);
        return new BaseTable(lake.load(name));
    }

    private static AccreteException taken(ProjectTable table, TableName name) {
        return AccreteException.usage(
                "the lake has a table " + name + " that is not a copy of "
                        + table.config().label(),
                "choose another name with `table:` in " + table.config().sinkFile());
    }
}
