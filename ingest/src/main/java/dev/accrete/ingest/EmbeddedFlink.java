package dev.accrete.ingest;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Flink cluster inside this process, on loopback, which runs one job at a time. */
final class EmbeddedFlink {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedFlink.class);

    private @Nullable MiniCluster cluster;
    private @Nullable JobID job;

    synchronized void submit(JobGraph graph) throws Exception {
        cluster().submitJob(graph).get();
        job = graph.getJobID();
    }

    synchronized void stop() throws Exception {
        MiniCluster running = cluster();
        if (job != null) {
            // Cancelling fails if the job has ended already, which is as good.
            running.cancelJob(job).exceptionally(ended -> null).get();
            running.requestJobResult(job).get();
            job = null;
        }
    }

    /** Does nothing if the job is not ready for one: whoever waits for the commit asks again. */
    void checkpoint() throws Exception {
        CompletableFuture<String> done;
        synchronized (this) {
            if (job == null) {
                return;
            }
            done = cluster().triggerCheckpoint(job);
        }
        try {
            done.get();
        } catch (ExecutionException e) {
            LOG.info("no checkpoint: {}", e.getMessage());
        }
    }

    synchronized void check() throws Exception {
        JobStatus status =
                job == null ? JobStatus.CREATED : cluster().getJobStatus(job).get();
        if (status.isTerminalState()) {
            cluster()
                    .requestJobResult(job)
                    .get()
                    .toJobExecutionResult(getClass().getClassLoader());
            throw new IllegalStateException("the Flink job is " + status);
        }
    }

    private MiniCluster cluster() throws Exception {
        if (cluster == null) {
            Map<String, String> settings = new HashMap<>(Map.of(
                    "rest.bind-port", "0",
                    "security.delegation.tokens.enabled", "false",
                    "web.submit.enable", "false",
                    "web.cancel.enable", "false",
                    "heartbeat.timeout", "10 min",
                    "pekko.ask.timeout", "2 min",
                    "taskmanager.memory.managed.size", "0",
                    "taskmanager.memory.network.min", "8m",
                    "taskmanager.memory.network.max", "8m"));
            for (String address : List.of(
                    "rest.address",
                    "rest.bind-address",
                    "jobmanager.rpc.address",
                    "jobmanager.bind-host",
                    "taskmanager.host",
                    "taskmanager.bind-host")) {
                settings.put(address, "127.0.0.1");
            }
            MiniCluster started = new MiniCluster(new MiniClusterConfiguration.Builder()
                    .setConfiguration(Configuration.fromMap(settings))
                    .setCommonBindAddress("127.0.0.1")
                    .setNumSlotsPerTaskManager(Runtime.getRuntime().availableProcessors())
                    .build());
            started.start();
            cluster = started;
        }
        return cluster;
    }
}
