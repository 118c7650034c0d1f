package dev.accrete.system;

import static org.awaitility.Awaitility.await;

import dev.accrete.control.project.TextFiles;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.Loopback;
import dev.accrete.source.SqlConnection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** A real Kafka Connect worker with Debezium's connectors, its broker, and Apicurio's schema registry. */
final class KafkaConnect {
    static final int PARTITIONS = 3;

    private static final List<String> QUICK = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g");

    /** It stores its offsets often, so that a restart can fall inside a transaction. */
    private static final String WORKER = """
            bootstrap.servers=%s
            listeners=%s
            key.converter=org.apache.kafka.connect.json.JsonConverter
            value.converter=org.apache.kafka.connect.json.JsonConverter
            offset.storage.file.filename=offsets
            offset.flush.interval.ms=500
            plugin.discovery=service_load
            producer.enable.metrics.push=false
            """;

    private static final String CONNECTOR = """
            name=%1$s
            topic.prefix=%1$s
            database.hostname=127.0.0.1
            database.port=%2$d
            database.user=%3$s
            database.password=%4$s
            table.include.list=beat.%1$s,%5$s
            snapshot.mode=no_data
            provide.transaction.metadata=true
            heartbeat.interval.ms=1000
            heartbeat.action.query=UPDATE beat.%1$s SET n = n + 1
            skipped.operations=none
            value.converter=org.apache.kafka.connect.json.JsonConverter
            value.converter.replace.null.with.default=false
            topic.creation.default.partitions=1
            topic.creation.default.replication.factor=1
            topic.creation.groups=rows
            topic.creation.rows.include=%1$s[.].+[.].+
            topic.creation.rows.partitions=%6$d
            """;

    private static final String MYSQL = """
            connector.class=io.debezium.connector.mysql.MySqlConnector
            database.server.id=%d
            connect.keep.alive.interval.ms=5000
            enable.time.adjuster=false
            schema.history.internal.kafka.bootstrap.servers=%s
            schema.history.internal.kafka.topic=history-%s
            """;

    private static final String POSTGRES = """
            connector.class=io.debezium.connector.postgresql.PostgresConnector
            database.dbname=%s
            plugin.name=pgoutput
            slot.name=%s
            """;

    final Broker broker = new Broker(Accrete.folder("kafka"), QUICK.toArray(String[]::new));
    final String address = "http://127.0.0.1:" + Loopback.freePort();

    private final List<String> files = new ArrayList<>(List.of("worker.properties"));
    private Process worker;

    KafkaConnect() {
        broker.start();
        TextFiles.write(broker.folder.resolve(files.get(0)), WORKER.formatted(broker.address, address), false);
    }

    /** Adds a connector, for the next {@link #start}. {@code tables} is a pattern, and {@code settings} are more lines. */
    void add(String prefix, Endpoint server, String tables, String settings) {
        try (SqlConnection admin = SqlConnection.open(server)) {
            admin.execute("CREATE SCHEMA IF NOT EXISTS beat");
            admin.execute("CREATE TABLE beat." + prefix + " (id INT PRIMARY KEY, n BIGINT)");
            admin.execute("INSERT INTO beat." + prefix + " VALUES (1, 0)");
        }
        files.add(prefix + ".properties");
        TextFiles.write(
                broker.folder.resolve(prefix + ".properties"),
                CONNECTOR.formatted(prefix, server.port(), server.user(), server.password(), tables, PARTITIONS)
                        + (server.database().isEmpty()
                                ? MYSQL.formatted(
                                        1000 + new Random(prefix.hashCode()).nextInt(9000), broker.address, prefix)
                                : POSTGRES.formatted(server.database(), prefix))
                        + settings,
                false);
    }

    void start() {
        worker = Jvm.start(
                broker.folder,
                "peer-connect",
                "org.apache.kafka.connect.cli.ConnectStandalone",
                Map.of(),
                QUICK,
                files.toArray(String[]::new));
    }

    void kill() {
        worker.destroyForcibly().onExit().join();
    }

    String topics(String prefix) {
        return "kafka://" + broker.address + "/" + prefix;
    }

    /** How many messages the topic has had. Zero if it does not exist. */
    long messages(String topic) {
        try (Admin admin = Admin.create(clientSettings())) {
            if (!admin.listTopics().names().get().contains(topic)) {
                return 0;
            }
            return admin
                    .listOffsets(
                            admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions().stream()
                                    .collect(Collectors.toMap(
                                            partition -> new TopicPartition(topic, partition.partition()),
                                            partition -> OffsetSpec.latest())))
                    .all()
                    .get()
                    .values()
                    .stream()
                    .mapToLong(end -> end.offset())
                    .sum();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    Map<String, Object> clientSettings() {
        return Map.of("bootstrap.servers", broker.address, "enable.metrics.push", "false");
    }

    /** Starts the registry and returns its address. It gets one thread, since its database deadlocks with more. */
    String startRegistry(Path runner) {
        int port = Loopback.freePort();
        List<String> command = new ArrayList<>(List.of("java"));
        command.addAll(QUICK);
        command.addAll(List.of(
                "-Dquarkus.thread-pool.max-threads=1",
                "-Dquarkus.http.host=127.0.0.1",
                "-Dquarkus.http.port=" + port,
                "-jar",
                runner.toString()));
        try {
            Cleanup.later(new Cleanup.Started(new ProcessBuilder(command)
                    .directory(broker.folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(broker.folder.resolveSibling("registry.log").toFile())
                    .start()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        await().atMost(Accrete.PATIENCE)
                .ignoreExceptions()
                .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
        return "http://127.0.0.1:" + port;
    }
}
