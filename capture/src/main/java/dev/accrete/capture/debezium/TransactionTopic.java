package dev.accrete.capture.debezium;

import static java.util.Objects.requireNonNull;

import dev.accrete.capture.debezium.Transactions.Transaction;
import dev.accrete.source.debezium.Message;
import dev.accrete.source.debezium.Messages;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Reads the topic in which Debezium says where each transaction ends, a batch at a time. */
final class TransactionTopic {
    /** A batch asks the brokers and the source a few questions, whatever its size. */
    private static final Duration GATHERING = Duration.ofMillis(250);

    private static final int MOST_CHANGES = 20_000;

    private final Consumer<byte[], byte[]> consumer;
    private final TopicPartition partition;
    private final Messages messages;
    private final Deque<ConsumerRecord<byte[], byte[]>> unread = new ArrayDeque<>();
    private Transactions transactions = new Transactions(Frontier.NONE);
    private long resumeAt;

    TransactionTopic(Consumer<byte[], byte[]> consumer, String topic, Messages messages) {
        this.consumer = consumer;
        this.messages = messages;
        partition = new TopicPartition(topic, 0);
        consumer.assign(List.of(partition));
    }

    String key() {
        return Partitions.key(partition);
    }

    long end() {
        return requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
    }

    boolean has(long offset) {
        return requireNonNull(consumer.beginningOffsets(List.of(partition)).get(partition)) <= offset
                && offset <= end();
    }

    void seek(long offset, Frontier passed) {
        consumer.seek(partition, offset);
        resumeAt = offset;
        transactions = new Transactions(passed);
    }

    /** The offset after the last transaction that was given out. */
    long resumeAt() {
        return resumeAt;
    }

    /** The next transactions, if any come soon. */
    List<Transaction> next() {
        List<Transaction> batch = new ArrayList<>();
        long changes = 0;
        Instant deadline = Instant.now().plus(GATHERING);
        while (changes < MOST_CHANGES && (!unread.isEmpty() || Instant.now().isBefore(deadline))) {
            if (unread.isEmpty()) {
                consumer.poll(Duration.ofMillis(50)).forEach(unread::add);
                continue;
            }
            ConsumerRecord<byte[], byte[]> record = unread.removeFirst();
            Optional<Transaction> ended = record.value() == null ? Optional.empty() : accept(record.value());
            if (ended.isPresent()) {
                batch.add(ended.get());
                changes += 1
                        + ended.get().counts().values().stream()
                                .mapToLong(Long::longValue)
                                .sum();
                resumeAt = record.offset() + 1;
            }
        }
        return batch;
    }

    private Optional<Transaction> accept(byte[] bytes) {
        try {
            return transactions.accept(messages.read(bytes).payload());
        } catch (Message.Unreadable e) {
            transactions.unreadable(String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }
}
