package dev.accrete.ingest;

import dev.accrete.engine.IngestRequests;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.client.program.ClusterClient;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A project's jobs in a Flink cluster, which may be a shared one. They are told from others by their names. */
final class FlinkJobs {
    private static final Logger LOG = LoggerFactory.getLogger(FlinkJobs.class);

    private final FlinkCluster cluster;
    private final String prefix;
    private final Map<String, JobID> submitted = new ConcurrentHashMap<>();
    private final Map<JobID, CompletableFuture<?>> checkpoints = new ConcurrentHashMap<>();

    FlinkJobs(FlinkCluster cluster, String project) {
        this.cluster = cluster;
        prefix = "accrete " + project + ": ";
    }

    synchronized void submit(IngestRequests.Submit request) throws Exception {
        JobGraph graph = IngestJob.graph(request, prefix + request.job(), cluster.parallelism());
        cluster.jars().forEach(jar -> graph.addJar(new Path(jar.toUri())));
        submitted.put(request.job(), cluster.client().submitJob(graph).get());
        LOG.info("the job {} is {}", request.job(), graph.getJobID());
    }

    /** Stops the job of this name, or all with no name, including those that an earlier controller left running. */
    synchronized void stop(@Nullable String name) throws Exception {
        ClusterClient<?> client = cluster.client();
        for (var job : client.listJobs().get()) {
            if (!job.getJobState().isGloballyTerminalState()
                    && (name == null
                            ? job.getJobName().startsWith(prefix)
                            : job.getJobName().equals(prefix + name))) {
                // Cancelling fails if the job has ended already, which is as good.
                client.cancel(job.getJobId())
                        .exceptionally(ended -> {
                            LOG.info("{} was not cancelled: {}", job.getJobName(), ended.getMessage());
                            return null;
                        })
                        .get();
                client.requestJobResult(job.getJobId()).get();
            }
        }
        submitted.keySet().removeIf(job -> name == null || job.equals(name));
        checkpoints.keySet().retainAll(submitted.values());
    }

    /** Returns when the quickest job has committed. One that is not ready does nothing: whoever waits asks again. */
    void checkpoint() {
        checkpoints.values().removeIf(CompletableFuture::isDone);
        submitted
                .values()
                .forEach(job -> checkpoints.computeIfAbsent(
                        job,
                        idle -> cluster.client()
                                .triggerCheckpoint(job, CheckpointType.CONFIGURED)
                                .exceptionally(failure -> {
                                    LOG.info("no checkpoint: {}", failure.getMessage());
                                    return 0L;
                                })));
        if (!checkpoints.isEmpty()) {
            CompletableFuture.anyOf(checkpoints.values().toArray(CompletableFuture[]::new))
                    .join();
        }
    }

    synchronized IngestRequests.Failures check() throws Exception {
        Map<String, String> causes = new HashMap<>();
        for (JobID job : submitted.values()) {
            JobStatus status = cluster.client().getJobStatus(job).get();
            if (status.isGloballyTerminalState()) {
                cluster.client()
                        .requestJobResult(job)
                        .get()
                        .toJobExecutionResult(getClass().getClassLoader());
                throw new IllegalStateException("the Flink job is " + status);
            }
            if (status == JobStatus.RUNNING
                    && cluster.client().getAccumulators(job).get().get(FailureReport.NAME)
                            instanceof Map<?, ?> report) {
                report.forEach((topic, cause) -> causes.put((String) topic, (String) cause));
            }
        }
        return new IngestRequests.Failures(causes);
    }
}
