package dev.accrete.system;

import dev.accrete.control.project.TextFiles;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.text.Json;
import dev.accrete.lake.Lake;
import dev.accrete.source.postgres.PostgresConnection;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** The servers that scripts/test-cluster has started, and a project's settings for them. */
final class Cluster {
    static final Path FOLDER = Path.of(System.getenv("CLUSTER_FOLDER"));
    static final String SECRET = System.getenv("CLUSTER_SECRET");
    static final String CATALOG = System.getenv("CLUSTER_CATALOG");

    /** Azure's emulator cannot list folders, which upkeep needs, and Trino cannot be pointed at it. Nor are its client's threads ended with a job. */
    static final boolean ON_S3 = System.getenv("CLUSTER_STORAGE").equals("s3");

    private static final String LOGIN =
            "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%s\" password=\"%s\";";

    private Cluster() {}

    static String address(String server) {
        return "127.0.0.1:" + System.getenv("CLUSTER_" + server);
    }

    static ProcessHandle process(String server) {
        return ProcessHandle.of(Long.parseLong(
                        TextFiles.read(FOLDER, server + ".pid").orElseThrow().strip()))
                .orElseThrow();
    }

    static Admin kafkaAdministrator() {
        return Admin.create(Map.of(
                "bootstrap.servers", System.getenv("CLUSTER_KAFKA"),
                "enable.metrics.push", "false",
                "security.protocol", "SASL_SSL",
                "sasl.mechanism", "PLAIN",
                "sasl.jaas.config", LOGIN.formatted("admin", SECRET),
                "ssl.truststore.type", "PEM",
                "ssl.truststore.location", FOLDER.resolve("kafka-ca.pem").toString()));
    }

    /** Gives the account these rights on its topics, and the one on its transactional ids that docs/kafka.md lists. */
    static void allow(AclOperation... onTopics) {
        BiFunction<ResourceType, AclOperation, AclBinding> binding = (type, operation) -> new AclBinding(
                new ResourcePattern(type, "accrete.", PatternType.PREFIXED),
                new AccessControlEntry("User:accrete", "*", operation, AclPermissionType.ALLOW));
        try (Admin admin = kafkaAdministrator()) {
            admin.createAcls(Stream.concat(
                                    Stream.of(onTopics).map(operation -> binding.apply(ResourceType.TOPIC, operation)),
                                    Stream.of(binding.apply(ResourceType.TRANSACTIONAL_ID, AclOperation.WRITE)))
                            .toList())
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        }
    }

    /** Creates these topics as an administrator, and forbids the account to create or change any of their source. */
    static void createFor(String source, NewTopic... topics) {
        ResourcePattern all = new ResourcePattern(ResourceType.TOPIC, "accrete." + source + ".", PatternType.PREFIXED);
        try (Admin admin = kafkaAdministrator()) {
            KafkaFuture.allOf(
                            admin.createAcls(Stream.of(
                                                    AclOperation.CREATE, AclOperation.ALTER, AclOperation.ALTER_CONFIGS)
                                            .map(operation -> new AclBinding(
                                                    all,
                                                    new AccessControlEntry(
                                                            "User:accrete", "*", operation, AclPermissionType.DENY)))
                                            .toList())
                                    .all(),
                            admin.createTopics(List.of(topics)).all())
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        }
    }

    /** A JDBC catalog gets a database on this server. The project needs a copy of kafka-ca.pem. */
    static String settings(Endpoint postgres) {
        return """
                merge-interval: 1m
                merge-engine: spark
                commit-interval: 5s
                topics: {partitions: 2, replication: 3}
                clusters:
                  kafka:
                    servers: %s
                    properties:
                      security.protocol: SASL_SSL
                      sasl.mechanism: PLAIN
                      sasl.jaas.config: %s
                      ssl.truststore.type: PEM
                      ssl.truststore.location: kafka-ca.pem
                  flink: {address: 'http://%s', parallelism: 2}
                  spark:
                    master: spark://%s
                    properties:
                      spark.cores.max: 2
                      spark.driver.host: 127.0.0.1
                      spark.sql.shuffle.partitions: 4
                      spark.executor.extraJavaOptions: -XX:TieredStopAtLevel=1
                  catalog: %s
                """.formatted(
                        System.getenv("CLUSTER_KAFKA"),
                        LOGIN.formatted("accrete", "${CLUSTER_SECRET}"),
                        address("FLINK"),
                        address("SPARK"),
                        Json.write(catalog(postgres)));
    }

    private static Map<String, String> catalog(Endpoint postgres) {
        Map<String, String> catalog = new HashMap<>(files("${CLUSTER_SECRET}"));
        catalog.put("type", CATALOG);
        switch (CATALOG) {
            case "rest" -> {
                Map<String, String> behind = new HashMap<>(Lake.embedded(Accrete.folder("catalog")));
                behind.putAll(files(SECRET));
                catalog.put(
                        "uri",
                        Cleanup.later(new RestCatalog(behind, (commit, make) -> make.run(), false))
                                .address()
                                .toString());
            }
            case "jdbc" -> {
                try (PostgresConnection admin = new PostgresConnection(postgres)) {
                    admin.execute("CREATE ROLE lake LOGIN PASSWORD '" + SECRET + "'");
                    admin.execute("CREATE DATABASE lake OWNER lake");
                }
                catalog.putAll(Map.of(
                        "uri", "jdbc:postgresql://127.0.0.1:" + postgres.port() + "/lake",
                        "jdbc.user", "lake",
                        "jdbc.password", "${CLUSTER_SECRET}"));
            }
            case "glue" ->
                catalog.putAll(Map.of("glue.endpoint", "http://" + address("METASTORE"), "client.region", "us-east-1"));
            case "hive" -> catalog.put("uri", "thrift://" + address("METASTORE"));
            default -> throw new IllegalArgumentException(CATALOG);
        }
        return catalog;
    }

    private static Map<String, String> files(String secret) {
        if (!ON_S3) {
            return Map.of(
                    "warehouse", "abfs://lake@accrete.dfs.localhost/warehouse",
                    "io-impl", "org.apache.iceberg.azure.adlsv2.ADLSFileIO",
                    "adls.connection-string.accrete.dfs.localhost", "http://" + address("FILES") + "/accrete",
                    "adls.auth.shared-key.account.name", "accrete",
                    "adls.auth.shared-key.account.key", secret);
        }
        return Map.of(
                "warehouse", "s3://lake/warehouse",
                "io-impl", "org.apache.iceberg.aws.s3.S3FileIO",
                "client.region", "us-east-1",
                "s3.endpoint", "http://" + address("FILES"),
                "s3.path-style-access", "true",
                "s3.access-key-id", "accrete",
                "s3.secret-access-key", secret);
    }
}
