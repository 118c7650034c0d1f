package dev.accrete.source.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.settings.Debezium;
import dev.accrete.core.text.Json;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Reads messages in JSON, with or without schemas, and in Avro. */
public final class Messages {
    private static final int MOST_SCHEMAS = 10_000;

    private final Optional<AvroMessages> avro;

    /** Every message repeats its schema, and those that are held in memory share one copy. */
    private final Map<JsonNode, Map<String, Message.Field>> schemas = new HashMap<>();

    public Messages(Debezium debezium) {
        avro = Optional.ofNullable(debezium.registry()).map(url -> new AvroMessages(new Rest("registry", url)));
    }

    public Message read(byte[] bytes) throws Message.Unreadable {
        if (bytes.length > 0 && bytes[0] == AvroMessages.MAGIC) {
            return avro.orElseThrow(() -> new Message.Unreadable("is Avro, and no schema registry is named"))
                    .read(bytes);
        }
        JsonNode message;
        try {
            message = Json.MAPPER.readTree(bytes);
        } catch (IOException e) {
            throw new Message.Unreadable("is neither JSON nor Avro");
        }
        if (message.size() != 2 || !message.has("schema") || !message.has("payload")) {
            return new Message(message, null);
        }
        if (schemas.size() > MOST_SCHEMAS) {
            schemas.clear();
        }
        JsonNode row = message.path("schema")
                .path("fields")
                .valueStream()
                .filter(field -> field.path("field").asText().equals("after"))
                .findFirst()
                .orElse(Json.MAPPER.missingNode());
        return new Message(message.path("payload"), schemas.computeIfAbsent(row, Messages::fields));
    }

    private static Map<String, Message.Field> fields(JsonNode row) {
        Map<String, Message.Field> fields = new HashMap<>();
        for (JsonNode field : row.path("fields")) {
            fields.put(
                    field.path("field").asText(),
                    new Message.Field(
                            field.path("type").asText(),
                            field.path("name").asText(),
                            field.path("parameters").path("scale").asInt()));
        }
        return fields;
    }
}
