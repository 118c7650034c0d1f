package dev.accrete.ingest;

import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/** Reads messages again that the job's source has passed, for tables that could not be written at the time. */
interface Backlog {
    /**
     * Reads each partition from its offset in {@code from} to that in {@code to}, or further. It stops early rather
     * than keep the job's other tables waiting.
     *
     * @return the next offset of each partition
     */
    Map<TopicPartition, Long> read(Map<TopicPartition, Long> from, Map<TopicPartition, Long> to, Consumer<Message> out);
}
