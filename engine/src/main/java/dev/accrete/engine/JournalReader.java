package dev.accrete.engine;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.event.Journal;
import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.text.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Follows a source's journal from its beginning. What it gives out always ends at a mark. */
public final class JournalReader implements AutoCloseable {
    private final KafkaConsumer<String, String> consumer;
    private final TopicPartition partition;
    private final List<JournalEntry> unmarked = new ArrayList<>();
    private Journal journal = Journal.EMPTY;

    public JournalReader(Map<String, String> kafka, String source) {
        Map<String, Object> settings = new HashMap<>(kafka);
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
        partition = new TopicPartition(JournalEntry.topic(source), 0);
        consumer.assign(List.of(partition));
    }

    /** All that is committed now. Short of that, compaction may have removed entries whose successors are unread. */
    public Journal readToEnd() {
        long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
        while (consumer.position(partition) < end) {
            poll(Duration.ofMillis(50));
        }
        return journal;
    }

    public Journal poll(Duration wait) {
        int marked = 0;
        for (ConsumerRecord<String, String> record : consumer.poll(wait)) {
            JournalEntry entry = Json.read(record.value(), JournalEntry.class);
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
