package dev.accrete.capture.debezium;

import dev.accrete.capture.debezium.Transactions.Transaction;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Transactions that are gathered and published together.
 *
 * @param reached the frontier after the last of them
 */
record Batch(List<Transaction> transactions, Set<String> ids, Frontier reached) {
    static Batch after(Frontier passed, List<Transaction> transactions) {
        Frontier reached = passed;
        for (Transaction transaction : transactions) {
            reached = reached.with(transaction.place());
        }
        return new Batch(
                transactions, transactions.stream().map(Transaction::id).collect(Collectors.toSet()), reached);
    }

    /** Whether the event belongs to a later batch. */
    boolean precedes(Event event) {
        if (event instanceof Event.Snapshot snapshot) {
            return snapshot.time() >= time();
        }
        return event instanceof Event.Row row
                ? !ids.contains(row.transaction()) && !reached.covers(row.place())
                : event instanceof Event.Uncounted other && !reached.isPast(other.place());
    }

    long time() {
        return transactions.get(transactions.size() - 1).place().time();
    }
}
