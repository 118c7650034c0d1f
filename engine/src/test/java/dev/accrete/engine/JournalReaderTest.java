package dev.accrete.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.text.Json;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** The reader has no patience here, so each poll has to bring a record. */
class JournalReaderTest {
    private static final TopicPartition JOURNAL = new TopicPartition("accrete.main.journal", 0);
    private static final String MARK = Json.write(JournalEntry.Mark.NONE);

    private static JournalReader reader(long end, String... entries) {
        MockConsumer<String, String> broker = new MockConsumer<>("earliest");
        broker.updateBeginningOffsets(Map.of(JOURNAL, 0L));
        broker.updateEndOffsets(Map.of(JOURNAL, end));
        for (int offset = 0; offset < entries.length; offset++) {
            ConsumerRecord<String, String> record =
                    new ConsumerRecord<>(JOURNAL.topic(), 0, offset, "", entries[offset]);
            broker.schedulePollTask(() -> broker.addRecord(record));
        }
        return new JournalReader(broker, "main", Duration.ZERO);
    }

    @Test
    void readsForAsLongAsThereIsProgress() {
        assertThat(reader(3, MARK, MARK, MARK).readToEnd().mark()).isEqualTo(JournalEntry.Mark.NONE);
    }

    @Test
    void failsWhenTheBrokerStopsSending() {
        assertThatThrownBy(reader(3, MARK)::readToEnd)
                .hasMessage("Kafka has sent nothing of accrete.main.journal for 0 s, at offset 1 of 3");
    }

    @Test
    void refusesANewerEntry() {
        assertThatThrownBy(reader(2, MARK, "{\"type\":\"mark/2\"}")::readToEnd)
                .hasMessageStartingWith("accrete.main.journal: a journal entry has format version 2");
    }
}
