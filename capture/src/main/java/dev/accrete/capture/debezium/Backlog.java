package dev.accrete.capture.debezium;

import dev.accrete.capture.debezium.Transactions.Transaction;
import dev.accrete.core.schema.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** Sorts the events of many partitions into one batch's transactions, and keeps those that belong to later batches. */
final class Backlog {
    /** One table's part of one transaction. */
    private record Part(String transaction, TableName table) {}

    private record Held(long offset, Event event) {}

    /** What a topic has shown that has no place in the log. */
    record Sign(String topic, Event event) {}

    private final Map<TopicPartition, List<Held>> later = new HashMap<>();
    private final Map<Part, NavigableMap<Long, Event.Row>> rows = new HashMap<>();
    private final Map<String, Set<TableName>> tablesOf = new HashMap<>();

    /** The parts in which two changes have one number, as when a restarted connector counts from 1 again. */
    private final Set<Part> renumbered = new HashSet<>();

    private final Set<Event.Uncounted> uncounted = new LinkedHashSet<>();
    private final Set<Sign> signs = new LinkedHashSet<>();
    private Batch batch = Batch.after(Frontier.NONE, List.of());

    /** Forgets the last batch's events. */
    void open(Batch next) {
        batch = next;
        rows.clear();
        tablesOf.clear();
        renumbered.clear();
        uncounted.clear();
        signs.clear();
        Map<TopicPartition, List<Held>> waiting = Map.copyOf(later);
        later.clear();
        waiting.forEach((partition, events) -> events.forEach(held -> add(partition, held.offset, held.event)));
    }

    void add(TopicPartition partition, long offset, Event event) {
        if (batch.precedes(event)) {
            later.computeIfAbsent(partition, first -> new ArrayList<>()).add(new Held(offset, event));
        } else if (event instanceof Event.Row row) {
            if (batch.ids().contains(row.transaction())) {
                add(row);
            }
        } else if (event instanceof Event.Uncounted other) {
            uncounted.add(other);
        } else {
            // One sign will do for all of a snapshot's messages.
            signs.add(new Sign(partition.topic(), event instanceof Event.Snapshot ? new Event.Snapshot(0) : event));
        }
    }

    private void add(Event.Row row) {
        Part part = new Part(row.transaction(), row.table());
        tablesOf.computeIfAbsent(row.transaction(), first -> new HashSet<>()).add(row.table());
        Event.Row known = rows.computeIfAbsent(part, first -> new TreeMap<>()).putIfAbsent(row.number(), row);
        if (known != null
                && !(known.origin().equals(row.origin()) && known.operation().equals(row.operation()))) {
            renumbered.add(part);
        }
    }

    /** The first offset that a later batch needs. A partition that has one has given all that it has of this batch. */
    Optional<Long> firstLater(TopicPartition partition) {
        return Optional.ofNullable(later.get(partition)).map(held -> held.get(0).offset);
    }

    void forget(TopicPartition partition) {
        later.remove(partition);
    }

    Set<TableName> tablesOf(Transaction transaction) {
        return tablesOf.getOrDefault(transaction.id(), Set.of());
    }

    /** In the order of the log, and each once. */
    List<Event.Row> rows(Transaction transaction, TableName table) {
        return List.copyOf(numbered(transaction, table).values());
    }

    /** All that the batch has of the table, in no order. */
    Stream<Event.Row> rows(TableName table) {
        return batch.transactions().stream().flatMap(transaction -> numbered(transaction, table).values().stream());
    }

    /** Whether the table's changes are exactly those that the transaction counts. */
    boolean isWhole(Transaction transaction, TableName table) {
        NavigableMap<Long, Event.Row> found = numbered(transaction, table);
        long count = transaction.counts().getOrDefault(collection(table), 0L);
        return found.size() == count
                && (count == 0 || (found.firstKey() == 1 && found.lastKey() == count))
                && !renumbered.contains(new Part(transaction.id(), table));
    }

    private NavigableMap<Long, Event.Row> numbered(Transaction transaction, TableName table) {
        return rows.getOrDefault(new Part(transaction.id(), table), new TreeMap<>());
    }

    /** Debezium's name for a table. */
    static String collection(TableName table) {
        return table.database() + "." + table.table();
    }

    /** In the order of the log. Those that share a place keep the order they came in. */
    List<Event.Uncounted> uncounted() {
        boolean oneLane =
                uncounted.stream().map(event -> event.place().lane()).distinct().count() < 2;
        return uncounted.stream()
                .sorted(Comparator.<Event.Uncounted>comparingLong(
                                event -> oneLane ? 0 : event.place().time())
                        .thenComparingLong(event -> event.place().number()))
                .toList();
    }

    Set<Sign> signs() {
        return signs;
    }
}
