package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.accrete.control.project.Project;
import dev.accrete.lake.Lake;
import dev.accrete.plan.facts.State;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.StreamSupport;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;

/** What scripts/test-cluster runs once its servers are up. The REST catalog is started here. */
class ClusterTrial {
    private static final List<String> PORTS =
            List.of(System.getenv("CLUSTER_PORTS").split(" ", -1));

    private static final String SETTINGS = """
            merge-interval: 10s
            merge-engine: spark
            commit-interval: 5s
            topics: {partitions: 2, replication: 1}
            clusters:
              kafka:
                servers: 127.0.0.1:%s
                properties:
                  security.protocol: SASL_PLAINTEXT
                  sasl.mechanism: PLAIN
                  sasl.jaas.config: org.apache.kafka.common.security.plain.PlainLoginModule required username="accrete" password="${CLUSTER_SECRET}";
              flink: {address: 'http://127.0.0.1:%s', parallelism: 2}
              spark:
                master: spark://127.0.0.1:%s
                properties: {spark.cores.max: 2, spark.driver.host: 127.0.0.1, spark.sql.shuffle.partitions: 4}
              catalog:
                type: rest
                uri: %s
                warehouse: s3://lake/warehouse
                client.region: us-east-1
                s3.endpoint: http://127.0.0.1:%s
                s3.path-style-access: true
                s3.access-key-id: accrete
                s3.secret-access-key: ${CLUSTER_SECRET}
            """;

    private static RestCatalog restCatalog() {
        Map<String, String> properties = new HashMap<>(Lake.embedded(Accrete.folder("catalog")));
        properties.putAll(Map.of(
                "warehouse",
                "s3://lake/warehouse",
                "io-impl",
                "org.apache.iceberg.aws.s3.S3FileIO",
                "client.region",
                "us-east-1",
                "s3.endpoint",
                "http://127.0.0.1:" + PORTS.get(3),
                "s3.path-style-access",
                "true",
                "s3.access-key-id",
                "accrete",
                "s3.secret-access-key",
                System.getenv("CLUSTER_SECRET")));
        return new RestCatalog(properties, (commit, make) -> make.run());
    }

    /** Read from S3 with Iceberg's plain reader. */
    private static List<String> lake(Source source) {
        try (Lake lake = Project.open(source.accrete.root).existingLake().orElseThrow()) {
            return Rows.ofLake(lake.load(source.table));
        }
    }

    private static String lastSparkApplication(Source source) {
        try (Lake lake = Project.open(source.accrete.root).existingLake().orElseThrow()) {
            return StreamSupport.stream(
                            SnapshotUtil.currentAncestors(lake.load(source.table))
                                    .spliterator(),
                            false)
                    .map(snapshot -> snapshot.summary().get("spark.app.id"))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse("");
        }
    }

    @Test
    void aProjectRunsOnClustersAndIsTakenOverUnderWrites() {
        RestCatalog catalog = restCatalog();
        Accrete first = Accrete.on(
                Shared.MYSQL,
                SETTINGS.formatted(PORTS.get(0), PORTS.get(1), PORTS.get(2), catalog.address(), PORTS.get(3)));
        Accrete second = new Accrete();
        try (catalog;
                first;
                second;
                Source busy = new Source(Shared.MYSQL, first);
                Source held = new Source(Shared.MYSQL, first)) {
            first.git("commit", "-am", "Use the clusters");
            first.onboard(held.sql(OnSharedProject.TABLE, OnSharedProject.ROWS).name);
            first.onboard(
                    busy.sql(OnSharedProject.TABLE).fill(500, "n, 0, 'filler'").sink("job: busy").name);
            // The clone misses the commit of the evolution that is to come.
            second.git("clone", first.root.toString(), ".");
            second.rewrite(".env", none -> first.read(".env"));
            List<String> before = held.rows();
            try (Writer writer = busy.writer(500)) {
                first.run();
                first.sync();
                assertThat(first.read(first.log.toString())).contains(busy.name + ": bootstrapped");
                assertThat(first.read(".accrete/logs/controller.log"))
                        .as("nothing but Spark could have loaded the tables")
                        .contains("started spark")
                        .doesNotContain("started merge");
                writer.awaitMore();
                first.sync();
                assertThat(lastSparkApplication(busy))
                        .as("a cluster names its applications so")
                        .startsWith("app-");
                held.sql("ALTER TABLE t MODIFY note VARCHAR(3)");
                busy.sql("ALTER TABLE t ADD tier INT DEFAULT 7, ADD late INT")
                        .accrete
                        .sync();
                assertThat(lake(busy).get(0)).isEqualTo("id|n|note|tier|late");
                assertThat(held.status().state()).isEqualTo(State.HELD);
                assertThat(lake(held)).isEqualTo(before);

                second.launch();
                await().atMost(Accrete.PATIENCE)
                        .until(() ->
                                second.read(second.log.toString()).contains("Another controller has this project"));
                first.signal(first.running.toHandle(), "STOP");
                await().atMost(Accrete.PATIENCE)
                        .until(() -> !second.read(".accrete/controller.json").isEmpty());
                second.sync();
                first.signal(first.running.toHandle(), "CONT");
                assertThat(first.running.onExit())
                        .succeedsWithin(Accrete.PATIENCE)
                        .extracting(Process::exitValue)
                        .isEqualTo(3);

                second.succeed("approve", held.name, "narrow-type", "note", "--reason", "a test");
                second.succeed("maintain");
                writer.awaitMore();
            }
            assertThat(second.succeed("verify"))
                    .contains(busy.name + ": equal to the source", held.name + ": equal to the source");
            assertThat(lake(busy)).isEqualTo(busy.rows());
            assertThat(lake(held)).isEqualTo(held.rows());
            assertThat(second.read(second.log.toString()))
                    .as("it went on where the first had stopped")
                    .doesNotContain(busy.name + ": rebuilt", busy.name + ": held", System.getenv("CLUSTER_SECRET"));
        }
    }
}
