package dev.accrete.source.debezium;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Debezium;
import dev.accrete.source.ReadinessProblem;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;

/** What a connector's topics, and their last messages, show to be wrong with its settings. */
final class TopicFaults {
    private static final int SAMPLED_TOPICS = 5;
    private static final int SAMPLED_OFFSETS = 10;
    private static final Duration LONGEST_READ = Duration.ofSeconds(10);
    private static final Duration LONGEST_QUIET = Duration.ofMinutes(5);

    private final Topics topics;
    private final ConnectorSettings settings;
    private final Messages messages;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Map<String, List<PartitionInfo>> existing;
    private final List<ReadinessProblem> problems = new ArrayList<>();

    private TopicFaults(Topics topics, ConnectorSettings settings, KafkaConsumer<byte[], byte[]> consumer) {
        this.topics = topics;
        this.settings = settings;
        this.consumer = consumer;
        messages = new Messages(topics.debezium());
        existing = consumer.listTopics();
    }

    /** {@code now} is by the source's clock. */
    static List<ReadinessProblem> of(Debezium debezium, ConnectorSettings settings, boolean sendsDdl, Instant now) {
        Topics topics = new Topics(debezium);
        try (KafkaConsumer<byte[], byte[]> consumer = topics.consumer()) {
            TopicFaults faults = new TopicFaults(topics, settings, consumer);
            faults.checkTransactions(now);
            if (sendsDdl) {
                faults.checkStatements();
            }
            faults.checkRows();
            return faults.problems;
        } catch (KafkaException e) {
            throw AccreteException.from(e, "check the brokers' address, and the client's properties")
                    .about(debezium.toString());
        }
    }

    private void checkTransactions(Instant now) {
        String topic = topics.transactions();
        if (!existing.containsKey(topic)) {
            problems.add(ConnectorFaults.noTransactions("the account sees no topic " + topic));
            if (settings.live() == null) {
                problems.add(ConnectorFaults.noHeartbeats("no transaction has been sent"));
            }
            return;
        }
        requireOnePartition(topic);
        Optional<Message> last = last(
                topic,
                why -> problems.add(
                        new ReadinessProblem(
                                "the last message of " + topic + " " + why,
                                "use Kafka Connect's JsonConverter, or Avro in Confluent's framing with its registry named by --registry")));
        if (settings.get("heartbeat.action.query").isEmpty()
                && settings.live() == null
                && last.filter(message -> message.payload().path("ts_ms").asLong()
                                > now.minus(LONGEST_QUIET).toEpochMilli())
                        .isEmpty()) {
            problems.add(ConnectorFaults.noHeartbeats(topic + " has no transaction of the last five minutes"));
        }
        if (last.filter(message -> message.fields() == null).isPresent()) {
            new TreeSet<>(ConnectorSettings.MODES.keySet())
                    .stream()
                            .filter(name -> settings.mode(name).isEmpty())
                            .forEach(name -> problems.add(new ReadinessProblem(
                                    "the messages have no schemas, so they do not show " + name,
                                    "name Kafka Connect with --connect, or state it: --connector-setting " + name + "="
                                            + ConnectorSettings.MODES.get(name) + ", if it has its default")));
        }
    }

    private void checkStatements() {
        if (existing.containsKey(topics.statements())) {
            requireOnePartition(topics.statements());
        } else {
            problems.add(new ReadinessProblem(
                    "the account sees no topic " + topics.statements() + ", which has the DDL",
                    "set include.schema.changes=true on the connector"));
        }
    }

    private void requireOnePartition(String topic) {
        if (requireNonNull(existing.get(topic)).size() > 1) {
            problems.add(new ReadinessProblem(
                    topic + " has several partitions, and so no order", "create it again, with one partition"));
        }
    }

    /** One message that is wrong holds only its table, so a setting is blamed only if no sampled topic is right. */
    private void checkRows() {
        List<Message> sample = existing.keySet().stream()
                .filter(topic ->
                        topic.startsWith(topics.debezium().prefix() + ".") && !topic.equals(topics.transactions()))
                .sorted()
                .limit(SAMPLED_TOPICS)
                .flatMap(topic -> last(topic, unreadable -> {}).stream())
                .toList();
        if (!sample.isEmpty() && sample.stream().noneMatch(Message::isChangeEvent)) {
            problems.add(
                    new ReadinessProblem(
                            "the tables' messages are flattened, and so lack their transactions",
                            "remove ExtractNewRecordState from the connector's transforms, or run a second connector without it"));
        }
    }

    /** The last message of the topic's first partition that is no tombstone. */
    private Optional<Message> last(String topic, Consumer<String> unreadable) {
        TopicPartition partition = new TopicPartition(topic, 0);
        consumer.assign(List.of(partition));
        long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
        long first =
                requireNonNull(consumer.beginningOffsets(List.of(partition)).get(partition));
        consumer.seek(partition, Math.max(first, end - SAMPLED_OFFSETS));
        byte[] last = null;
        Instant deadline = Instant.now().plus(LONGEST_READ);
        while (consumer.position(partition) < end && Instant.now().isBefore(deadline)) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                last = record.value() == null ? last : record.value();
            }
        }
        try {
            return last == null ? Optional.empty() : Optional.of(messages.read(last));
        } catch (Message.Unreadable e) {
            unreadable.accept(String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }
}
