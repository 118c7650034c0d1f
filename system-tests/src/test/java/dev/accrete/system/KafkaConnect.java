package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.control.project.TextFiles;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.text.Json;
import dev.accrete.source.Loopback;
import dev.accrete.source.SqlConnection;
import dev.accrete.source.postgres.PostgresConnection;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A real Kafka Connect worker with Debezium's connectors, its broker, and Apicurio's schema registry. */
final class KafkaConnect implements AutoCloseable {
    static final int PARTITIONS = 3;

    /** A connector's setting for JSON without schemas. */
    static final String BARE = "value.converter.schemas.enable=false\n";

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
            retriable.restart.connector.wait.ms=1000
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

    final Broker broker;
    final String address = "http://127.0.0.1:" + Loopback.freePort();

    private final List<String> files = new ArrayList<>(List.of("worker.properties"));
    private final List<String> workerOptions;
    private Process kafka;
    private Process worker;

    KafkaConnect() {
        this(QUICK, QUICK);
    }

    /** With these options for the two JVMs. */
    KafkaConnect(List<String> brokerOptions, List<String> workerOptions) {
        this.workerOptions = workerOptions;
        broker = new Broker(Accrete.folder("kafka"), brokerOptions.toArray(String[]::new));
        kafka = broker.start();
        TextFiles.write(broker.folder.resolve(files.get(0)), WORKER.formatted(broker.address, address), false);
    }

    /** Adds a connector, for the next {@link #start}. {@code tables} is a pattern, and {@code settings} are more lines. */
    void add(String prefix, Endpoint server, String tables, String settings) {
        try (SqlConnection admin = SqlConnection.open(server)) {
            prepare(admin).forEach(admin::execute);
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

    /** The statements that give a server an account that may only read and, on PostgreSQL, Debezium's publication. */
    private static List<String> prepare(SqlConnection admin) {
        if (!(admin instanceof PostgresConnection)) {
            return List.of("CREATE USER IF NOT EXISTS reader IDENTIFIED BY 'reader'", "GRANT SELECT ON *.* TO reader");
        }
        return admin.strings("SELECT 1 FROM pg_roles WHERE rolname = 'reader'").isEmpty()
                ? List.of(
                        "CREATE USER reader PASSWORD 'reader' IN ROLE pg_read_all_data",
                        "CREATE PUBLICATION dbz_publication FOR ALL TABLES WITH (publish_via_partition_root)")
                : List.of();
    }

    static String readerUrl(Endpoint server) {
        return Accrete.url(server.as("reader", "reader"));
    }

    /** Adds a started connector's topics to the project, as a source of the same name. */
    void init(Accrete accrete, String prefix, Endpoint server, String... more) {
        Accrete.eventually().pollInSameThread().until(() -> messages(prefix + ".transaction") > 0);
        accrete.succeed(Stream.concat(
                        Stream.of(
                                "init",
                                readerUrl(server),
                                "--name",
                                prefix,
                                "--debezium",
                                topics(prefix),
                                "--connect",
                                address),
                        Stream.of(more))
                .toArray(String[]::new));
    }

    void start() {
        worker = Jvm.start(
                broker.folder,
                "peer-connect",
                "org.apache.kafka.connect.cli.ConnectStandalone",
                Map.of(),
                workerOptions,
                files.toArray(String[]::new));
    }

    void kill() {
        worker.destroyForcibly().onExit().join();
    }

    void restartWorker() {
        assertThat(worker.isAlive()).isTrue();
        kill();
        start();
    }

    void restartBroker() {
        assertThat(kafka.isAlive()).isTrue();
        kafka.destroyForcibly().onExit().join();
        kafka = broker.start();
    }

    /** Kafka Connect leaves a task that has failed to whoever runs it. */
    void revive() {
        if (status().findValuesAsText("state").contains("FAILED")) {
            restartWorker();
        }
    }

    void awaitConnectors() {
        await().atMost(Accrete.PATIENCE).until(() -> status().size() == files.size() - 1);
    }

    /** By connector. It has none while the worker starts. */
    private JsonNode status() {
        try (InputStream answer =
                URI.create(address + "/connectors?expand=status").toURL().openStream()) {
            return Json.MAPPER.readTree(answer);
        } catch (IOException notUpYet) {
            assertThat(worker.isAlive()).as("Kafka Connect's worker is up").isTrue();
            return Json.MAPPER.createObjectNode();
        }
    }

    Usage usage() {
        return Usage.of(kafka, worker);
    }

    /** Waits until the topic has a message with this text in it, and then deletes all its messages, as retention would. */
    void expireAfter(String topic, String text) {
        try (Admin admin = Admin.create(clientSettings());
                KafkaConsumer<String, String> consumer =
                        new KafkaConsumer<>(clientSettings(), new StringDeserializer(), new StringDeserializer())) {
            List<TopicPartition> partitions = IntStream.range(0, PARTITIONS)
                    .mapToObj(partition -> new TopicPartition(topic, partition))
                    .toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            await().atMost(Accrete.PATIENCE)
                    .pollInSameThread()
                    .until(() -> StreamSupport.stream(
                                    consumer.poll(Duration.ofMillis(200)).spliterator(), false)
                            .anyMatch(record -> String.valueOf(record.value()).contains(text)));
            Map<TopicPartition, RecordsToDelete> all = new HashMap<>();
            consumer.endOffsets(partitions)
                    .forEach((partition, end) -> all.put(partition, RecordsToDelete.beforeOffset(end)));
            admin.deleteRecords(all)
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        }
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

    @Override
    public void close() {
        kill();
        kafka.destroyForcibly().onExit().join();
    }
}
