package dev.accrete.lake;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.state.ReadPurpose;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.StoredFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;

/**
 * The rows of a base table's first read, in their final files. They gather on a branch, where no reader of the table sees
 * them, until the log has made them a state that the source had.
 */
public final class FirstLoad {
    public static final String BRANCH = "accrete_load";
    private static final String STATE = "accrete.load";
    private static final int VERSION = StoredFormat.FIRST_LOAD.version();

    private final Table table;

    /**
     * What each of the branch's snapshots says of the load so far.
     *
     * @param lost how many values became null because their column cannot hold them
     */
    public record State(int version, ReadPurpose purpose, ReadProgress progress, long lost) {}

    private record Versioned(int version) {}

    public FirstLoad(Table table) {
        this.table = table;
    }

    /** Empty if no load is under way, or if another release began it in its own format. It then starts again. */
    public Optional<State> state() {
        return Optional.ofNullable(table.snapshot(BRANCH))
                .map(head -> head.summary().get(STATE))
                .filter(text -> Json.read(text, Versioned.class).version == VERSION)
                .map(text -> Json.read(text, State.class));
    }

    /** It changes with each round of the load. */
    public long snapshotId() {
        return table.snapshot(BRANCH).snapshotId();
    }

    public void begin(ReadPurpose purpose) {
        discard();
        SnapshotUpdate<?> start = table.newFastAppend();
        start.validateWith(history -> !history.iterator().hasNext());
        commit(start, new State(VERSION, purpose, ReadProgress.NONE, 0));
    }

    /** Commits a round, unless another has been committed since this one began. With {@code anew}, its files replace all. */
    public void add(List<DataFile> files, boolean anew, ReadProgress progress, long lost) {
        State before = state().orElseThrow();
        long head = snapshotId();
        OverwriteFiles round = table.newOverwrite();
        files.forEach(round::addFile);
        if (anew) {
            round.overwriteByRowFilter(Expressions.alwaysTrue());
        }
        round.validateWith(history ->
                history.iterator().hasNext() && history.iterator().next().snapshotId() == head);
        commit(round, new State(VERSION, before.purpose, progress, lost + (anew ? 0 : before.lost)));
    }

    private static void commit(SnapshotUpdate<?> update, State state) {
        update.toBranch(BRANCH);
        update.set(STATE, Json.write(state));
        update.commit();
    }

    /** A stand-in for the base table whose current rows are the load's. What is committed to it stays in memory. */
    public Table draft() {
        long head = snapshotId();
        Transaction draft = table.newTransaction();
        draft.manageSnapshots().setCurrentSnapshot(head).commit();
        if (table.currentSnapshot() != null || table.snapshot(BRANCH) == null || snapshotId() != head) {
            throw new ValidationException("%s", "another controller has moved the table's first load");
        }
        return new org.apache.iceberg.BaseTable(operations(draft.table()), table.name());
    }

    /** Makes the {@link #draft}'s one new snapshot, which has the watermark, the table's first current one. */
    public void publish(Table draft, Map<String, String> properties) {
        Snapshot merged = draft.currentSnapshot();
        TableMetadata before = operations(table).current();
        ValidationException.check(
                BaseTable.isOwn(merged) && requireNonNull(merged.parentId()) == snapshotId(),
                "the log was not merged into the load in one snapshot");
        operations(table)
                .commit(
                        before,
                        TableMetadata.buildFrom(before)
                                // Moving the branch first has a REST catalog check that it is still where it was.
                                .setBranchSnapshot(merged, BRANCH)
                                .setBranchSnapshot(merged.snapshotId(), SnapshotRef.MAIN_BRANCH)
                                .removeRef(BRANCH)
                                .setProperties(properties)
                                .build());
        table.refresh();
        discard();
    }

    /** Removes the branch and the load's snapshots, with the files that no published snapshot has. */
    public void discard() {
        List<Long> rounds = StreamSupport.stream(table.snapshots().spliterator(), false)
                .filter(snapshot -> snapshot.summary().containsKey(STATE))
                .map(Snapshot::snapshotId)
                .toList();
        if (table.refs().containsKey(BRANCH)) {
            table.manageSnapshots().removeBranch(BRANCH).commit();
        }
        if (!rounds.isEmpty()) {
            // Iceberg would also expire whatever is older than five days.
            ExpireSnapshots expiry = table.expireSnapshots().expireOlderThan(0);
            rounds.forEach(expiry::expireSnapshotId);
            expiry.commit();
        }
    }

    private static TableOperations operations(Table table) {
        return ((HasTableOperations) table).operations();
    }
}
