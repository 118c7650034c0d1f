package dev.accrete.ingest;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads with a consumer of its own, since Flink's source cannot go back in one partition without a restart. */
record KafkaBacklog(Map<String, String> kafka) implements Backlog {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaBacklog.class);
    private static final Duration LONGEST_READ = Duration.ofSeconds(2);

    @Override
    public Map<TopicPartition, Long> read(
            Map<TopicPartition, Long> from, Map<TopicPartition, Long> to, Consumer<Message> out) {
        Map<String, Object> settings = new HashMap<>(kafka);
        settings.putAll(Map.of(
                "isolation.level", "read_committed",
                "auto.offset.reset", "earliest",
                "allow.auto.create.topics", "false",
                "enable.auto.commit", "false",
                "fetch.max.wait.ms", "50"));
        Map<TopicPartition, Long> next = new HashMap<>(from);
        Set<TopicPartition> unfinished = new HashSet<>(from.keySet());
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(from.keySet());
            from.forEach(consumer::seek);
            Instant deadline = Instant.now().plus(LONGEST_READ);
            while (!unfinished.isEmpty() && Instant.now().isBefore(deadline)) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                    if (record.value() != null) {
                        out.accept(Message.of(record));
                    }
                    TopicPartition partition = new TopicPartition(record.topic(), record.partition());
                    next.put(partition, record.offset() + 1);
                    if (record.offset() + 1 >= requireNonNull(to.get(partition)) && unfinished.remove(partition)) {
                        consumer.pause(List.of(partition));
                    }
                }
            }
            // The position has also moved if the messages have expired.
            for (TopicPartition partition : unfinished) {
                try {
                    next.put(partition, consumer.position(partition, Duration.ZERO));
                } catch (TimeoutException e) {
                    LOG.info("Kafka has not told where {} begins: {}", partition, e.getMessage());
                }
            }
        }
        return next;
    }
}
