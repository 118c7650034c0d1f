package dev.accrete.core.text;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import dev.accrete.core.AccreteException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Reads a project's YAML strictly, and says in a user's words what is wrong with it. */
public final class YamlReader {
    private static final int MAX_NESTING = 20;

    static final YAMLMapper MAPPER = YAMLMapper.builder(YAMLFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_NESTING)
                            .build())
                    .build())
            .propertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE)
            .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .enable(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
            .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
            .build();

    private YamlReader() {}

    /** A file with no settings in it reads as one with every default. */
    public static <T> T read(String file, String text, Class<T> type) {
        try {
            try (JsonParser strict = new Strict(file, MAPPER.getFactory().createParser(text))) {
                T value = MAPPER.readValue(strict, type);
                if (value != null) {
                    return value;
                }
            } catch (JsonProcessingException refused) {
                // What comes later in the file may be the better explanation, such as a newer version.
                if (hasContent(file, text)) {
                    throw refused;
                }
            }
            return MAPPER.readValue(hasContent(file, text) ? text : "{}", type);
        } catch (JsonProcessingException e) {
            throw explain(file, e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean hasContent(String file, String text) throws IOException {
        boolean content = false;
        try (JsonParser parser = new Strict(file, MAPPER.getFactory().createParser(text))) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                content |= token.isStructStart()
                        || (token != JsonToken.VALUE_NULL && !parser.getText().isEmpty());
            }
        }
        return content;
    }

    /** Refuses a newer format, and what Jackson would silently misread: a repeated key or an alias. */
    private static final class Strict extends JsonParserDelegate {
        private final String file;
        private final YAMLParser parser;
        private final Deque<Set<String>> blocks = new ArrayDeque<>();

        Strict(String file, YAMLParser parser) {
            super(parser);
            this.file = file;
            this.parser = parser;
        }

        @Override
        public @Nullable JsonToken nextToken() throws IOException {
            JsonToken token = parser.nextToken();
            if (token == JsonToken.START_OBJECT) {
                blocks.push(new TreeSet<>(String.CASE_INSENSITIVE_ORDER));
            } else if (token == JsonToken.END_OBJECT) {
                blocks.pop();
            } else if (token == JsonToken.FIELD_NAME && !blocks.getFirst().add(parser.getText())) {
                throw AccreteException.usage(
                        place(file, parser.currentTokenLocation()) + ": '" + parser.getText() + "' is set twice",
                        "keep one of them");
            }
            if (token != null
                    && token.isScalarValue()
                    && parser.getParsingContext().getNestingDepth() == 1
                    && "version".equalsIgnoreCase(parser.currentName())) {
                StoredFormat.PROJECT_FILE.requireKnown(parser.getValueAsLong(), file);
            }
            // Jackson would take an alias for the text of its name.
            if (parser.isCurrentAlias()) {
                throw AccreteException.usage(
                        place(file, parser.currentTokenLocation()) + ": *" + parser.getText() + " is a YAML alias",
                        "write the value out, or quote it if the * is part of it");
            }
            return token;
        }
    }

    private static AccreteException explain(String file, JsonProcessingException failure) {
        if (failure.getCause() instanceof MarkedYAMLException syntax) {
            return AccreteException.usage(
                    file + ":" + (syntax.getProblemMark().getLine() + 1) + ": broken YAML: " + syntax.getProblem(),
                    "check the indentation (spaces, not tabs), quotes and brackets at that line or just above it");
        }
        if (failure instanceof StreamConstraintsException || failure.getCause() instanceof StreamConstraintsException) {
            return AccreteException.usage(
                    file + " has more than " + MAX_NESTING
                            + " levels of nesting, or a name or a number of great length",
                    "check its indentation and brackets; docs/settings.md has an example of each setting");
        }
        String place = place(file, failure.getLocation());
        if (!(failure instanceof JsonMappingException mapping)) {
            return AccreteException.usage(place + ": broken YAML: " + failure.getOriginalMessage(), "correct the file");
        }
        String path = mapping.getPath().stream()
                .map(step -> requireNonNullElse(step.getFieldName(), Integer.toString(step.getIndex() + 1)))
                .collect(joining("."));
        if (mapping instanceof UnrecognizedPropertyException unknown) {
            // Jackson reports these at the end of the enclosing block, so its line would mislead.
            return AccreteException.usage(
                    file + ": unknown setting '" + path + "'",
                    "the valid ones there are: "
                            + unknown.getKnownPropertyIds().stream()
                                    .map(String::valueOf)
                                    .sorted()
                                    .collect(joining(", ")));
        }
        String subject = path.isEmpty() ? file : file + ": " + path;
        if (mapping.getCause() instanceof AccreteException known) {
            return known.about(subject);
        }
        if (mapping instanceof InvalidNullException) {
            return AccreteException.usage(subject + " is empty", "give it a value, or remove it");
        }
        if (mapping instanceof MismatchedInputException mismatch && mismatch.getTargetType() != null) {
            return AccreteException.usage(
                    place + ": " + (path.isEmpty() ? "the file" : path) + " must be "
                            + describe(mismatch.getTargetType()),
                    "correct the value; docs/settings.md has an example of each");
        }
        Throwable cause = mapping instanceof ValueInstantiationException ? mapping.getCause() : null;
        return AccreteException.usage(
                subject + ": " + (cause == null ? mapping.getOriginalMessage() : cause.getMessage()),
                "correct the file");
    }

    private static String describe(Class<?> type) {
        if (type == Boolean.class || type == boolean.class) {
            return "true or false";
        }
        if (Number.class.isAssignableFrom(type) || type.isPrimitive()) {
            return "a whole number";
        }
        if (type == String.class || type.isEnum() || type == Span.class) {
            return "a single value";
        }
        return Collection.class.isAssignableFrom(type) ? "a list" : "one block of 'name: value' lines";
    }

    private static String place(String file, @Nullable JsonLocation location) {
        return location == null || location.getLineNr() < 1 ? file : file + ":" + location.getLineNr();
    }

    /** For the constructors of records that are read from files, where any field can be missing. */
    public static <T> T required(@Nullable T value, String name) {
        if (value == null) {
            throw AccreteException.usage("'" + name + "' is missing", "add it; docs/settings.md has an example");
        }
        return value;
    }

    public static int between(@Nullable Integer value, int fallback, int least, int most, String name) {
        int chosen = requireNonNullElse(value, fallback);
        if (chosen < least || chosen > most) {
            throw AccreteException.usage(name + " is " + chosen, "use a number from " + least + " to " + most);
        }
        return chosen;
    }

    /** Checks a file's {@code version}, which may be left out. {@link #read} has already refused a newer one. */
    public static int version(@Nullable Integer version) {
        if (version != null && version < 1) {
            throw AccreteException.usage(
                    "there is no format version " + version, "write version: " + StoredFormat.PROJECT_FILE.version());
        }
        return StoredFormat.PROJECT_FILE.version();
    }
}
