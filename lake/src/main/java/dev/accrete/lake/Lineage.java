package dev.accrete.lake;

import dev.accrete.core.event.Watermark;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots that a table's rows come from. Some are Accrete's, and others may have added theirs.
 *
 * @param tagged the snapshot that the watermark's tag keeps, on a base table
 */
record Lineage(@Nullable Snapshot current, @Nullable Snapshot tagged, Function<Long, Snapshot> byId) {
    static Lineage of(Table table) {
        return new Lineage(table.currentSnapshot(), table.snapshot(BaseTable.WATERMARK_TAG), table::snapshot);
    }

    static Lineage of(TableMetadata table) {
        SnapshotRef tag = table.ref(BaseTable.WATERMARK_TAG);
        return new Lineage(
                table.currentSnapshot(), tag == null ? null : table.snapshot(tag.snapshotId()), table::snapshot);
    }

    /** The newest first, as far as they have not expired. */
    Stream<Snapshot> snapshots() {
        return StreamSupport.stream(ancestors().spliterator(), false);
    }

    private Iterable<Snapshot> ancestors() {
        return current == null ? List.of() : SnapshotUtil.ancestorsOf(current.snapshotId(), byId);
    }

    /** The last snapshot that moved a base table's watermark. */
    Optional<Snapshot> lastOwn() {
        return Stream.concat(snapshots(), Stream.ofNullable(tagged))
                .filter(BaseTable::isOwn)
                .findFirst();
    }

    Optional<Watermark> watermark() {
        return lastOwn().map(BaseTable::watermarkOf);
    }

    /** Describes what someone else has done to a base table's rows, if anything. Compaction does not count. */
    Optional<String> outsideWrite() {
        Snapshot oldest = null;
        for (Snapshot snapshot : ancestors()) {
            oldest = snapshot;
            if (BaseTable.isOwn(snapshot)) {
                break;
            }
            if (!DataOperations.REPLACE.equals(snapshot.operation())) {
                return Optional.of("the lake table's rows were changed from outside Accrete, by snapshot "
                        + snapshot.snapshotId());
            }
        }
        // The log cannot bring such a table back: the events since then may have been trimmed.
        return oldest != null && tagged != null && oldest.sequenceNumber() < tagged.sequenceNumber()
                ? Optional.of(
                        "the lake table was rolled back from outside Accrete, from snapshot " + tagged.snapshotId())
                : Optional.empty();
    }
}
