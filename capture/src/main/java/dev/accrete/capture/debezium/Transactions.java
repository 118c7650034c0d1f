package dev.accrete.capture.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns the transaction topic's messages into each transaction once, in commit order. A connector that restarts sends
 * again all that came after its last stored offset.
 */
final class Transactions {
    /**
     * @param counts how many changes it has to each table, by Debezium's name for the table
     * @param gap why transactions before this one may be lost; null if none is
     */
    record Transaction(
            String id,
            Place place,
            Map<String, Long> counts,
            @Nullable String gap) {}

    private final Set<String> begun = new HashSet<>();
    private Frontier seen;

    /** A replay goes through the last transaction that was seen, before it comes to a new one. */
    private boolean replaying;

    private @Nullable String gap;

    Transactions(Frontier seen) {
        this.seen = seen;
    }

    void unreadable(String why) {
        gap = "a message in Debezium's transaction topic " + why;
    }

    Optional<Transaction> accept(JsonNode message) {
        String status = message.path("status").asText();
        String id = Place.transaction(message.path("id").asText());
        Place place;
        try {
            place = Place.ofTransaction(
                    message.path("id").asText(), message.path("ts_ms").asLong());
        } catch (IllegalArgumentException e) {
            unreadable("names no transaction");
            return Optional.empty();
        }
        if (status.equals("BEGIN")) {
            begun.add(id);
            return Optional.empty();
        }
        if (!status.equals("END")) {
            unreadable("is neither BEGIN nor END");
            return Optional.empty();
        }
        begun.remove(id);
        Place last = seen.last();
        if (seen.covers(place)) {
            replaying = last == null || place.isAfter(last) || last.isAfter(place);
            return Optional.empty();
        }
        // Before the first transaction, a replay of earlier ones cannot be told from new ones.
        if (last != null && (replaying || !begun.isEmpty())) {
            gap = replaying
                    ? "Debezium's transactions went back in the log and did not come the same way again"
                    : "Debezium began a transaction and never ended it";
        }
        Map<String, Long> counts = new HashMap<>();
        for (JsonNode table : message.path("data_collections")) {
            counts.put(
                    table.path("data_collection").asText(),
                    table.path("event_count").asLong());
        }
        Transaction transaction = new Transaction(id, place, counts, gap);
        seen = seen.with(place);
        begun.clear();
        replaying = false;
        gap = null;
        return Optional.of(transaction);
    }
}
