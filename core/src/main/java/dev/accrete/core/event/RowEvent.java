package dev.accrete.core.event;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.StoredFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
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

    private static final int JSON_VERSION = 1;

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

        private static final Map<String, Operation> BY_LABEL =
                Arrays.stream(values()).collect(Collectors.toMap(Operation::toString, operation -> operation));

        private final String label = name().toLowerCase(Locale.ROOT);

        public static Operation parse(String label) {
            return requireNonNull(BY_LABEL.get(label));
        }

        @Override
        public String toString() {
            return label;
        }
    }

    /** For a topic. */
    public byte[] encode() {
        return PackedEvent.pack(this);
    }

    /** Version 1, for the CDC table's column of raw events, which people and other programs read. */
    public byte[] asJson() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(512);
        try (JsonGenerator json = Json.MAPPER.createGenerator(bytes)) {
            json.writeStartObject();
            json.writeNumberField("v", JSON_VERSION);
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

    /**
     * Throws an AccreteException for an event of a newer version, which must not be skipped, and another unchecked
     * exception for bytes that are no event. Every version starts with {@code v}, so nothing else is parsed before it.
     */
    public static RowEvent decode(byte[] bytes) {
        if (PackedEvent.isOne(bytes)) {
            return PackedEvent.unpack(bytes);
        }
        String version = null;
        String operation = null;
        String position = null;
        String previous = null;
        Long time = null;
        String schema = null;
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
                    case "v" -> {
                        StoredFormat.ROW_EVENT.requireKnown(json.getValueAsLong(), "the table's change log");
                        version = json.getValueAsString();
                    }
                    case "op" -> operation = json.getValueAsString();
                    case "at" -> position = json.getValueAsString();
                    case "previous" -> previous = json.getValueAsString();
                    case "time" -> time = json.getLongValue();
                    case "schema" -> schema = json.getValueAsString();
                    default -> {}
                }
                json.skipChildren();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (!String.valueOf(JSON_VERSION).equals(version)) {
            throw new IllegalArgumentException("not a row event");
        }
        return new RowEvent(
                Operation.parse(requireNonNull(operation)),
                Position.parse(requireNonNull(position)),
                Position.parse(requireNonNull(previous)),
                requireNonNull(time),
                requireNonNull(schema),
                row,
                old,
                unchanged);
    }
}
