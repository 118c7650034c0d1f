package dev.accrete.control.table;

import dev.accrete.control.project.Ownership;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.Generator;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.schema.Versions;
import dev.accrete.core.state.AppliedState;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.CdcTable;
import dev.accrete.lake.FirstLoad;
import dev.accrete.lake.HistoryTable;
import dev.accrete.lake.Lake;
import dev.accrete.lake.StagingTable;
import dev.accrete.plan.action.ReadKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds or creates a table's Iceberg tables, and never takes over one that is not its own. */
public final class LakeTables {
    private final Lake lake;
    private final Ownership ownership;
    /** The lake's base tables by their sources, listed when the first table is missing. */
    private final Map<TableId, TableName> bySource = new ConcurrentHashMap<>();

    private volatile boolean listed;

    /** {@code history} is absent unless the base table is to have one, and has. */
    public record Found(
            BaseTable base, CdcTable cdc, @Nullable HistoryTable history) {}

    public LakeTables(Lake lake, Ownership ownership) {
        this.lake = lake;
        this.ownership = ownership;
    }

    /** Empty unless the base and CDC tables exist, and need no more from {@link #createOrRename}. */
    Optional<Found> find(ProjectTable table) {
        if (table.config().sink().formerly() != null
                && lake.find(table.base().name())
                        .filter(found -> isFormer(table, new BaseTable(found)))
                        .isPresent()) {
            return Optional.empty();
        }
        Optional<BaseTable> base = base(table).filter(found -> !ownership.hasToClaim(found));
        return cdc(table).flatMap(cdc -> base.map(found -> new Found(found, cdc, history(table, found))));
    }

    private @Nullable HistoryTable history(ProjectTable table, BaseTable base) {
        return base.applied().orElseThrow().definition().history()
                ? HistoryTable.find(lake, table.lakeName()).orElse(null)
                : null;
    }

    /** A table that exists under another name was renamed in sink.yaml. */
    public void createOrRename(ProjectTable table) {
        TableName name = table.base().name();
        String owner = ownership.project().settings().id();
        takeOverFormer(table);
        if (base(table).isEmpty()) {
            Optional<TableName> old = earlierName(table.id());
            if (old.isEmpty()) {
                create(table, owner);
            } else {
                ownership.require(new BaseTable(lake.load(old.get())), old.get());
                if (lake.find(Generator.cdcName(old.get())).isPresent()) {
                    lake.rename(Generator.cdcName(old.get()), table.cdc().name());
                }
                if (HistoryTable.find(lake, old.get()).isPresent()) {
                    lake.rename(Versions.name(old.get()), Versions.name(name));
                }
                lake.rename(old.get(), name);
            }
            bySource.put(table.id(), name);
        }
        base(table).filter(ownership::hasToClaim).ifPresent(base -> base.setOwner(owner));
        if (cdc(table).isEmpty()) {
            CdcTable.create(lake, table.cdc());
        }
    }

    private void create(ProjectTable table, String owner) {
        try {
            BaseTable.create(lake, table.id(), table.contract(), table.base(), owner);
        } catch (RuntimeException e) {
            // The same fault may have hidden the table's earlier name from the listing.
            listed = false;
            throw e;
        }
    }

    /** A table that the source has renamed gets the lake table of its earlier name, unless it has one. */
    private void takeOverFormer(ProjectTable table) {
        TableName formerly = table.config().sink().formerly();
        if (formerly == null || earlierName(table.id()).isPresent()) {
            return;
        }
        TableId former = new TableId(table.id().source(), formerly);
        earlierName(former).ifPresent(name -> {
            BaseTable base = new BaseTable(lake.load(name));
            if (isFormer(table, base) && ownership.owns(base)) {
                base.handOver(table.id());
                bySource.remove(former);
                bySource.put(table.id(), name);
            }
        });
    }

    private static boolean isFormer(ProjectTable table, BaseTable base) {
        return base.applied()
                .filter(applied -> applied.following() == AppliedState.Following.OFFBOARDED
                        && applied.source().source().equals(table.id().source())
                        && applied.source().name().equals(table.config().sink().formerly()))
                .isPresent();
    }

    /** Has the table's next onboarding rebuild it. Returns false for one that was refused as another's, which is left as it is. */
    public boolean leave(ProjectTable table) {
        Optional<BaseTable> base = lake.find(table.base().name())
                .or(() -> earlierName(table.id()).map(lake::load))
                .map(BaseTable::new);
        if (base.filter(found -> !ownership.owns(found)).isPresent()) {
            return false;
        }
        base.filter(found -> found.applied()
                        .filter(applied -> applied.source().equals(table.id()))
                        .isPresent())
                .ifPresent(BaseTable::markOffboarded);
        dropWorkingCopies(table);
        return true;
    }

    /** Where a rollout is tried. */
    public static TableName trialTable(TableId table) {
        return StagingTable.nameFor(table, "trial");
    }

    /** Drops the copies of the table's rows that a read or a trial has left, as one does that is cut short. */
    public void dropWorkingCopies(ProjectTable table) {
        ReadKind.STAGED.forEach(kind -> lake.drop(Observation.stagingTable(table.id(), kind)));
        lake.drop(trialTable(table.id()));
        lake.find(table.base().name()).map(FirstLoad::new).ifPresent(FirstLoad::discard);
    }

    private Optional<TableName> earlierName(TableId table) {
        if (!listed) {
            mayBeBaseTables(lake.tables())
                    .forEach(name -> sourceOf(name).ifPresent(source -> bySource.putIfAbsent(source, name)));
            listed = true;
        }
        return Optional.ofNullable(bySource.get(table))
                .filter(name -> lake.find(name).isPresent());
    }

    /**
     * Those that have a CDC table, so that other people's are not opened: Iceberg tries an unreadable one for over a minute.
     * A CDC table with no base table may be from a rename that was cut short, and then any table may be its own.
     */
    private static List<TableName> mayBeBaseTables(List<TableName> all) {
        Set<TableName> names = Set.copyOf(all);
        List<TableName> paired = all.stream()
                .filter(name -> names.contains(Generator.cdcName(name)))
                .toList();
        long cdcTables = all.stream()
                .filter(name -> name.database().endsWith(Generator.CDC_ENDING))
                .count();
        return paired.size() == cdcTables ? paired : all;
    }

    /** Empty for a table that is not Accrete's. One that cannot even be read is taken for someone else's. */
    private Optional<TableId> sourceOf(TableName name) {
        return lake.unlessRefused(name, () -> lake.find(name).flatMap(table -> new BaseTable(table).applied()))
                .flatMap(applied -> applied.map(AppliedState::source));
    }

    private Optional<BaseTable> base(ProjectTable table) {
        Optional<BaseTable> base = lake.find(table.base().name()).map(BaseTable::new);
        if (base.isPresent()
                && base.get()
                        .applied()
                        .filter(applied -> applied.source().equals(table.id()))
                        .isEmpty()) {
            throw taken(table, table.base().name());
        }
        base.ifPresent(found -> ownership.require(found, table.base().name()));
        return base;
    }

    private Optional<CdcTable> cdc(ProjectTable table) {
        Optional<CdcTable> cdc = lake.find(table.cdc().name()).map(CdcTable::new);
        if (cdc.isPresent() && cdc.get().definition().isEmpty()) {
            throw taken(table, table.cdc().name());
        }
        return cdc;
    }

    private static AccreteException taken(ProjectTable table, TableName name) {
        return AccreteException.usage(
                "the lake has a table " + name + " that is not a copy of "
                        + table.config().label(),
                "choose another name with `table:` in " + table.config().sinkFile());
    }
}
