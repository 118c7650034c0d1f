package dev.accrete.lake;

import dev.accrete.core.settings.Policy;
import dev.accrete.core.state.Hold;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;

/** The tags that keep a base table as it was before each change that discarded something, and the way back to one. */
public final class KeptSnapshots {
    private static final String PREFIX = "accrete_before_";
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyyMMdd_HHmmss_SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final BaseTable base;
    private final Table table;

    KeptSnapshots(BaseTable base) {
        this.base = base;
        table = base.iceberg();
    }

    /** Tags the table as it is, and returns the tag. That expires if the table has a policy, since nobody then looks at each. */
    public Optional<String> add(Policy policy) {
        return Optional.ofNullable(table.currentSnapshot()).map(snapshot -> {
            String name = PREFIX + TIME.format(Instant.ofEpochMilli(snapshot.timestampMillis()));
            ManageSnapshots refs = base.tag(table.manageSnapshots(), name, snapshot);
            if (policy.decidesAnything() && !table.refs().containsKey(name)) {
                // Iceberg counts a tag's age from its snapshot.
                long age = System.currentTimeMillis() - snapshot.timestampMillis();
                refs.setMaxRefAgeMs(name, age + Policy.TAGS_LAST.toMillis());
            }
            refs.commit();
            return name;
        });
    }

    /** Oldest first. */
    public List<String> tags() {
        return table.refs().keySet().stream()
                .filter(name -> name.startsWith(PREFIX))
                .sorted()
                .toList();
    }

    /** Lets those that are older than this expire. */
    public void releaseBefore(Instant limit) {
        tags().stream()
                .filter(tag -> table.snapshot(tag).timestampMillis() < limit.toEpochMilli())
                .forEach(tag -> table.manageSnapshots().removeTag(tag).commit());
    }

    /** Gives the table the rows and the columns of a tag, in one commit, and holds it there until it is rebuilt. */
    public void restore(String tag, Hold hold) {
        // A restore is the only commit that may move the watermark back, so it bypasses FencedOperations.
        TableOperations operations = ((FencedOperations) ((HasTableOperations) table).operations()).table();
        TableMetadata now = operations.refresh();
        Snapshot snapshot = table.snapshot(tag);
        Map<String, String> properties =
                new HashMap<>(base.applied().orElseThrow().restored().asProperties());
        properties.putAll(hold.asProperties());
        operations.commit(
                now,
                TableMetadata.buildFrom(now)
                        .setCurrentSchema(snapshot.schemaId())
                        // The table's buckets may be by a column that it did not have then, and nothing is written
                        // until the rebuild.
                        .setDefaultPartitionSpec(PartitionSpec.unpartitioned())
                        .setDefaultSortOrder(SortOrder.unsorted())
                        .setBranchSnapshot(snapshot.snapshotId(), SnapshotRef.MAIN_BRANCH)
                        .setProperties(properties)
                        .removeProperties(Set.of(BaseTable.COMPLETE))
                        .build());
    }
}
