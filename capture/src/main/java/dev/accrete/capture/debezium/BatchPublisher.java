package dev.accrete.capture.debezium;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.debezium.Transactions.Transaction;
import dev.accrete.core.event.Position;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Json;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/** Puts a batch into the stream, as the log's own events would go. A position counts what has been published. */
final class BatchPublisher {
    private final ChangeStream stream;
    private final Changes changes;

    /** The tables that have been held for missing changes in this batch. Once in a batch is enough. */
    private final Set<TableName> told = new HashSet<>();

    private Progress progress;

    /** The progress at the last boundary, which is what a mark stores. */
    private Progress atBoundary;

    BatchPublisher(ChangeStream stream, Changes changes, Progress start) {
        this.stream = stream;
        this.changes = changes;
        progress = start;
        atBoundary = start;
        stream.remember(() -> Json.write(atBoundary));
    }

    long rollbacks() {
        return progress.rollbacks();
    }

    Frontier passed() {
        return progress.passed();
    }

    /** The followed tables whose changes are not all there. */
    Set<TableName> unfinished(Batch batch, Backlog backlog) {
        Map<String, TableName> named = byCollection();
        Set<TableName> unfinished = new HashSet<>();
        for (Transaction transaction : batch.transactions()) {
            concerned(transaction, backlog, named).stream()
                    .filter(table -> stream.shapeOf(table) != null && !backlog.isWhole(transaction, table))
                    .forEach(unfinished::add);
        }
        return unfinished;
    }

    private Map<String, TableName> byCollection() {
        Map<String, TableName> named = new HashMap<>();
        stream.published().forEach(table -> named.put(Backlog.collection(table), table));
        return named;
    }

    private Set<TableName> concerned(Transaction transaction, Backlog backlog, Map<String, TableName> named) {
        Set<TableName> concerned = new TreeSet<>(backlog.tablesOf(transaction));
        transaction.counts().keySet().stream()
                .filter(named::containsKey)
                .map(named::get)
                .forEach(concerned::add);
        concerned.removeIf(table -> !stream.publishes(table));
        return concerned;
    }

    /**
     * @param offsets where to resume after the batch
     * @param rollbacks the server's count of XA rollbacks, at a time before the batch's end
     * @param tablesIn the tables that a topic is about
     */
    void publish(
            Batch batch,
            Backlog backlog,
            Map<String, Long> offsets,
            long rollbacks,
            Function<String, Set<TableName>> tablesIn) {
        told.clear();
        changes.prepare(backlog);
        stream.begin(batch.transactions().get(0).place().time());
        Map<TableName, String> doubts = new TreeMap<>();
        if (rollbacks != progress.rollbacks() && rollbacks > 0) {
            known().forEach(table ->
                    doubts.put(table, "an XA transaction was rolled back, whose rows Debezium may have sent"));
        }
        backlog.signs().forEach(sign -> heed(sign, tablesIn.apply(sign.topic()), doubts));
        Map<String, TableName> named = byCollection();
        Deque<Event.Uncounted> uncounted = new ArrayDeque<>(backlog.uncounted());
        int left = batch.transactions().size();
        for (Transaction transaction : batch.transactions()) {
            while (!uncounted.isEmpty()
                    && (left == 1 || !uncounted.getFirst().place().isAfter(transaction.place()))) {
                publishFirst(uncounted);
            }
            stream.begin(transaction.place().time());
            String gap = transaction.gap();
            if (gap != null) {
                known().forEach(table -> changes.incomplete(table, gap));
            }
            concerned(transaction, backlog, named).forEach(table -> publish(transaction, table, backlog));
            progress = progress.after(transaction);
            if (--left > 0 || !doubts.isEmpty()) {
                end(transaction.place().time(), false);
            }
        }
        // A comparison takes on trust the changes that come after its cause, so that goes last.
        stream.begin(batch.time());
        doubts.forEach(changes::doubt);
        progress = progress.with(offsets, rollbacks);
        end(batch.time(), true);
    }

    private List<TableName> known() {
        return stream.published().stream()
                .filter(table -> stream.shapeOf(table) != null)
                .sorted()
                .toList();
    }

    private void heed(Backlog.Sign sign, Set<TableName> concerned, Map<TableName, String> doubts) {
        for (TableName table : known()) {
            if (!concerned.contains(table)) {
                continue;
            }
            if (sign.event() instanceof Event.Unreadable unreadable) {
                told.add(table);
                changes.incomplete(table, "a message in " + sign.topic() + " " + unreadable.why());
            } else {
                doubts.put(table, "Debezium has taken a snapshot, as it does when it has lost its place in the log");
            }
        }
    }

    private void publish(Transaction transaction, TableName table, Backlog backlog) {
        if (stream.shapeOf(table) != null && !backlog.isWhole(transaction, table) && told.add(table)) {
            changes.incomplete(
                    table,
                    "its topic does not have the changes that a transaction counts, as when it is compacted, expired or filtered");
        }
        List<Event.Row> rows = backlog.rows(transaction, table);
        for (int i = 0; i < rows.size(); i++) {
            Event.Row row = rows.get(i);
            switch (row.operation()) {
                case "c" -> changes.row(table, null, row);
                case "u" -> changes.row(table, row, row);
                case "t" -> changes.truncate(table);
                case "d" -> {
                    // Debezium sends a change of key as a delete and an insert, of which the insert may lack large
                    // values.
                    boolean changesKey = i + 1 < rows.size()
                            && rows.get(i + 1).operation().equals("c")
                            && rows.get(i + 1).origin().equals(row.origin());
                    changes.row(table, row, changesKey ? rows.get(++i) : null);
                }
                default -> changes.incomplete(table, "a message in its topic has an operation that is not known");
            }
        }
    }

    private void publishFirst(Deque<Event.Uncounted> uncounted) {
        Event.Uncounted event = uncounted.removeFirst();
        List<Event.Statement> parts = new ArrayList<>();
        if (event instanceof Event.Statement first) {
            parts.add(first);
            while (uncounted.peekFirst() instanceof Event.Statement next
                    && next.place().equals(first.place())) {
                uncounted.removeFirst();
                parts.add(next);
            }
        }
        if (progress.hasHandled(event)) {
            return;
        }
        boolean late = progress.passed().isPast(event.place());
        stream.begin(event.place().time());
        if (event instanceof Event.Truncate truncate && !late) {
            changes.truncate(truncate.table());
        } else if (event instanceof Event.Truncate truncate) {
            hold(truncate.table(), "a TRUNCATE arrived after later transactions");
        } else if (event instanceof Event.Stray stray) {
            hold(stray.table(), "a change arrived that is in no transaction");
        } else {
            Map<TableName, Shape> before = new HashMap<>();
            known().forEach(table -> before.compute(table, (name, none) -> stream.shapeOf(table)));
            changes.statement(parts);
            before.entrySet().removeIf(table -> table.getValue().equals(stream.shapeOf(table.getKey())));
            if (late && !before.isEmpty()) {
                // A base table that has passed one of a transaction's schema events counts as past them all.
                end(event.place().time(), false);
                stream.begin(event.place().time());
                before.keySet().forEach(table -> hold(table, "its DDL arrived after later transactions"));
            }
        }
        progress = progress.after(event);
        end(event.place().time(), false);
    }

    private void hold(TableName table, String why) {
        if (stream.publishes(table) && told.add(table)) {
            changes.incomplete(table, why);
        }
    }

    private void end(long time, boolean endsBatch) {
        if (changes.tryToEnd(time, endsBatch)) {
            atBoundary = progress;
            Position next =
                    Position.of(stream.position().epoch(), stream.position().number() + 1);
            stream.end(next, next);
        }
    }
}
