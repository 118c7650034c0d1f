package dev.accrete.ingest;

import dev.accrete.core.settings.Clusters;
import dev.accrete.engine.EngineProcess;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.client.program.ClusterClient;
import org.apache.flink.client.program.MiniClusterClient;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/**
 * Where jobs run: in this process, or in a session cluster.
 *
 * @param parallelism the most for one job
 * @param jars what a job needs and the cluster does not have
 */
record FlinkCluster(ClusterClient<?> client, int parallelism, List<Path> jars) {
    private static final String SHIPPED =
            "accrete|iceberg|hadoop-client|flink-connector-kafka|kafka-clients|jackson|snakeyaml-\\d|zstd|sqlite|postgresql|commons-logging";

    /** On loopback. */
    static FlinkCluster embedded() throws Exception {
        Map<String, String> settings = new HashMap<>(Map.of(
                "rest.bind-port",
                "0",
                "security.delegation.tokens.enabled",
                "false",
                "web.submit.enable",
                "false",
                "web.cancel.enable",
                "false",
                "heartbeat.timeout",
                "10 min",
                "pekko.ask.timeout",
                "2 min",
                "taskmanager.memory.managed.size",
                "0",
                "taskmanager.memory.network.min",
                "8m",
                "taskmanager.memory.network.max",
                "8m"));
        for (String address : List.of(
                "rest.address",
                "rest.bind-address",
                "jobmanager.rpc.address",
                "jobmanager.bind-host",
                "taskmanager.host",
                "taskmanager.bind-host")) {
            settings.put(address, "127.0.0.1");
        }
        // Iceberg's threads outlive a job, and a class that one of them loads through its closed loader would stay
        // broken.
        settings.put("classloader.check-leaked-classloader", "false");
        // A table's failure travels with the heartbeats.
        settings.put("heartbeat.interval", "4 s");
        // Pekko's two timers would wake a hundred times a second each, and Flink has no setting for that.
        System.setProperty("pekko.scheduler.tick-duration", "100ms");
        Configuration configuration = Configuration.fromMap(settings);
        int parallelism = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
        // A slot costs nothing until a job has it.
        MiniCluster cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setCommonBindAddress("127.0.0.1")
                .setNumSlotsPerTaskManager(32 * parallelism)
                .build());
        cluster.start();
        return new FlinkCluster(new MiniClusterClient(configuration, cluster), parallelism, List.of());
    }

    static FlinkCluster at(Clusters.Flink flink) throws Exception {
        URI address = URI.create(flink.address());
        Map<String, String> settings = new HashMap<>(Map.of(
                "rest.address",
                address.getHost(),
                "rest.port",
                String.valueOf(address.getPort()),
                "security.ssl.rest.enabled",
                String.valueOf(address.getScheme().equals("https")),
                "rest.retry.max-attempts",
                "2"));
        settings.putAll(flink.properties());
        return new FlinkCluster(
                new RestClusterClient<>(Configuration.fromMap(settings), "accrete"),
                flink.parallelism(),
                EngineProcess.jars(SHIPPED));
    }
}
