package dev.accrete.capture.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.debezium.Message;
import java.util.Optional;
import java.util.Set;

/** What a message of a table's topic, or of MySQL's schema topic, means for capture. */
sealed interface Event {
    /** A change that its transaction counts. {@code number} counts those of one table in it, from 1. */
    record Row(Place place, TableName table, String transaction, long number, Message message) implements Event {
        String operation() {
            return message.payload().path("op").asText();
        }

        /** Where the log has it. The two halves of a change of key have the same. */
        String origin() {
            JsonNode source = message.payload().path("source");
            return source.has("lsn") ? source.path("lsn").asText() : source.path("pos") + "/" + source.path("row");
        }
    }

    /** Something between two transactions. Nothing counts it, so only its own place tells a repeat of it. */
    sealed interface Uncounted extends Event {
        Place place();
    }

    record Statement(Place place, String database, String sql) implements Uncounted {}

    record Truncate(Place place, TableName table) implements Uncounted {}

    record Stray(Place place, TableName table) implements Uncounted {}

    /** The connector is reading everything again, as it does when it has lost its place. */
    record Snapshot(long time) implements Event {}

    record Unreadable(String why) implements Event {}

    /** Empty for a message that tells nothing, as those of an incremental snapshot. */
    static Optional<Event> of(Message message) {
        JsonNode payload = message.payload();
        JsonNode source = payload.path("source");
        String snapshot = source.path("snapshot").asText("false");
        if (!Set.of("", "false").contains(snapshot)) {
            return snapshot.equals("incremental")
                    ? Optional.empty()
                    : Optional.of(new Snapshot(source.path("ts_ms").asLong()));
        }
        try {
            if (payload.path("ddl").isTextual()) {
                return Optional.of(new Statement(
                        Place.ofStatement(source),
                        payload.path("databaseName").asText(""),
                        payload.path("ddl").asText()));
            }
            return Optional.of(
                    message.isChangeEvent()
                            ? change(message)
                            : new Unreadable("is no change event, as after the transform ExtractNewRecordState"));
        } catch (IllegalArgumentException e) {
            return Optional.of(new Unreadable("has no place in the log, as without provide.transaction.metadata=true"));
        }
    }

    private static Event change(Message message) {
        JsonNode source = message.payload().path("source");
        JsonNode transaction = message.payload().path("transaction");
        TableName table = new TableName(
                source.path(source.has("schema") ? "schema" : "db").asText(),
                source.path("table").asText());
        if (!transaction.isObject()) {
            return message.payload().path("op").asText().equals("t")
                    ? new Truncate(Place.ofStatement(source), table)
                    : new Stray(Place.ofStatement(source), table);
        }
        String id = transaction.path("id").asText();
        return new Row(
                Place.ofChange(source, id),
                table,
                Place.transaction(id),
                transaction.path("data_collection_order").asLong(),
                message);
    }
}
