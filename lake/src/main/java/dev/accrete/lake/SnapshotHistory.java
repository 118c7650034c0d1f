package dev.accrete.lake;

import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.SnapshotUtil;

/** Bounds what a table's commits leave in its metadata, all of which each later commit and each reader has to go through. */
public final class SnapshotHistory {
    /** Iceberg joins a table's manifests in the commit that brings them to this many. Its own default is 100. */
    static final String MOST_MANIFESTS = "6";

    private static final long NO_SNAPSHOT = -1;

    private SnapshotHistory() {}

    /** It lets an eighth more gather, since expiring one snapshot costs nearly as much as expiring many. */
    public static boolean isLongerThan(Table table, int mostSnapshots) {
        return ancestors(table).size() - mostSnapshots > mostSnapshots / 8;
    }

    /** Expires the oldest snapshots, but for those that are tagged, and deletes the files that only they have. */
    public static void shorten(Table table, int mostSnapshots) {
        // A table that an earlier release created lacks the property.
        if (!table.properties().containsKey(TableProperties.MANIFEST_MIN_MERGE_COUNT)) {
            table.updateProperties()
                    .set(TableProperties.MANIFEST_MIN_MERGE_COUNT, MOST_MANIFESTS)
                    .commit();
        }
        if (isLongerThan(table, mostSnapshots)) {
            expire(table, ancestors(table).get(mostSnapshots - 1).timestampMillis());
        }
    }

    /** Expires the snapshots from before this time, but for the current and the tagged ones, and deletes the files that only they have. */
    public static void expire(Table table, long beforeMillis) {
        ExpireSnapshots expiry = table.expireSnapshots().expireOlderThan(beforeMillis);
        if (TableStatistics.isFormat3(table)) {
            // Iceberg's quick cleanup deletes a file of deletion vectors once any of them is replaced, though the
            // others are in use.
            // Naming a snapshot, even one that does not exist, makes it look at what the remaining snapshots need.
            expiry.expireSnapshotId(NO_SNAPSHOT);
        }
        expiry.commit();
    }

    /** The newest first. */
    private static List<Snapshot> ancestors(Table table) {
        return StreamSupport.stream(SnapshotUtil.currentAncestors(table).spliterator(), false)
                .toList();
    }
}
