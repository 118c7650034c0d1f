package dev.accrete.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.transform.CompiledTransform;
import dev.accrete.engine.IngestRequests.Route;
import dev.accrete.lake.CdcTable;
import dev.accrete.lake.Lake;
import dev.accrete.lake.LocalFileIO;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CdcTablesTest {
    private final Lake lake;
    private final Map<String, Topic> topics = new HashMap<>();
    private Instant now = Instant.EPOCH;
    private int longestRead = Integer.MAX_VALUE;

    CdcTablesTest(@TempDir Path folder) {
        lake = new Lake(Lake.embedded(folder));
    }

    @AfterEach
    void closeLake() {
        lake.close();
    }

    /** A topic of one partition, in memory, with its CDC table. */
    private final class Topic {
        final String name;
        final TableDefinition definition;
        final List<Message> messages = new ArrayList<>();

        @Nullable
        CompiledTransform transform = IdTransform.compiled();

        long events;

        Topic(String name) {
            this.name = name;
            TableId id = new TableId("main", new TableName("shop", name));
            Shape shape = Shape.of(List.of(new Column("id", "int", false)), List.of("id"));
            definition = new ProjectTable(
                            new TableConfig(id, name, Dialect.MYSQL, Sink.NONE, Sensitive.NONE),
                            Contract.first(Dialect.MYSQL, id.name(), shape),
                            Settings.Topics.DEFAULT)
                    .cdc();
            CdcTable.create(lake, definition);
            topics.put(name, this);
        }

        Message insert(long id) {
            return insert(id, IdTransform.SCHEMA);
        }

        Message insert(long id, String schema) {
            events++;
            return append(new RowEvent(
                            RowEvent.Operation.INSERT,
                            at(events),
                            at(events - 1),
                            0,
                            schema,
                            Map.of("id", id),
                            Map.of())
                    .encode());
        }

        Message append(byte[] value) {
            Message message = new Message(name, 0, messages.size(), value);
            messages.add(message);
            return message;
        }

        Route route() {
            return new Route(name, "id of " + name, definition.name(), List.of("id"), transform, Map.of(0, 0L));
        }

        CdcTable cdc() {
            return new CdcTable(lake.load(definition.name()));
        }

        List<@Nullable Object> column(String column) throws IOException {
            List<Record> rows = new ArrayList<>();
            try (CloseableIterable<Record> read =
                    IcebergGenerics.read(cdc().iceberg()).build()) {
                read.forEach(rows::add);
            }
            return rows.stream()
                    .sorted(Comparator.comparing(row -> (String) row.getField(TableDefinition.POSITION)))
                    .<@Nullable Object>map(row -> row.getField(column))
                    .toList();
        }

        Path folder(String part) {
            return Path.of(cdc().iceberg().location().substring(LocalFileIO.SCHEME.length()), part);
        }

        /** Puts a file where the table's data files belong. */
        Path block() throws IOException {
            return Files.createFile(folder("data"));
        }

        long dataFiles() throws IOException {
            if (!Files.exists(folder("data"))) {
                return 0;
            }
            try (Stream<Path> files = Files.list(folder("data"))) {
                return files.count();
            }
        }
    }

    private static Position at(long event) {
        return Position.of(0, event);
    }

    private CdcTables task() {
        return task(CdcTables.Limits.DEFAULT);
    }

    private CdcTables task(CdcTables.Limits limits) {
        return new CdcTables(
                lake, topics.values().stream().map(Topic::route).toList(), this::read, limits, () -> now, 0);
    }

    private Map<TopicPartition, Long> read(
            Map<TopicPartition, Long> from, Map<TopicPartition, Long> to, Consumer<Message> out) {
        assertThat(to.keySet()).isEqualTo(from.keySet());
        Map<TopicPartition, Long> next = new HashMap<>(from);
        from.forEach((partition, start) -> requireNonNull(topics.get(partition.topic())).messages.stream()
                .skip(start)
                .limit(longestRead)
                .forEach(message -> {
                    out.accept(message);
                    next.put(partition, message.offset() + 1);
                }));
        return next;
    }

    private static void commit(CdcTables task, Message... messages) {
        List.of(messages).forEach(task::write);
        task.commit();
    }

    private void retry(CdcTables task, int times) {
        for (int i = 0; i < times; i++) {
            now = now.plusSeconds(60);
            task.retry();
        }
    }

    @Test
    void rowsAndOffsetsArriveInOneCommit() throws IOException {
        Topic orders = new Topic("orders");
        CdcTables task = task();
        task.write(orders.insert(7));
        assertThat(orders.cdc().received(0)).isEqualTo(CdcTable.Received.NOTHING);
        commit(task, orders.insert(8));
        task.commit();
        assertThat(orders.column("id")).containsExactly(7, 8);
        assertThat(orders.column(TableDefinition.RAW)).containsOnlyNulls();
        assertThat(orders.cdc().received(0))
                .isEqualTo(new CdcTable.Received("id of orders", 2, at(2), Position.START, Position.START, 0, 0));
        assertThat(orders.cdc().iceberg().snapshots()).hasSize(1);
    }

    private static String json(Message message) {
        return new String(RowEvent.decode(message.value()).asJson(), UTF_8);
    }

    @Test
    void anEventThatTheCodeCannotHoldOrWasNotMadeForIsKeptRaw() throws IOException {
        Topic orders = new Topic("orders");
        Topic untyped = new Topic("untyped");
        untyped.transform = null;
        Message tooLarge = orders.insert(1L << 40);
        Message otherSchema = orders.insert(2, "a later schema");
        commit(task(), tooLarge, otherSchema, orders.insert(3), untyped.insert(4));
        assertThat(orders.column(TableDefinition.RAW)).containsExactly(json(tooLarge), json(otherSchema), null);
        assertThat(orders.cdc().lastRaw()).isEqualTo(at(2));
        assertThat(untyped.cdc().rawEvents()).isEqualTo(1);
    }

    @Test
    void aMessageThatIsNoEventIsSkippedAndALostEventShowsAsAGap() throws IOException {
        Topic orders = new Topic("orders");
        CdcTables task = task();
        commit(task, orders.insert(1), orders.append("junk".getBytes(UTF_8)), orders.insert(2));
        assertThat(orders.cdc().gap()).isEqualTo(Position.START);
        orders.insert(3);
        commit(task, orders.insert(4));
        assertThat(orders.column("id")).containsExactly(1, 2, 4);
        assertThat(orders.cdc().gap()).isEqualTo(at(3));
    }

    @Test
    void theNextJobSkipsWhatWasCommittedAndWritesWhatWasNot() throws IOException {
        Topic orders = new Topic("orders");
        try (CdcTables task = task()) {
            commit(task, orders.insert(1));
            task.write(orders.insert(2));
        }
        commit(task(), orders.messages.toArray(Message[]::new));
        assertThat(orders.column("id")).containsExactly(1, 2);
        assertThat(orders.dataFiles()).isEqualTo(2);
    }

    @Test
    void aTableThatCannotBeWrittenFailsAloneAndThenCatchesUp() throws IOException {
        Topic healthy = new Topic("healthy");
        Topic broken = new Topic("broken");
        Path obstacle = broken.block();
        CdcTables task = task();
        commit(task, broken.insert(1), healthy.insert(1));
        retry(task, 1);
        assertThat(task.failures()).as("trouble that may pass").isEmpty();
        retry(task, 3);
        commit(task, broken.insert(2), healthy.insert(2));
        assertThat(task.failures()).containsOnlyKeys("broken");
        assertThat(healthy.column("id")).containsExactly(1, 2);

        Files.delete(obstacle);
        task.retry();
        assertThat(broken.column("id")).as("before the retry is due").isEmpty();
        Message notYetDelivered = broken.insert(3);
        retry(task, 1);
        assertThat(task.failures()).isEmpty();
        commit(task, notYetDelivered, broken.insert(4));
        assertThat(broken.column("id")).containsExactly(1, 2, 3, 4);
        assertThat(broken.cdc().gap()).isEqualTo(Position.START);
    }

    @Test
    void aLongBacklogIsReadInPartsWhileNewMessagesWaitTheirTurn() throws IOException {
        Topic orders = new Topic("orders");
        Path obstacle = orders.block();
        CdcTables task = task();
        commit(task, orders.insert(1), orders.insert(2), orders.insert(3));
        Files.delete(obstacle);
        longestRead = 2;
        retry(task, 1);
        commit(task, orders.insert(4));
        assertThat(orders.column("id")).containsExactly(1, 2);
        retry(task, 1);
        commit(task, orders.insert(5));
        assertThat(orders.column("id")).containsExactly(1, 2, 3, 4, 5);
    }

    @Test
    void aBacklogThatKafkaDoesNotReturnIsAFailure() throws IOException {
        Topic orders = new Topic("orders");
        Path obstacle = orders.block();
        CdcTables task = task();
        commit(task, orders.insert(1));
        Files.delete(obstacle);
        orders.messages.clear();
        retry(task, 4);
        assertThat(task.failures().get("orders")).contains("Kafka does not return");
    }

    @Test
    void aLostRaceHealsWithNoEventDoubled() throws IOException {
        Topic orders = new Topic("orders");
        CdcTables loser = task();
        Message first = orders.insert(1);
        loser.write(first);
        commit(task(), first);
        commit(loser, orders.insert(2));
        assertThat(orders.column("id")).containsExactly(1);
        retry(loser, 1);
        assertThat(orders.column("id")).containsExactly(1, 2);
    }

    @Test
    void aTableThatIsDroppedAndCreatedAgainIsFilledFromItsTopic() throws IOException {
        Topic orders = new Topic("orders");
        CdcTables task = task();
        commit(task, orders.insert(1));
        lake.drop(orders.definition.name());
        commit(task, orders.insert(2));
        retry(task, 4);
        assertThat(task.failures().get("orders")).contains("does not exist");
        CdcTable.create(lake, orders.definition);
        retry(task, 1);
        assertThat(orders.column("id")).containsExactly(1, 2);
    }

    @Test
    void badCodeOrALostColumnFailsOnlyItsTable() throws IOException {
        Topic healthy = new Topic("healthy");
        Topic throwing = new Topic("throwing");
        Topic unloadable = new Topic("unloadable");
        Topic altered = new Topic("altered");
        unloadable.transform = CompiledTransform.of("Nothing", new byte[8]);
        altered.cdc().iceberg().updateSchema().deleteColumn("id").commit();
        CdcTables task = task();
        commit(task, throwing.insert(IdTransform.THROWS), unloadable.insert(1), altered.insert(1), healthy.insert(1));
        retry(task, 4);
        assertThat(task.failures())
                .containsOnlyKeys("throwing", "unloadable", "altered")
                .containsEntry("throwing", "IllegalStateException: a bug in the transform")
                .containsEntry("altered", "the CDC table has lost its column id");
        assertThat(healthy.column("id")).containsExactly(1);
    }

    @Test
    void tablesBeyondTheOpenFilesWaitAndStillGetOneFileEach() throws IOException {
        List<Topic> all =
                IntStream.range(0, 4).mapToObj(i -> new Topic("t" + i)).toList();
        CdcTables task = task(new CdcTables.Limits(2, 1 << 20));
        for (int id = 1; id <= 3; id++) {
            for (Topic topic : all) {
                task.write(topic.insert(id));
            }
        }
        assertThat(task.openFiles()).isEqualTo(2);
        task.commit();
        assertThat(task.openFiles()).isZero();
        for (Topic topic : all) {
            assertThat(topic.column("id")).containsExactly(1, 2, 3);
            assertThat(topic.dataFiles()).isEqualTo(1);
        }
    }

    @Test
    void tablesTakeTurnsAtTheOpenFilesWhenTooManyMessagesWait() throws IOException {
        List<Topic> all =
                IntStream.range(0, 3).mapToObj(i -> new Topic("t" + i)).toList();
        CdcTables task = task(new CdcTables.Limits(1, 100));
        for (int id = 1; id <= 6; id++) {
            for (Topic topic : all) {
                task.write(topic.insert(id));
                assertThat(task.openFiles()).isEqualTo(1);
            }
        }
        task.commit();
        for (Topic topic : all) {
            assertThat(topic.column("id")).containsExactly(1, 2, 3, 4, 5, 6);
            assertThat(topic.dataFiles()).isGreaterThan(1);
            assertThat(topic.cdc().iceberg().snapshots()).hasSize(1);
        }
    }
}
