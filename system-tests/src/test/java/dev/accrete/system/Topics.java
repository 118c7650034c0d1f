package dev.accrete.system;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A running project's own Kafka, seen from outside. */
record Topics(Accrete accrete) {
    Map<String, Object> settings() {
        return Map.of(
                "bootstrap.servers", accrete.read(".accrete/kafka/address").strip(), "enable.metrics.push", "false");
    }

    private KafkaConsumer<String, String> consumer() {
        return new KafkaConsumer<>(settings(), new StringDeserializer(), new StringDeserializer());
    }

    /** Those of the topics whose names contain this. */
    List<TopicPartition> partitions(String part) {
        try (KafkaConsumer<String, String> consumer = consumer()) {
            return consumer.listTopics().values().stream()
                    .flatMap(List::stream)
                    .filter(partition -> partition.topic().contains(part)
                            && !partition.topic().startsWith("__"))
                    .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                    .toList();
        }
    }

    /** Every key and value, committed or not. */
    String content(String part) {
        List<TopicPartition> partitions = partitions(part);
        StringBuilder content = new StringBuilder();
        try (KafkaConsumer<String, String> consumer = consumer()) {
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                consumer.poll(Duration.ofMillis(100))
                        .forEach(record -> content.append(record.key())
                                .append(record.value())
                                .append('\n'));
            }
        }
        return content.toString();
    }

    /** How many records and transaction markers there are, as a reader with this isolation level sees. */
    long size(String part, String isolation) {
        Map<String, Object> settings = new HashMap<>(settings());
        settings.put("isolation.level", isolation);
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            return consumer.endOffsets(partitions(part)).values().stream()
                    .mapToLong(Long::longValue)
                    .sum();
        }
    }

    /** Drops every record, as the end of their retention does. */
    void expire(String part) {
        try (Admin admin = Admin.create(settings())) {
            Map<TopicPartition, RecordsToDelete> all = partitions(part).stream()
                    .collect(Collectors.toMap(partition -> partition, partition -> RecordsToDelete.beforeOffset(-1)));
            admin.deleteRecords(all)
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        }
    }
}
