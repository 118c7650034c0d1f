package dev.accrete.source.debezium;

import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Debezium;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The names of a connector's topics, and the clients that read them. No client joins a group or creates a topic. */
public record Topics(Debezium debezium) {
    public String transactions() {
        return debezium.prefix() + ".transaction";
    }

    /** Only MySQL's connector writes it. */
    public String statements() {
        return debezium.prefix();
    }

    public String of(TableName table) {
        return (debezium.prefix() + "." + table.database() + "." + table.table())
                .chars()
                .map(letter ->
                        letter < 128 && (Character.isLetterOrDigit(letter) || ".-".indexOf(letter) >= 0) ? letter : '_')
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }

    public Map<String, Object> clientSettings() {
        Map<String, Object> settings = new HashMap<>(debezium.properties());
        settings.put(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, debezium.kafka());
        settings.put(ConsumerConfig.ENABLE_METRICS_PUSH_CONFIG, false);
        settings.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 30_000);
        return settings;
    }

    public KafkaConsumer<byte[], byte[]> consumer() {
        Map<String, Object> settings = clientSettings();
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        // A fetch that waits for one partition keeps back the next, for another.
        settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100);
        settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 2_000);
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }
}
