package dev.accrete.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.accrete.core.event.Journal;
import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.generate.CaptureSettings;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Treatment;
import dev.accrete.core.text.Json;
import dev.accrete.engine.CaptureRequests;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A real stream for one table, which publishes to Kafka's in-memory producer and can be restarted from its journal. */
public final class InMemoryCapture {
    public static final TableName TABLE = new TableName("shop", "orders");

    private static final String SOURCE = "test";
    private static final String TOPIC = "rows";

    private final List<MockProducer<byte[], byte[]>> producers = new ArrayList<>();
    private CaptureSettings settings;
    private ChangeStream stream;

    public InMemoryCapture(Map<String, Treatment> masks) {
        settings = new CaptureSettings(1, TABLE, TOPIC, List.of(), masks, Sensitive.NONE, List.of());
        restart();
    }

    /** A capture that follows the table in this shape, and has marked this position. */
    public static InMemoryCapture following(Shape shape, Position start, Map<String, Treatment> masks) {
        InMemoryCapture capture = new InMemoryCapture(masks);
        capture.stream.exclusively(() -> {
            capture.stream.expect(new SourceLog.Sighting(TABLE, start, shape));
            capture.stream.startOver("server", start, "the first start");
        });
        capture.mark();
        return capture;
    }

    /** Gives it settings that hide nothing, which a restart has too. */
    void removeMasks(boolean accepted) {
        settings = new CaptureSettings(1, TABLE, TOPIC, List.of(), Map.of(), Sensitive.NONE, List.of());
        stream.exclusively(() -> {
            stream.follow(new CaptureRequests.Follow(List.of(settings), accepted ? Set.of(TABLE) : Set.of()));
            stream.settle();
        });
    }

    public ChangeStream stream() {
        return stream;
    }

    /** Starts again as after a kill, which loses all that no mark has committed. */
    public void restart() {
        MockProducer<byte[], byte[]> producer =
                new MockProducer<>(true, null, new ByteArraySerializer(), new ByteArraySerializer()) {
                    @Override
                    public List<PartitionInfo> partitionsFor(String topic) {
                        return List.of(new PartitionInfo(topic, 0, null, null, null));
                    }
                };
        stream = new ChangeStream(new Publisher(producer, SOURCE), journal(), List.of(settings), "mask key");
        producers.add(producer);
    }

    /** Commits what was published, as the stream does by itself from time to time, even inside a transaction. */
    public void mark() {
        stream.exclusively(stream::mark);
    }

    public CompletableFuture<Long> markAt(Position target) {
        CompletableFuture<Long> serial = new CompletableFuture<>();
        stream.exclusively(() -> stream.markAt(target, serial));
        return serial;
    }

    public Journal journal() {
        return Journal.EMPTY.with(committed(JournalEntry.topic(SOURCE))
                .map(value -> Json.read(new String(value, UTF_8), JournalEntry.class))
                .toList());
    }

    /** Writes a mark, and returns every row event so far. */
    public List<RowEvent> rows() {
        mark();
        return committed(TOPIC).map(RowEvent::decode).toList();
    }

    /** The same, as text such as {@code insert {id=1}}. */
    public List<String> changes() {
        return rows().stream().map(row -> row.operation() + " " + row.row()).toList();
    }

    /** Writes a mark, and returns every schema event so far. */
    public List<SchemaEvent> schemaEvents() {
        mark();
        return journal().table(TABLE).events();
    }

    public List<Effect.Kind> effects() {
        return schemaEvents().stream()
                .flatMap(event -> event.change().effects().stream())
                .map(Effect::kind)
                .toList();
    }

    private Stream<byte[]> committed(String topic) {
        return producers.stream()
                .flatMap(producer -> producer.history().stream())
                .filter(sent -> sent.topic().equals(topic))
                .map(sent -> sent.value());
    }
}
