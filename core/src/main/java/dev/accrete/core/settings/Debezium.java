package dev.accrete.core.settings;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.text.YamlReader;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The topics of a Debezium connector that someone else runs.
 *
 * @param kafka their bootstrap servers
 * @param prefix the connector's topic.prefix
 * @param connect Kafka Connect's REST address, at which the connector's settings are read
 * @param registry the schema registry's address, if the messages are Avro
 * @param connector those of the connector's settings that a person has stated, by Debezium's names
 * @param properties for the Kafka client, such as those of SASL and TLS
 */
public record Debezium(
        String kafka,
        String prefix,
        @Nullable String connect,
        @Nullable String registry,
        Map<String, String> connector,
        Map<String, String> properties) {
    private static final Pattern URL = Pattern.compile("(?i)kafka://([^/]+)/([^/]+)/?");

    public Debezium {
        connector = Map.copyOf(requireNonNullElse(connector, Map.of()));
        properties = Map.copyOf(requireNonNullElse(properties, Map.of()));
        if (!YamlReader.required(kafka, "kafka").replace(", ", ",").matches("[\\w.:,\\[\\]-]+")) {
            throw AccreteException.usage("kafka is no list of servers", "write it as host:port,host:port");
        }
        if (!YamlReader.required(prefix, "prefix").matches("[\\w.-]+")) {
            throw AccreteException.usage(
                    "prefix is empty, or has a character that no topic's name has",
                    "give the connector's topic.prefix");
        }
        if (Stream.of(connect, registry).anyMatch(url -> url != null && !url.matches("(?s)(https?://|\\$\\{).+"))) {
            throw AccreteException.usage("connect or registry is no address", "write it as http://host:port");
        }
    }

    /** From kafka://host:port/PREFIX. */
    public static Debezium at(
            String url,
            @Nullable String connect,
            @Nullable String registry,
            Map<String, String> connector,
            Map<String, String> properties) {
        Matcher parts = URL.matcher(url.strip());
        if (!parts.matches()) {
            throw AccreteException.usage(
                    "the address of Debezium's topics cannot be read",
                    "write it as kafka://host:port/PREFIX, with the connector's topic.prefix");
        }
        return new Debezium(parts.group(1), parts.group(2), connect, registry, connector, properties).withoutSecrets();
    }

    /** Returns this, and fails if it could not stand in a file that git tracks. */
    Debezium withoutSecrets() {
        connector.forEach(Settings::checkNoSecret);
        return withValues((name, value) -> {
            if (value.matches("(?s)https?://[^/]*@.*") && !value.contains("${")) {
                throw AccreteException.usage(
                        name + " has a password in it, in a file that git tracks",
                        "put the password in .env as NAME, and write http://user:${NAME}@host:port");
            }
            return Settings.checkNoSecret(name, value);
        });
    }

    /** A copy in which each value that may have a secret is what {@code change} returns for its name and its value. */
    public Debezium withValues(BinaryOperator<String> change) {
        Map<String, String> changed = new HashMap<>(properties);
        changed.replaceAll(change);
        return new Debezium(
                kafka,
                prefix,
                connect == null ? null : change.apply("connect", connect),
                registry == null ? null : change.apply("registry", registry),
                connector,
                changed);
    }

    /** These settings, and the earlier ones wherever these are silent. */
    public Debezium over(Debezium earlier) {
        return new Debezium(
                kafka,
                prefix,
                connect == null ? earlier.connect : connect,
                registry == null ? earlier.registry : registry,
                over(connector, earlier.connector),
                over(properties, earlier.properties));
    }

    private static Map<String, String> over(Map<String, String> later, Map<String, String> earlier) {
        Map<String, String> both = new HashMap<>(earlier);
        both.putAll(later);
        return both;
    }

    public Debezium withConnector(Map<String, String> stated) {
        return new Debezium(kafka, prefix, connect, registry, stated, properties);
    }

    /** Without the other addresses and the properties, which have secrets once they are filled in. */
    @Override
    public String toString() {
        return "kafka://" + kafka + "/" + prefix;
    }
}
