package dev.accrete.capture.debezium;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.AccreteException;
import dev.accrete.engine.threads.Threads;
import dev.accrete.source.debezium.Message;
import dev.accrete.source.debezium.Messages;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Reads the tables' topics and the schema topic, each partition no further than a batch needs. */
final class Partitions {
    private static final Duration LONGEST_STANDSTILL = Duration.ofSeconds(60);

    private final Admin admin;
    private final Consumer<byte[], byte[]> consumer;
    private final Messages messages;
    private final Backlog backlog;

    /** The topics that are read, or will be from their beginning once they exist. */
    private final Set<String> watched = new HashSet<>();

    /** The next offset of each partition. */
    private final Map<TopicPartition, Long> next = new HashMap<>();

    Partitions(Admin admin, Consumer<byte[], byte[]> consumer, Messages messages, Backlog backlog) {
        this.admin = admin;
        this.consumer = consumer;
        this.messages = messages;
        this.backlog = backlog;
    }

    static Optional<TopicDescription> described(KafkaFuture<TopicDescription> topic) {
        try {
            return Optional.of(Threads.join(topic.toCompletionStage().toCompletableFuture()));
        } catch (UnknownTopicOrPartitionException e) {
            return Optional.empty();
        }
    }

    static String key(TopicPartition partition) {
        return partition.topic() + "/" + partition.partition();
    }

    void resume(Set<String> topics, Map<String, Long> offsets) {
        watched.addAll(topics);
        existing(topics).forEach(partition -> next.put(partition, offsets.getOrDefault(key(partition), 0L)));
        assign();
    }

    /** Reads these topics and no others. One that is new here is read from its end. */
    void watch(Set<String> topics) {
        if (topics.equals(watched)) {
            return;
        }
        next.keySet().stream()
                .filter(partition -> !topics.contains(partition.topic()))
                .forEach(backlog::forget);
        next.keySet().removeIf(partition -> !topics.contains(partition.topic()));
        List<TopicPartition> added = existing(
                topics.stream().filter(topic -> !watched.contains(topic)).toList());
        // The client warns of each partition that it is asked about and does not have.
        added.forEach(partition -> next.put(partition, 0L));
        consumer.assign(next.keySet());
        next.putAll(consumer.endOffsets(added));
        watched.retainAll(topics);
        watched.addAll(topics);
        assign();
    }

    boolean exists(String topic) {
        return next.containsKey(new TopicPartition(topic, 0));
    }

    /** Finds the topics that have been created since, and with {@code all} the new partitions of the others too. */
    void discover(boolean all) {
        int known = next.size();
        existing(watched.stream().filter(topic -> all || !exists(topic)).toList())
                .forEach(partition -> next.putIfAbsent(partition, 0L));
        if (next.size() > known) {
            assign();
        }
    }

    private List<TopicPartition> existing(Collection<String> topics) {
        return admin.describeTopics(topics).topicNameValues().values().stream()
                .flatMap(topic -> described(topic).stream())
                .flatMap(topic -> topic.partitions().stream()
                        .map(partition -> new TopicPartition(topic.name(), partition.partition())))
                .toList();
    }

    private void assign() {
        consumer.assign(next.keySet());
        next.forEach(consumer::seek);
    }

    /** Reads each partition to where it ends now, or to its first event of a later batch. */
    void read() {
        Map<TopicPartition, Long> ends = consumer.endOffsets(next.keySet());
        // A topic that was created again is shorter than what was read of it.
        next.keySet().stream()
                .filter(partition -> requireNonNull(ends.get(partition)) < requireNonNull(next.get(partition)))
                .toList()
                .forEach(this::restart);
        Set<TopicPartition> behind = Set.copyOf(next.keySet());
        Instant movedAt = Instant.now();
        while (true) {
            Set<TopicPartition> asked = behind;
            behind = asked.stream()
                    .filter(partition -> requireNonNull(next.get(partition)) < requireNonNull(ends.get(partition))
                            && backlog.firstLater(partition).isEmpty())
                    .collect(Collectors.toSet());
            if (behind.isEmpty()) {
                return;
            }
            consumer.pause(asked);
            consumer.resume(behind);
            if (poll(behind)) {
                movedAt = Instant.now();
            } else if (movedAt.plus(LONGEST_STANDSTILL).isBefore(Instant.now())) {
                throw AccreteException.broken(
                        "Kafka has given nothing of " + behind.iterator().next() + " for a minute",
                        "check its brokers");
            }
        }
    }

    /** Returns whether any partition has moved. */
    private boolean poll(Set<TopicPartition> polled) {
        try {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(200))) {
                // A tombstone follows a delete, and adds nothing to it.
                if (record.value() != null) {
                    event(record.value())
                            .ifPresent(event -> backlog.add(
                                    new TopicPartition(record.topic(), record.partition()), record.offset(), event));
                }
            }
        } catch (OffsetOutOfRangeException e) {
            e.partitions().forEach(this::restart);
        }
        boolean moved = false;
        for (TopicPartition partition : polled) {
            Long position = consumer.position(partition);
            moved |= !position.equals(next.put(partition, position));
        }
        return moved;
    }

    private Optional<Event> event(byte[] bytes) {
        try {
            return Event.of(messages.read(bytes));
        } catch (Message.Unreadable e) {
            return Optional.of(new Event.Unreadable(String.valueOf(e.getMessage())));
        }
    }

    private void restart(TopicPartition partition) {
        long first =
                requireNonNull(consumer.beginningOffsets(List.of(partition)).get(partition));
        backlog.forget(partition);
        backlog.add(partition, first, new Event.Unreadable("was deleted before it had been read"));
        next.put(partition, first);
        consumer.seek(partition, first);
    }

    /** Where to resume so that every event of a later batch is read again. */
    Map<String, Long> offsets() {
        Map<String, Long> offsets = new TreeMap<>();
        next.forEach((partition, offset) ->
                offsets.put(key(partition), backlog.firstLater(partition).orElse(offset)));
        return offsets;
    }
}
