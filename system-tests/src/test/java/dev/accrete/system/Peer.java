package dev.accrete.system;

import static org.awaitility.Awaitility.await;

import dev.accrete.control.project.TextFiles;
import dev.accrete.core.schema.TableName;
import dev.accrete.lake.Lake;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;

/** What a user would otherwise assemble: Debezium with schemaless JSON, Kafka, Flink SQL and an Iceberg upsert table. */
final class Peer {

    private static final String DEBEZIUM = """
      name=peer
      connector.class=io.debezium.connector.mysql.MySqlConnector
      topic.prefix=peer
      database.hostname=127.0.0.1
      database.port=%d
      database.user=root
      database.server.id=777
      database.connectionTimeZone=UTC
      table.include.list=%s
      include.schema.changes=false
      tombstones.on.delete=false
      decimal.handling.mode=string
      converter.schemas.enable=false
      heartbeat.interval.ms=1000
      max.batch.size=8192
      max.queue.size=32768
      poll.interval.ms=100
      offset.storage.file.filename=offsets
      offset.flush.interval.ms=1000
      schema.history.internal=io.debezium.storage.file.history.FileSchemaHistory
      schema.history.internal.file.filename=history
      bootstrap.servers=%s
      compression.type=lz4
      batch.size=131072
      linger.ms=20
      enable.metrics.push=false
      """;
    private static final String COLUMNS =
            "id BIGINT NOT NULL, customer_id BIGINT, status STRING, quantity INT, amount DECIMAL(12,2), weight DOUBLE, email STRING, note STRING, country STRING,"
                    + " created_at %1$s, updated_at %1$s, written_at BIGINT, PRIMARY KEY (id) NOT ENFORCED";
    private static final String JOB = """
      CREATE CATALOG lake WITH ('type' = 'iceberg'%s);
      CREATE DATABASE IF NOT EXISTS lake.peer;
      CREATE TABLE IF NOT EXISTS lake.peer.t (%s) WITH ('format-version' = '2', 'write.upsert.enabled' = 'true');
      CREATE TABLE changes (%s) WITH ('connector' = 'kafka', 'topic' = 'peer.%s', 'properties.bootstrap.servers' = '%s', 'properties.max.poll.records' = '5000',
        'properties.enable.metrics.push' = 'false', 'scan.startup.mode' = 'earliest-offset', 'scan.topic-partition-discovery.interval' = '0', 'format' = 'debezium-json');
      INSERT INTO lake.peer.t SELECT id, customer_id, status, quantity, amount, weight, email, note, country,
        CAST(TO_TIMESTAMP_LTZ(created_at, 3) AS TIMESTAMP(3)), CAST(TO_TIMESTAMP_LTZ(updated_at, 3) AS TIMESTAMP(3)), written_at FROM changes""";
    static final TableName TABLE = new TableName("peer", "t");

    final Path folder = Accrete.folder("peer");
    private final Orders orders;
    private final Broker broker = new Broker(folder, "-Xmx2g");
    private final String kafka = broker.address;

    Peer(Orders orders) {
        this.orders = orders;
        Source source = orders.source;

        write("debezium.properties", DEBEZIUM.formatted(source.server.endpoint().port(), source.table, kafka));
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

    private Process start(String module, String mainClass, String... arguments) {
        return Jvm.start(
                folder,
                module,
                mainClass,
                Map.of("SOURCE_PASSWORD", orders.source.server.endpoint().password()),
                List.of("-Xmx2g"),
                arguments);
    }

    /** Starts it all, and stops it once the table has the last order. With no order, that is once Debezium has an offset. */
    Usage catchUp(String commitInterval) {
        try (Stack stack = start(commitInterval)) {
            stack.awaitLastOrder();
            return stack.usage();
        }
    }

    /** The peer's processes. */
    final class Stack implements AutoCloseable {
        private final List<Process> processes = new ArrayList<>();

        void awaitLastOrder() {
            try (Lake lake = new Lake(catalog())) {
                await().atMost(Duration.ofHours(1))
                        .pollInterval(Duration.ofSeconds(1))
                        .failFast(
                                "the peer has ended; see " + folder.getParent(),
                                () -> !processes.stream().allMatch(Process::isAlive))
                        .until(() -> orders.last() < 0
                                ? folder.resolve("offsets").toFile().length() > 0
                                : lake.find(TABLE)
                                        .filter(table -> Orders.greatest(table, "id") == orders.last())
                                        .isPresent());
            }
        }

        Usage usage() {
            return Usage.of(processes.toArray(Process[]::new));
        }

        @Override
        public void close() {
            processes.forEach(process -> process.destroyForcibly().onExit().join());
        }
    }

    Stack start(String commitInterval) {
        // Only one process may be the first to open the catalog.
        new Lake(catalog()).close();
        Stack stack = Cleanup.later(new Stack());
        stack.processes.add(broker.start());
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", kafka, "enable.metrics.push", "false"))) {
            if (!admin.listTopics()
                    .names()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .contains("peer." + orders.source.table)) {
                admin.createTopics(List.of(new NewTopic("peer." + orders.source.table, 1, (short) 1)))
                        .all()
                        .toCompletionStage()
                        .toCompletableFuture()
                        .join();
            }
        }
        stack.processes.add(start("peer-stream", "dev.accrete.peer.DebeziumToKafka", "debezium.properties"));
        if (orders.last() >= 0) {
            stack.processes.add(start("peer-stream", "dev.accrete.peer.FlinkSql", "job.sql", commitInterval));
        }
        return stack;
    }
}
