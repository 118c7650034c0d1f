package dev.accrete.cli;

import dev.accrete.core.settings.Debezium;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of `init` that name the topics of a Debezium connector. */
final class DebeziumOptions {
    @Option(
            names = "--debezium",
            required = true,
            paramLabel = "kafka://HOST:PORT/PREFIX",
            description = "The brokers, and the connector's topic.prefix.")
    String topics = "";

    @Option(
            names = "--connect",
            paramLabel = "URL",
            description = "Kafka Connect's REST address, at which the connector's settings are checked.")
    @Nullable
    String connect;

    @Option(names = "--registry", paramLabel = "URL", description = "The schema registry, if the messages are Avro.")
    @Nullable
    String registry;

    @Option(
            names = "--connector-setting",
            paramLabel = "NAME=VALUE",
            description = "States a setting that the connector has, and that its messages do not show.")
    Map<String, String> connector = new HashMap<>();

    @Option(
            names = "--kafka-property",
            paramLabel = "NAME=VALUE",
            description = "For the Kafka client, such as security.protocol=SASL_SSL. Write a secret as $${NAME}.")
    Map<String, String> properties = new HashMap<>();

    Debezium settings() {
        return Debezium.at(topics, connect, registry, connector, properties);
    }
}
