package dev.accrete.system;

import static org.awaitility.Awaitility.await;

import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Json;
import dev.accrete.engine.threads.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes a topic as TiCDC's canal-json protocol specifies. Its watermarks go on by themselves, except during {@link #send}. */
final class Changefeed implements AutoCloseable {
    static final String TOPIC = "ticdc-ti";
    static final int PARTITIONS = 3;

    private final KafkaProducer<String, String> producer;
    private final AtomicBoolean closed = new AtomicBoolean();

    Changefeed(Map<String, Object> kafka) {
        try (Admin admin = Admin.create(kafka)) {
            admin.createTopics(List.of(new NewTopic(TOPIC, PARTITIONS, (short) 1)))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        }
        producer = new KafkaProducer<>(kafka, new StringSerializer(), new StringSerializer());
        Threads.start("watermarks", () -> {
            while (!closed.get()) {
                send(time -> IntStream.range(0, PARTITIONS).forEach(partition -> to(partition, watermark(time))));
                Threads.pause(Duration.ofMillis(500));
            }
        });
    }

    /** Gives the work a timestamp that is later than every watermark so far, and earlier than any to come. */
    synchronized void send(LongConsumer work) {
        if (!closed.get()) {
            long now = System.currentTimeMillis();
            work.accept(now << 18);
            producer.flush();
            await().pollDelay(Duration.ZERO).until(() -> System.currentTimeMillis() > now);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void to(int partition, String message) {
        producer.send(new ProducerRecord<>(TOPIC, partition, null, message));
    }

    static String watermark(long time) {
        return "{\"id\":0,\"database\":\"\",\"table\":\"\",\"isDdl\":false,\"type\":\"TIDB_WATERMARK\",\"sql\":\"\",\"data\":null,\"old\":null,\"_tidb\":{\"watermarkTs\":"
                + time + "}}";
    }

    static String ddl(TableName table, long time, String sql) {
        return Json.write(Map.of(
                "database",
                table.database(),
                "table",
                table.table(),
                "isDdl",
                true,
                "type",
                "ALTER",
                "sql",
                sql,
                "_tidb",
                Map.of("commitTs", time)));
    }

    /** The images are JSON objects with ' for ". */
    static String row(TableName table, long time, String type, String data, String old) {
        return ("{'id':0,'database':'" + table.database() + "','table':'t','pkNames':['id'],'isDdl':false,'type':'"
                        + type + "','sql':'','old':" + (old == null ? "null" : "[" + old + "]") + ",'data':[" + data
                        + "],'_tidb':{'commitTs':" + time + "}}")
                .replace('\'', '"');
    }

    @Override
    public synchronized void close() {
        closed.set(true);
        producer.close();
    }
}
