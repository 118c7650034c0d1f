package dev.accrete.peer;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.JsonByteArray;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Debezium's engine and a Kafka producer, both set up by one properties file. */
public final class DebeziumToKafka {
    private DebeziumToKafka() {}

    @SuppressWarnings("FutureReturnValueIgnored") // The benchmark compares the result with the source.
    public static void main(String[] arguments) throws Exception {
        Properties settings = new Properties();
        try (Reader file = Files.newBufferedReader(Path.of(arguments[0]))) {
            settings.load(file);
        }
        settings.put("database.password", System.getenv("SOURCE_PASSWORD"));
        try (KafkaProducer<byte[], byte[]> producer =
                        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
                DebeziumEngine<ChangeEvent<byte[], byte[]>> engine = DebeziumEngine.create(JsonByteArray.class)
                        .using(settings)
                        .notifying((events, committer) -> {
                            for (ChangeEvent<byte[], byte[]> event : events) {
                                producer.send(new ProducerRecord<>(event.destination(), event.key(), event.value()));
                            }
                            // An offset may be stored only once Kafka has the events before it.
                            producer.flush();
                            if (!events.isEmpty()) {
                                committer.markProcessed(events.get(events.size() - 1));
                            }
                            committer.markBatchFinished();
                        })
                        .build()) {
            engine.run();
        }
    }
}
