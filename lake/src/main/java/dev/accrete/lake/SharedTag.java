package dev.accrete.lake;

import dev.accrete.core.schema.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** One tag for a snapshot of each of several tables. Iceberg commits to one table at a time, so this is safe to repeat. */
public record SharedTag(int version, String name, List<Target> targets) {
    /** {@code maxAgeMillis} counts from the snapshot, as in Iceberg, and is absent if the tag is to stay. */
    public record Target(
            TableName table, long snapshot, @Nullable Long maxAgeMillis) {
        public static Target current(Lake lake, TableName name, Optional<Duration> keepFor) {
            Snapshot current = lake.load(name).currentSnapshot();
            long age = Math.max(0, System.currentTimeMillis() - current.timestampMillis());
            return new Target(
                    name,
                    current.snapshotId(),
                    keepFor.map(kept -> age + kept.toMillis()).orElse(null));
        }

        private Optional<Table> find(Lake lake) {
            return lake.find(table).filter(found -> found.snapshot(snapshot) != null);
        }
    }

    /** Tags them all, or none if one of the snapshots has gone. Returns whether they are tagged. */
    public boolean apply(Lake lake) {
        boolean whole = targets.stream().allMatch(target -> target.find(lake).isPresent());
        for (Target target : targets) {
            if (whole) {
                tag(lake.load(target.table), target);
            } else {
                target.find(lake)
                        .filter(table -> table.refs().containsKey(name))
                        .ifPresent(
                                table -> table.manageSnapshots().removeTag(name).commit());
            }
        }
        return whole;
    }

    private void tag(Table table, Target target) {
        if (!table.refs().containsKey(name)) {
            ManageSnapshots refs = table.manageSnapshots().createTag(name, target.snapshot);
            (target.maxAgeMillis == null ? refs : refs.setMaxRefAgeMs(name, target.maxAgeMillis)).commit();
        }
    }
}
