package dev.accrete.engine;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Journal;
import dev.accrete.core.event.JournalEntry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Follows a source's journal from its beginning. It returns only entries that a mark has completed. */
public final class JournalReader implements AutoCloseable {
    private static final Duration STALL_LIMIT = Duration.ofSeconds(60);

    private final Consumer<String, String> consumer;
    private final Duration stallLimit;
    private final TopicPartition partition;
    private final List<JournalEntry> unmarked = new ArrayList<>();
    private Journal journal = Journal.EMPTY;

    public JournalReader(Map<String, String> kafka, String source) {
        this(connect(kafka), source, STALL_LIMIT);
    }

    JournalReader(Consumer<String, String> consumer, String source, Duration stallLimit) {
        this.consumer = consumer;
        this.stallLimit = stallLimit;
        partition = new TopicPartition(JournalEntry.topic(source), 0);
        consumer.assign(List.of(partition));
    }

    private static Consumer<String, String> connect(Map<String, String> kafka) {
        Map<String, Object> settings = new HashMap<>(kafka);
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        // A mark ends the wait, so a long one only spares both sides empty fetches.
        settings.putIfAbsent(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 5_000);
        return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    }

    /**
     * Reads all that is committed now. An earlier point may be incomplete, because compaction removes entries that later
     * ones replace. A long journal may take any time, but a broker that stops sending it fails the read.
     */
    public Journal readToEnd() {
        long end = requireNonNull(
                consumer.endOffsets(List.of(partition), stallLimit).get(partition));
        long offset = consumer.position(partition, stallLimit);
        long progressedAt = System.nanoTime();
        while (offset < end) {
            poll(Duration.ofMillis(50));
            long reached = consumer.position(partition, stallLimit);
            if (reached > offset) {
                offset = reached;
                progressedAt = System.nanoTime();
            } else if (System.nanoTime() - progressedAt >= stallLimit.toNanos()) {
                throw AccreteException.broken(
                        "Kafka has sent nothing of " + partition.topic() + " for " + stallLimit.toSeconds()
                                + " s, at offset " + offset + " of " + end,
                        "check that the broker is running, and see its log");
            }
        }
        return journal;
    }

    public Journal poll(Duration wait) {
        int marked = 0;
        for (ConsumerRecord<String, String> record : consumer.poll(wait)) {
            JournalEntry entry = JournalEntry.decode(record.value(), partition.topic());
            unmarked.add(entry);
            marked = entry instanceof JournalEntry.Mark ? unmarked.size() : marked;
        }
        if (marked > 0) {
            journal = journal.with(unmarked.subList(0, marked));
            unmarked.subList(0, marked).clear();
        }
        return journal;
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
