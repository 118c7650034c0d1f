package dev.accrete.source.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message of Debezium's, as its JSON would be with no schema around it.
 *
 * @param fields what its schema says of each column; null if it came with none
 */
public record Message(JsonNode payload, @Nullable Map<String, Field> fields) {
    /**
     * A column's type in a message.
     *
     * @param type as Kafka Connect and Avro both name it, such as {@code bytes}, {@code string} or {@code double}
     * @param name the logical type, such as {@code io.debezium.time.MicroTime}; may be empty
     * @param scale a decimal's
     */
    public record Field(String type, String name, int scale) {}

    /** Bytes that are no message. The reason never quotes them, since they may have masked values. */
    public static final class Unreadable extends Exception {
        private static final long serialVersionUID = 1L;

        Unreadable(String why) {
            super(why);
        }
    }

    public @Nullable Field field(String column) {
        return fields == null ? null : fields.get(column);
    }

    /** False for a message that a transform has flattened. */
    public boolean isChangeEvent() {
        return payload.path("op").isTextual()
                && payload.path("source").path("table").isTextual();
    }
}
