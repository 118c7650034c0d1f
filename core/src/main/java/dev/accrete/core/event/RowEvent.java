package dev.accrete.core.event;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.accrete.core.text.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One change to one row, as Kafka carries it. A change of key is a delete and an insert.
 *
 * <p>Values are null, whole numbers, doubles or text. Larger numbers, decimals, dates and times are text, and
 * bytes are Base64, so that nothing is lost before the generated transform decides what they become.
 *
 * @param previous the position of the event before it in its partition, by which a reader sees a gap
 * @param time when the source made the change, in epoch milliseconds
 * @param schema the {@link Layout#fingerprint()} of the columns
 * @param row the row after the change, or the deleted row
 * @param old an update's earlier values, for the columns that it changed
 * @param unchanged columns that keep a value which the log does not repeat. In an insert, that is the value of the row
 *     that the event just before it deleted
 */
public record RowEvent(
        Operation operation,
        Position position,
        Position previous,
        long time,
        String schema,
        Map<String, @Nullable Object> row,
        Map<String, @Nullable Object> old,
        List<String> unchanged) {
    /** In a row's image, stands for a value that is {@link #unchanged}. */
    public static final Object UNCHANGED = new Object();

    private static final int VERSION = 1;

    public RowEvent(
            Operation operation,
            Position position,
            Position previous,
            long time,
            String schema,
            Map<String, @Nullable Object> row,
            Map<String, @Nullable Object> old) {
        this(operation, position, previous, time, schema, row, old, List.of());
    }

    public enum Operation {
        INSERT,
        UPDATE,
        DELETE;

        private final String label = name().toLowerCase(Locale.ROOT);

        @Override
        public String toString() {
            return label;
        }
    }

    public byte[] encode() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(512);
        try (JsonGenerator json = Json.MAPPER.createGenerator(bytes)) {
            json.writeStartObject();
            json.writeNumberField("v", VERSION);
            json.writeStringField("op", operation.toString());
            json.writeStringField("at", position.toString());
            json.writeStringField("previous", previous.toString());
            json.writeNumberField("time", time);
            json.writeStringField("schema", schema);
            json.writeFieldName("row");
            WireValues.write(json, row);
            if (!old.isEmpty()) {
                json.writeFieldName("old");
                WireValues.write(json, old);
            }
            if (!unchanged.isEmpty()) {
                json.writeObjectField("unchanged", unchanged);
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Throws an unchecked exception for anything that is not an event of this version. */
    public static RowEvent decode(byte[] bytes) {
        Map<String, String> head = new HashMap<>();
        Map<String, @Nullable Object> row = Map.of();
        Map<String, @Nullable Object> old = Map.of();
        List<String> unchanged = List.of();
        try (JsonParser json = Json.MAPPER.createParser(bytes)) {
            json.nextToken();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                json.nextToken();
                switch (name) {
                    case "row" -> row = WireValues.read(json);
                    case "old" -> old = WireValues.read(json);
                    case "unchanged" -> unchanged = List.of(json.readValueAs(String[].class));
                    default -> head.put(name, json.skipChildren().getText());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (!String.valueOf(VERSION).equals(head.get("v"))) {
            throw new IllegalArgumentException("not a row event of version " + VERSION);
        }
        return new RowEvent(
                Operation.valueOf(requireNonNull(head.get("op")).toUpperCase(Locale.ROOT)),
                Position.parse(requireNonNull(head.get("at"))),
                Position.parse(requireNonNull(head.get("previous"))),
                Long.parseLong(requireNonNull(head.get("time"))),
                requireNonNull(head.get("schema")),
                row,
                old,
                unchanged);
    }
}
