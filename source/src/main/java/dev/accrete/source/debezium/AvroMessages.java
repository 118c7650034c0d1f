package dev.accrete.source.debezium;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.text.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Reads Avro in Confluent's framing: a zero, four bytes that number the schema in the registry, and the record. */
final class AvroMessages {
    static final byte MAGIC = 0;

    private static final int HEADER = 5;
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private final Rest registry;
    private final Map<Integer, Known> schemas = new HashMap<>();

    private record Known(GenericDatumReader<Object> reader, Map<String, Message.Field> fields) {}

    AvroMessages(Rest registry) {
        this.registry = registry;
    }

    /** A registry that cannot be reached fails the read and not the message, which is then read again. */
    Message read(byte[] bytes) throws Message.Unreadable {
        try {
            Known known = known(ByteBuffer.wrap(bytes).getInt(1));
            Object record = known.reader.read(
                    null, DecoderFactory.get().binaryDecoder(bytes, HEADER, bytes.length - HEADER, null));
            return new Message(json(record), known.fields);
        } catch (IOException | AvroRuntimeException | IndexOutOfBoundsException | UnsupportedOperationException e) {
            throw new Message.Unreadable("is not Avro of its schema");
        }
    }

    private Known known(int id) throws Message.Unreadable {
        Known known = schemas.get(id);
        if (known == null) {
            Schema schema = fetch(
                    "/schemas/ids/" + id,
                    new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false),
                    new HashSet<>());
            known = new Known(new GenericDatumReader<>(schema), fields(schema));
            schemas.put(id, known);
        }
        return known;
    }

    /** The parser has to meet the schemas that this one refers to first, and each only once. */
    private Schema fetch(String path, Schema.Parser parser, Set<String> met) throws Message.Unreadable {
        JsonNode entry = registry.get(path)
                .orElseThrow(() -> new Message.Unreadable("has a schema that " + registry + " does not know"));
        for (JsonNode reference : entry.path("references")) {
            String other =
                    "/subjects/" + Endpoint.encode(reference.path("subject").asText()) + "/versions/"
                            + reference.path("version").asInt();
            if (met.add(other)) {
                fetch(other, parser, met);
            }
        }
        return parser.parse(entry.path("schema").asText());
    }

    private static Map<String, Message.Field> fields(Schema envelope) {
        Map<String, Message.Field> fields = new HashMap<>();
        Optional.ofNullable(notNull(envelope).getField("after")).stream()
                .flatMap(after -> notNull(after.schema()).getFields().stream())
                .forEach(column -> {
                    Schema type = notNull(column.schema());
                    JsonNode properties = Json.MAPPER.valueToTree(type.getObjectProps());
                    fields.put(
                            column.name(),
                            new Message.Field(
                                    type.getType().getName(),
                                    requireNonNullElse(type.getProp("connect.name"), ""),
                                    properties
                                            .path("connect.parameters")
                                            .path("scale")
                                            .asInt()));
                });
        return fields;
    }

    private static Schema notNull(Schema schema) {
        return schema.isUnion()
                ? schema.getTypes().stream()
                        .filter(type -> type.getType() != Schema.Type.NULL)
                        .findFirst()
                        .orElse(schema)
                : schema;
    }

    private static JsonNode json(@Nullable Object value) {
        if (value instanceof GenericRecord record) {
            ObjectNode object = NODES.objectNode();
            record.getSchema().getFields().forEach(field -> object.set(field.name(), json(record.get(field.pos()))));
            return object;
        }
        if (value instanceof Collection<?> elements) {
            ArrayNode array = NODES.arrayNode();
            elements.forEach(element -> array.add(json(element)));
            return array;
        }
        if (value instanceof ByteBuffer buffer) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.get(bytes);
            return NODES.textNode(Base64.getEncoder().encodeToString(bytes));
        }
        if (value instanceof Float number) {
            return NODES.numberNode(number);
        }
        if (value instanceof Double number) {
            return NODES.numberNode(number);
        }
        if (value instanceof Number number) {
            return NODES.numberNode(number.longValue());
        }
        if (value instanceof Boolean truth) {
            return NODES.booleanNode(truth);
        }
        return value == null ? NODES.nullNode() : NODES.textNode(value.toString());
    }
}
