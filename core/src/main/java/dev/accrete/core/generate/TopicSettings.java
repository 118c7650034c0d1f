package dev.accrete.core.generate;

import dev.accrete.core.text.Span;
import org.jspecify.annotations.Nullable;

/** A table's Kafka topic, as topic.yaml defines it. */
public record TopicSettings(
        int version,
        String name,
        int partitions,
        Span retention,
        @Nullable Integer replication) {}
