package dev.accrete.ingest;

/** A Kafka record on its way to the sink. Public, for Flink's serializer. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Message(String topic, int partition, long offset, byte[] value) {}
