package dev.accrete.system;

import static org.awaitility.Awaitility.await;

import dev.accrete.control.engines.Engine;
import dev.accrete.control.project.TextFiles;
import dev.accrete.core.schema.TableName;
import dev.accrete.lake.Lake;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/** What a user would otherwise assemble: Debezium with schemaless JSON, Kafka, Flink SQL and an Iceberg upsert table. */
final class Peer {

    private static final String DEBEZIUM = """
      name=peer
      topic.prefix=peer
      database.hostname=127.0.0.1
      database.port=%d
      table.include.list=%s
      tombstones.on.delete=false
      decimal.handling.mode=string
      converter.schemas.enable=false
      heartbeat.interval.ms=1000
      max.batch.size=8192
      max.queue.size=32768
      poll.interval.ms=100
      offset.storage.file.filename=offsets
      offset.flush.interval.ms=1000
      bootstrap.servers=%s
      compression.type=lz4
      batch.size=131072
      linger.ms=20
      enable.metrics.push=false
      """;
    private static final String MYSQL = """
      connector.class=io.debezium.connector.mysql.MySqlConnector
      database.user=root
      database.server.id=777
      database.connectionTimeZone=UTC
      include.schema.changes=false
      schema.history.internal=io.debezium.storage.file.history.FileSchemaHistory
      schema.history.internal.file.filename=history
      """;
    private static final String POSTGRES = """
      connector.class=io.debezium.connector.postgresql.PostgresConnector
      database.user=postgres
      database.dbname=postgres
      plugin.name=pgoutput
      publication.autocreate.mode=filtered
      """;
    private static final String COLUMNS =
            "id BIGINT NOT NULL, customer_id BIGINT, status STRING, quantity INT, amount DECIMAL(12,2), weight DOUBLE, email STRING, note STRING, country STRING,"
                    + " created_at %1$s, updated_at %1$s, written_at BIGINT, PRIMARY KEY (id) NOT ENFORCED";
    private static final String JOB = """
      CREATE CATALOG lake WITH ('type' = 'iceberg'%s);
      CREATE DATABASE IF NOT EXISTS lake.peer;
      CREATE TABLE IF NOT EXISTS lake.peer.t (%s) WITH ('format-version' = '2', 'write.upsert.enabled' = 'true');
      CREATE TABLE changes (%s) WITH ('connector' = 'kafka', 'topic' = 'peer.%s', 'properties.bootstrap.servers' = '%s', 'properties.max.poll.records' = '5000',
        'properties.enable.metrics.push' = 'false', 'properties.group.id' = 'peer', 'properties.auto.offset.reset' = 'earliest',
   'scan.topic-partition-discovery.interval' = '0', 'format' = 'debezium-json');
      INSERT INTO lake.peer.t SELECT id, customer_id, status, quantity, amount, weight, email, note, country,
        CAST(TO_TIMESTAMP_LTZ(created_at, 3) AS TIMESTAMP(3)), CAST(TO_TIMESTAMP_LTZ(updated_at, 3) AS TIMESTAMP(3)), written_at FROM changes""";
    static final TableName TABLE = new TableName("peer", "t");

    final Path folder = Accrete.folder("peer");
    private final Orders orders;
    private final Broker broker = new Broker(folder, Jvm.tunedAs(Engine.KAFKA).toArray(String[]::new));
    private final String kafka = broker.address;

    Peer(Orders orders) {
        this.orders = orders;
        Source source = orders.source;

        write(
                "debezium.properties",
                DEBEZIUM.formatted(source.server.endpoint().port(), source.table, kafka)
                        + switch (source.server.endpoint().dialect()) {
                            case POSTGRES -> POSTGRES;
                            case MARIADB -> MYSQL.replace("mysql.MySql", "mariadb.MariaDb");
                            default -> MYSQL;
                        });
        write(
                "job.sql",
                JOB.formatted(
                        catalog().entrySet().stream()
                                .map(property -> ", '" + property.getKey() + "' = '" + property.getValue() + "'")
                                .collect(Collectors.joining()),
                        COLUMNS.formatted("TIMESTAMP(3)"),
                        COLUMNS.formatted("BIGINT"),
                        source.table,
                        kafka));
    }

    private void write(String file, String text) {
        TextFiles.write(folder.resolve(file), text, false);
    }

    Map<String, String> catalog() {
        return Lake.embedded(folder);
    }

    private Process start(Engine like, String mainClass, String... arguments) {
        return Jvm.start(
                folder,
                "peer-stream",
                mainClass,
                Map.of("SOURCE_PASSWORD", orders.source.server.endpoint().password()),
                Jvm.tunedAs(like),
                arguments);
    }

    private Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", kafka, "enable.metrics.push", "false"));
    }

    private static <T> T join(KafkaFuture<T> answer) {
        return answer.toCompletionStage().toCompletableFuture().join();
    }

    private TopicPartition partition() {
        return new TopicPartition("peer." + orders.source.table, 0);
    }

    /** The peer's processes. */
    final class Stack implements AutoCloseable {
        private final List<Process> processes = new ArrayList<>();

        void awaitLastOrder() {
            try (Lake lake = new Lake(catalog())) {
                orders.awaitLastIn(lake, TABLE, () -> processes.stream().allMatch(Process::isAlive));
            }
        }

        /** Returns once Debezium and Flink have both noted how far they are, so that their next start repeats nothing. */
        void awaitOffsets() {
            // Debezium stores its offset every second, and Flink takes longer than that to commit a later row.
            orders.insert(1);
            awaitLastOrder();
            try (Admin admin = admin()) {
                long end = join(admin.listOffsets(Map.of(partition(), OffsetSpec.latest()))
                                .partitionResult(partition()))
                        .offset();
                await().atMost(Accrete.PATIENCE)
                        .until(() ->
                                join(admin.listConsumerGroupOffsets("peer").partitionsToOffsetAndMetadata())
                                        .values()
                                        .stream()
                                        .anyMatch(done -> done.offset() == end));
            }
        }

        Usage usage() {
            return Usage.of(processes.toArray(Process[]::new));
        }

        /** The broker stops last and in good order, so that its next start has no log to recover. */
        @Override
        public void close() {
            processes.stream()
                    .skip(1)
                    .forEach(process -> process.destroyForcibly().onExit().join());
            processes.get(0).destroy();
            processes.get(0).onExit().join();
        }
    }

    Stack start() {
        // Only one process may be the first to open the catalog.
        new Lake(catalog()).close();
        Stack stack = new Stack();
        stack.processes.add(broker.start());
        try (Admin admin = admin()) {
            if (!join(admin.listTopics().names()).contains(partition().topic())) {
                join(admin.createTopics(List.of(new NewTopic(partition().topic(), 1, (short) 1)))
                        .all());
            }
        }
        stack.processes.add(start(Engine.CAPTURE, "dev.accrete.peer.DebeziumToKafka", "debezium.properties"));
        stack.processes.add(start(Engine.FLINK, "dev.accrete.peer.FlinkSql", "job.sql", Bench.INTERVAL));
        return stack;
    }
}
