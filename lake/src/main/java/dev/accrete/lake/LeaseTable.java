package dev.accrete.lake;

import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.StoredFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Says which controller has a project, in the one place that controllers on different machines share. */
public final class LeaseTable {
    private static final String HOLDER = "accrete.holder";

    private final Table table;

    /** The {@code id} is empty while nobody holds the lease. The {@code snapshot} changes with each renewal. */
    public record Holder(String id, long snapshot) {}

    public LeaseTable(Lake lake, String project) {
        TableName name = new TableName(Lake.OWN_NAMESPACE, "lease_" + project);
        table = lake.find(name)
                .orElseGet(() -> lake.newTable(
                                name, new Schema(Types.NestedField.optional(1, "unused", Types.StringType.get())))
                        .withProperty(Schemas.VERSION, String.valueOf(StoredFormat.LEASE.version()))
                        .withProperty("write.metadata.delete-after-commit.enabled", "true")
                        .withProperty("write.metadata.previous-versions-max", "2")
                        .create());
        Schemas.requireKnownVersion(StoredFormat.LEASE, table);
    }

    public Holder holder() {
        table.refresh();
        Schemas.requireKnownVersion(StoredFormat.LEASE, table);
        return holder(table.currentSnapshot());
    }

    private static Holder holder(@Nullable Snapshot snapshot) {
        return snapshot == null
                ? new Holder("", 0)
                : new Holder(snapshot.summary().getOrDefault(HOLDER, ""), snapshot.snapshotId());
    }

    /**
     * Gives the lease to {@code id}, or returns false if its holder is no longer the one that was seen. The holder is kept
     * in a snapshot, because a REST catalog detects conflicting snapshots but not conflicting properties.
     */
    public boolean pass(Holder seen, String id) {
        try {
            table.newFastAppend()
                    .set(HOLDER, id)
                    .validateWith(history -> holder(table.currentSnapshot()).equals(seen))
                    .commit();
        } catch (ValidationException taken) {
            return false;
        }
        // Expiry is skipped when the lease is given up, because the process is ending and Iceberg's threads are gone.
        if (!id.isEmpty()) {
            table.expireSnapshots()
                    .expireOlderThan(Long.MAX_VALUE)
                    .retainLast(2)
                    .commit();
        }
        return true;
    }
}
