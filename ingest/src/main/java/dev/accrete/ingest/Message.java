package dev.accrete.ingest;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A Kafka record on its way to the sink. Public, for Flink's serializer. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Message(String topic, int partition, long offset, byte[] value) {
    static Message of(ConsumerRecord<byte[], byte[]> record) {
        return new Message(record.topic(), record.partition(), record.offset(), record.value());
    }
}
