package dev.accrete.core.settings;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.PartitionBy;
import dev.accrete.core.schema.SortKey;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.Span;
import dev.accrete.core.types.LakeType;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class JsonSchemasTest {
    @Test
    void theSchemasForEditorsHaveExactlyTheSettingsThatAreRead() throws IOException {
        for (Map.Entry<String, Class<?>> file : Map.<String, Class<?>>of(
                        "accrete", Settings.class, "sink", Sink.class, "schema", Contract.class)
                .entrySet()) {
            compare(
                    Json.MAPPER.readTree(Files.readString(Path.of("../schemas", file.getKey() + ".json"))),
                    file.getValue());
        }
    }

    private static void compare(JsonNode schema, Type type) {
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            compare(
                    schema.get(arguments.length == 1 ? "items" : "additionalProperties"),
                    arguments[arguments.length - 1]);
        } else if (type instanceof Class<?> record
                && record.isRecord()
                && !Set.of(Span.class, Policy.class, LakeType.class, PartitionBy.class, SortKey.class)
                        .contains(record)) {
            Map<String, Type> settings = Arrays.stream(record.getRecordComponents())
                    .collect(Collectors.toMap(
                            part -> part.getName().replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT),
                            part -> part.getGenericType()));
            assertThat(schema.path("properties").propertyStream().map(Map.Entry::getKey))
                    .as(record.getName())
                    .containsExactlyInAnyOrderElementsOf(settings.keySet());
            settings.forEach((name, inner) -> compare(schema.get("properties").get(name), inner));
        } else {
            assertThat(schema.has("properties")).isFalse();
        }
    }
}
