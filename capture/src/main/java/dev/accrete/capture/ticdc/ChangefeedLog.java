package dev.accrete.capture.ticdc;

import static java.util.Objects.requireNonNull;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.SourceLog;
import dev.accrete.capture.SourceLog.Sighting;
import dev.accrete.capture.mysql.Statements;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.JournalEntry.Mark;
import dev.accrete.core.event.Position;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.text.Json;
import dev.accrete.engine.CaptureRequests.Unreadable;
import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.threads.Threads;
import dev.accrete.source.mysql.Flashbacks;
import dev.accrete.source.mysql.MySqlCatalog;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.binlog.TextDecoders;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** The Kafka topic that a TiCDC changefeed writes. Positions are TiDB's timestamps. */
public final class ChangefeedLog implements SourceLog {
    private static final int MOST_HELD = 50_000;
    private static final int RECENT_JOBS = 100;
    private static final Duration BETWEEN_PROBES = Duration.ofSeconds(15);
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(60);

    /** TiDB calls itself MySQL 8.0.11, and takes much of the syntax that came later. */
    static final int GRAMMAR_VERSION = 80_040;

    private final ChangeStream stream;
    private final Settings.Changefeed changefeed;
    private final MySqlConnection server;
    private final MySqlCatalog catalog;
    private final Map<String, Object> kafka = new HashMap<>();
    private long epoch;
    private long flashback;
    private long describedAt = System.nanoTime();
    private volatile Instant advancedAt = Instant.now();

    /** @param flashback the id of TiDB's last FLASHBACK CLUSTER, which earlier releases did not note */
    private record State(
            Map<Integer, Long> offsets, @Nullable Long flashback) {}

    public ChangefeedLog(Endpoint endpoint, Settings.Changefeed changefeed, ChangeStream stream) {
        this.stream = stream;
        this.changefeed = changefeed;
        server = new MySqlConnection(endpoint);
        catalog = new MySqlCatalog(server);
        kafka.putAll(changefeed.properties());
        kafka.putAll(Map.of(
                ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG,
                changefeed.kafka(),
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "none",
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
                false,
                ConsumerConfig.ENABLE_METRICS_PUSH_CONFIG,
                false,
                ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
                30_000));
    }

    @Override
    public void start() {
        Admin admin = Admin.create(kafka);
        KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(kafka, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        TopicDescription topic = describe(admin);
        List<TopicPartition> partitions = IntStream.range(0, topic.partitions().size())
                .mapToObj(number -> new TopicPartition(topic.name(), number))
                .toList();
        consumer.assign(partitions);
        Mark mark = stream.lastMark();
        String identity = topic.topicId().toString();
        State marked = identity.equals(mark.server()) && mark.state() != null
                ? Json.read(mark.state(), State.class)
                : new State(Map.of(), null);
        Map<Integer, Long> offsets = new HashMap<>(marked.offsets);
        flashback = new Flashbacks(server).last(Long.MAX_VALUE);
        boolean flashedBack = marked.flashback != null && flashback > marked.flashback;
        Map<TopicPartition, Long> first = consumer.beginningOffsets(partitions);
        Map<TopicPartition, Long> last = consumer.endOffsets(partitions);
        boolean resumed = !flashedBack
                && !offsets.isEmpty()
                && partitions.stream().allMatch(partition -> {
                    long offset = offsets.computeIfAbsent(partition.partition(), added -> 0L);
                    return requireNonNull(first.get(partition)) <= offset
                            && offset <= requireNonNull(last.get(partition));
                });
        epoch = resumed ? mark.position().epoch() : mark.nextEpoch(Instant.now());
        // Whatever is committed after this time is sent after those offsets.
        long from = resumed ? mark.position().number() : now();
        if (!resumed) {
            last.forEach((partition, offset) -> offsets.put(partition.partition(), offset));
        }
        Backlog backlog = new Backlog(offsets, from);
        stream.remember(() -> Json.write(new State(backlog.offsets(), flashback)));
        if (!resumed) {
            String why = identity.equals(mark.server())
                    ? flashedBack
                            ? "FLASHBACK CLUSTER has taken the source back to an earlier state"
                            : "TiCDC's topic dropped messages that had not been read"
                    : "the changefeed's topic is another one now";
            stream.exclusively(() -> stream.startOver(identity, Position.of(epoch, from), why));
        }
        partitions.forEach(partition -> consumer.seek(partition, requireNonNull(offsets.get(partition.partition()))));
        CanalPublisher messages = new CanalPublisher(
                stream,
                new Statements(
                        stream,
                        Statements.Server.of(server, GRAMMAR_VERSION),
                        catalog,
                        new TextDecoders(server),
                        this::look),
                ZoneId.of(changefeed.timeZone()));
        EngineProcess.repeat("changefeed", () -> poll(admin, consumer, backlog, messages));
    }

    private TopicDescription describe(Admin admin) {
        try {
            return requireNonNull(Threads.join(admin.describeTopics(List.of(changefeed.topic()))
                            .allTopicNames()
                            .toCompletionStage()
                            .toCompletableFuture())
                    .get(changefeed.topic()));
        } catch (UnknownTopicOrPartitionException e) {
            throw AccreteException.usage(
                    "there is no topic " + changefeed.topic() + " at " + changefeed.kafka(),
                    "create the changefeed as `accrete changefeed` says");
        } catch (KafkaException e) {
            throw AccreteException.broken(
                    "cannot read TiCDC's topic at " + changefeed.kafka() + ": " + e.getMessage(),
                    "check `changefeed` in accrete.yaml");
        }
    }

    private void poll(Admin admin, KafkaConsumer<byte[], byte[]> consumer, Backlog backlog, CanalPublisher messages) {
        var records = consumer.poll(Duration.ofMillis(500));
        long before = backlog.watermark();
        stream.exclusively(
                () -> records.forEach(record -> backlog.add(record.partition(), record.offset(), record.value())));
        boolean advanced = backlog.watermark() > before;
        // A poll of a frozen broker merely returns nothing, whereas describing the topic fails.
        if (advanced || System.nanoTime() - describedAt > BETWEEN_PROBES.toNanos()) {
            if (describe(admin).partitions().size() != consumer.assignment().size()) {
                throw new IllegalStateException("TiCDC's topic has gained partitions, whose watermarks count too");
            }
            describedAt = System.nanoTime();
        }
        if (advanced) {
            advancedAt = Instant.now();
            stream.exclusively(() -> {
                if (new Flashbacks(server).last(RECENT_JOBS) > flashback) {
                    throw new IllegalStateException("TiDB has been flashed back, so capture starts over");
                }
                publish(backlog, messages);
            });
        }
        consumer.resume(consumer.paused());
        consumer.pause(backlog.ahead(MOST_HELD).stream()
                .map(number -> new TopicPartition(changefeed.topic(), number))
                .toList());
    }

    private void publish(Backlog backlog, CanalPublisher messages) {
        for (List<CanalMessage> transaction = backlog.first(); !transaction.isEmpty(); transaction = backlog.first()) {
            long time = transaction.get(0).time();
            // A sighting from before this transaction is compared first.
            reach(backlog, time);
            stream.begin(time >> 18);
            transaction.forEach(messages::publish);
            reach(backlog, time + 1);
        }
        stream.begin(backlog.watermark() >> 18);
        reach(backlog, backlog.watermark());
    }

    private void reach(Backlog backlog, long time) {
        backlog.passed(time);
        Position boundary = Position.of(epoch, time).max(stream.position());
        stream.end(boundary, boundary);
    }

    /** A timestamp later than every commit so far. TiDB gives one only to a transaction. */
    private long now() {
        server.execute("BEGIN");
        try {
            return Long.parseLong(server.string("SELECT TIDB_CURRENT_TSO()"));
        } finally {
            server.execute("COMMIT");
        }
    }

    @Override
    public Position end() {
        Position end = Position.of(epoch, stream.reading(() -> EngineProcess.orDie(this::now)));
        Instant asked = Instant.now();
        while (end.isAfter(stream.reading(stream::position))) {
            if (asked.plus(LONGEST_SILENCE).isBefore(Instant.now())
                    && advancedAt.plus(LONGEST_SILENCE).isBefore(Instant.now())) {
                throw AccreteException.broken(
                        "the watermark of " + changefeed.topic() + " has stood still for a minute",
                        "check that the changefeed is running, with the settings that `accrete changefeed` prints");
            }
            Threads.pause(Duration.ofMillis(50));
        }
        return end;
    }

    @Override
    public List<Unreadable> sight(List<TableName> tables) {
        return SourceLog.oneByOne(tables, stream, this::look);
    }

    /** TiDB may run DDL beside any transaction, so the shape is read on both sides of the timestamp. */
    private Sighting look(TableName table) {
        while (true) {
            Optional<Shape> shape = catalog.describe(table);
            long time = now();
            if (shape.equals(catalog.describe(table))) {
                return new Sighting(table, Position.of(epoch, time), shape.orElse(null));
            }
        }
    }
}
