package dev.accrete.capture.postgres;

import static java.util.Objects.requireNonNull;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.FollowedTable;
import dev.accrete.capture.SourceLog;
import dev.accrete.capture.postgres.CatalogSnapshots.Snapshot;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.Witness;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Relation;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.postgres.LogMessage;
import dev.accrete.source.postgres.PostgresCatalog;
import dev.accrete.source.postgres.SchemaChanges;
import dev.accrete.source.postgres.TableHistory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Turns pgoutput's messages into the stream's transactions. While no trigger watches the DDL, only a snapshot of
 * the catalog proves that no DDL was missed, so all that lies between two snapshots counts as one transaction.
 */
final class WalTransactions {
    private final ChangeStream stream;
    private final String prefix;
    private final CatalogSnapshots snapshots;
    private final SchemaChanges changes = new SchemaChanges(this::shapes);
    private final RowEvents rows;
    private final Set<TableName> reappeared = ConcurrentHashMap.newKeySet();
    private long epoch;
    private @Nullable Witness open;

    /** The state of the trigger that has seen all DDL since the last snapshot; empty if none has. */
    private volatile String trigger = "";

    private @Nullable Snapshot snapshot;
    private @Nullable Map<TableName, Shape> shapes;

    WalTransactions(ChangeStream stream, String prefix, CatalogSnapshots snapshots, PostgresCatalog catalog) {
        this.stream = stream;
        this.prefix = prefix;
        this.snapshots = snapshots;
        rows = new RowEvents(stream, changes, catalog, () -> setTrustedTrigger(""));
    }

    void resume(long logEpoch, String triggerState) {
        epoch = logEpoch;
        setTrustedTrigger(triggerState);
    }

    private void setTrustedTrigger(String triggerState) {
        trigger = triggerState;
        stream.remember(() -> triggerState);
    }

    boolean trustsTrigger(String triggerState) {
        return !trigger.isEmpty() && trigger.equals(triggerState);
    }

    /** Tables that had gone, and whose names are in use again. */
    List<TableName> takeReappeared() {
        List<TableName> taken = List.copyOf(reappeared);
        reappeared.removeAll(taken);
        return taken;
    }

    /** The shapes of the followed tables, as they were before the open transaction. */
    Map<TableName, Shape> shapes() {
        if (shapes == null || !stream.isInTransaction()) {
            Map<TableName, Shape> known = new HashMap<>();
            stream.tables().attached().forEach(table -> known.compute(table.name(), (name, none) -> table.shape()));
            shapes = known;
        }
        return shapes;
    }

    RowEvents rows() {
        return rows;
    }

    void idle(long address) {
        if (!trigger.isEmpty() && !stream.isInTransaction()) {
            stream.skipTo(Position.of(epoch, address));
            stream.idle();
        }
    }

    void accept(LogMessage message) {
        if (message instanceof LogMessage.Row row) {
            rows.publish(row);
        } else if (message instanceof LogMessage.Begin begin) {
            if (!stream.isInTransaction()) {
                shapes = null;
            }
            if (!trigger.isEmpty()) {
                stream.skipTo(Position.of(epoch, begin.commit()));
            }
            open = witness(begin, epoch);
            stream.begin(begin.time());
        } else if (message instanceof LogMessage.Commit commit) {
            commit(Position.of(epoch, commit.end()));
        } else if (message instanceof LogMessage.Columns columns) {
            rows.describe(columns);
        } else if (message instanceof LogMessage.Truncate truncate) {
            changes.truncate(truncate.tables());
        } else if (message instanceof LogMessage.Note note) {
            note(note);
        }
    }

    static Witness witness(LogMessage.Begin begin, long epoch) {
        return new Witness(Position.of(epoch, begin.commit()), begin.time());
    }

    private void note(LogMessage.Note note) {
        if (note.prefix().equals(CatalogSnapshots.PREFIX)) {
            snapshot = snapshots.claim(note.content()).orElse(null);
        } else if (note.prefix().equals(prefix)) {
            changes.report(note.content())
                    .ifPresentOrElse(
                            described -> described.stream()
                                    .filter(table -> stream.tables().get(table.name()) != null
                                            && Optional.ofNullable(shapes().get(table.name()))
                                                    .map(Shape::relation)
                                                    .filter(known -> known.oid() == table.oid())
                                                    .isEmpty())
                                    .forEach(table -> reappeared.add(table.name())),
                            () -> setTrustedTrigger(""));
            changes.histories()
                    .forEach((table, history) ->
                            requireNonNull(stream.tables().get(table)).preview(history.sinceOpening()));
            rows.forgetReaders();
        }
    }

    private void commit(Position end) {
        Snapshot seen = snapshot;
        snapshot = null;
        if (seen != null) {
            setTrustedTrigger(trustsTrigger(seen.trigger()) ? trigger : "");
            if (trigger.isEmpty() && !seen.tables().containsAll(shapes().keySet())) {
                seen.reached().complete(Optional.empty());
                return;
            }
            compare(seen, end);
            setTrustedTrigger(seen.trigger());
        } else if (trigger.isEmpty()) {
            return;
        }
        changes.histories().forEach(this::publishChange);
        if (seen != null || !changes.histories().isEmpty()) {
            rows.forgetReaders();
        }
        changes.histories().clear();
        stream.witness(requireNonNull(open));
        stream.end(end, end);
        if (seen != null) {
            seen.reached().complete(Optional.of(end));
        }
    }

    private void compare(Snapshot seen, Position end) {
        for (TableName table : seen.tables()) {
            Shape found = seen.shapes().get(table);
            Relation relation = found == null ? null : found.relation();
            boolean unpublished = relation != null && relation.membership().isEmpty() && relation.canBePublished();
            if (shapes().containsKey(table)) {
                changes.of(table)
                        .compared(found, !trigger.isEmpty(), seen.admitted().contains(table));
                if (found != null
                        && changes.of(table)
                                .result()
                                .filter(change -> change.after() == null)
                                .isPresent()) {
                    reappeared.add(table);
                }
            } else if (seen.admitted().contains(table) && !unpublished) {
                stream.expect(new SourceLog.Sighting(table, end, found));
            }
        }
    }

    private void publishChange(TableName name, TableHistory history) {
        FollowedTable table = requireNonNull(stream.tables().get(name));
        table.preview(history.sinceOpening());
        history.result()
                .ifPresent(change -> stream.change(
                        name,
                        stream.touched().contains(name)
                                ? change.with(Effect.onTable(Effect.Kind.WITH_ROWS, ""))
                                : change,
                        history.statement()));
    }
}
