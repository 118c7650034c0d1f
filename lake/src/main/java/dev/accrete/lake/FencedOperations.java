package dev.accrete.lake;

import dev.accrete.core.event.Watermark;
import dev.accrete.core.state.AppliedState;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Refuses any commit that would move a base table's watermark back, or repeat a round of a read. Iceberg validates a
 * write only against its own scan, so a controller that was replaced while it was frozen could otherwise put old rows
 * over newer ones, or double them. It also refuses a watermark on top of another writer's rows, which would hide them.
 */
public record FencedOperations(TableOperations table) implements TableOperations {
    /** Puts the fence around a base table or a staging table, and returns any other table as it is. */
    public static Table guard(Table table) {
        return table instanceof org.apache.iceberg.BaseTable real
                        && (table.properties().containsKey(AppliedState.PROPERTY) || StagingTable.isStaging(table))
                ? new org.apache.iceberg.BaseTable(new FencedOperations(real.operations()), table.name())
                : table;
    }

    @Override
    public void commit(TableMetadata before, TableMetadata after) {
        BaseTable.requireKnownFormat(before.properties(), before.location());
        Lineage lineage = Lineage.of(before);
        Optional<Watermark> had = lineage.watermark();
        if (StagingTable.isOvertaken(before, after)
                || (had.isPresent()
                        && Lineage.of(after)
                                .watermark()
                                .filter(next -> had.get().reached().isAfter(next.reached()))
                                .isPresent())) {
            throw new ValidationException("%s", "another controller has moved the table further than this write would");
        }
        if (had.isPresent() && buildsOn(before, after)) {
            lineage.outsideWrite().ifPresent(change -> {
                throw new ValidationException("%s", change);
            });
        }
        table.commit(before, after);
    }

    /** Whether the commit gives a watermark to rows that are there. A rebuild keeps none, so its snapshot has no parent. */
    private static boolean buildsOn(TableMetadata before, TableMetadata after) {
        Snapshot added = after.currentSnapshot();
        return added != null
                && before.snapshot(added.snapshotId()) == null
                && added.parentId() != null
                && BaseTable.isOwn(added);
    }

    @Override
    public TableMetadata current() {
        return table.current();
    }

    @Override
    public TableMetadata refresh() {
        return table.refresh();
    }

    @Override
    public FileIO io() {
        return table.io();
    }

    @Override
    public EncryptionManager encryption() {
        return table.encryption();
    }

    @Override
    public String metadataFileLocation(String name) {
        return table.metadataFileLocation(name);
    }

    @Override
    public LocationProvider locationProvider() {
        return table.locationProvider();
    }

    @Override
    public TableOperations temp(TableMetadata uncommitted) {
        return table.temp(uncommitted);
    }
}
