package dev.accrete.source.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Debezium;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a Debezium connector's settings.
 *
 * @param stated by a person, or kept by `init`
 * @param live all that Kafka Connect has for the connector; null if it is not asked
 */
public record ConnectorSettings(
        Map<String, String> stated, @Nullable Map<String, String> live) {
    public static final String DECIMALS = "decimal.handling.mode";
    public static final String TIMES = "time.precision.mode";
    public static final String BINARY = "binary.handling.mode";

    /** The settings that say how values are spelled, with Debezium's defaults. MySQL's for times is a variant of this one. */
    static final Map<String, String> MODES = Map.of(DECIMALS, "precise", TIMES, "adaptive", BINARY, "bytes");

    /** Asks Kafka Connect, if its address is known. */
    public static ConnectorSettings of(Debezium debezium) {
        if (debezium.connect() == null) {
            return new ConnectorSettings(debezium.connector(), null);
        }
        Rest connect = new Rest("connect", debezium.connect());
        List<JsonNode> found = connect.get("/connectors?expand=info").stream()
                .flatMap(JsonNode::valueStream)
                .map(connector -> connector.path("info").path("config"))
                .filter(config -> config.path("topic.prefix").asText().equals(debezium.prefix()))
                .toList();
        // A worker that is starting answers before it has its connectors, so this may pass by itself.
        if (found.isEmpty()) {
            throw AccreteException.broken(
                    connect + " has no connector whose topic.prefix is " + debezium.prefix(),
                    "wait if Kafka Connect is starting; else check `connect` and `prefix` under `debezium`");
        }
        if (found.size() > 1) {
            throw AccreteException.usage(
                    connect + " has " + found.size() + " connectors whose topic.prefix is " + debezium.prefix(),
                    "give the connector a prefix that is its alone");
        }
        Map<String, String> live = new HashMap<>();
        found.get(0)
                .forEachEntry((name, value) -> live.put(name, value.asText("").strip()));
        return new ConnectorSettings(debezium.connector(), live);
    }

    /** Empty if the setting has its default, or is not known. */
    public Optional<String> get(String name) {
        return Optional.ofNullable(live != null && live.containsKey(name) ? live.get(name) : stated.get(name))
                .filter(value -> !value.isEmpty());
    }

    boolean is(String name, String value) {
        return get(name).filter(value::equalsIgnoreCase).isPresent();
    }

    /** One of the {@link #MODES}, in small letters. Empty if it is not known. */
    public Optional<String> mode(String name) {
        return Optional.ofNullable(live == null ? stated.get(name) : live.getOrDefault(name, MODES.get(name)))
                .map(mode -> mode.toLowerCase(Locale.ROOT));
    }

    /** What was stated, and the modes as they are now. */
    public Map<String, String> toKeep() {
        Map<String, String> kept = new HashMap<>(stated);
        MODES.keySet().forEach(name -> mode(name).ifPresent(mode -> kept.put(name, mode)));
        return kept;
    }

    /** Whether the connector sends the table's changes. Empty if that is not known. */
    public Optional<Boolean> captures(TableName table) {
        if (live == null
                && get("table.include.list").isEmpty()
                && get("table.exclude.list").isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(lists("table", table.database() + "." + table.table())
                && lists("database", table.database())
                && lists("schema", table.database()));
    }

    private boolean lists(String what, String name) {
        return get(what + ".include.list").map(list -> matches(list, name)).orElse(true)
                && !get(what + ".exclude.list").map(list -> matches(list, name)).orElse(false);
    }

    private static boolean matches(String patterns, String name) {
        return Arrays.stream(patterns.split("(?<!\\\\),(?![^{\\[(]*[}\\])])", -1))
                .anyMatch(pattern -> Pattern.compile(pattern.strip(), Pattern.CASE_INSENSITIVE)
                        .matcher(name)
                        .matches());
    }

    public String publication() {
        String name = get("publication.name").orElse("dbz_publication");
        if (!name.matches("\\w+")) {
            throw AccreteException.usage(
                    "the connector's publication.name is '" + name + "'", "use only letters, digits and _");
        }
        return name;
    }

    /** Without the settings, among which is the connector's password. */
    @Override
    public String toString() {
        return "a connector's settings";
    }
}
