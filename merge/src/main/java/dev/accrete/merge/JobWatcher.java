package dev.accrete.merge;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.accrete.engine.rpc.Caller;
import dev.accrete.engine.threads.Threads;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.apache.spark.JobExecutionStatus;
import org.apache.spark.SparkContext;
import org.apache.spark.status.api.v1.JobData;
import org.apache.spark.status.api.v1.StageData;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tags the Spark jobs that this thread starts, reports their progress, and cancels them when their caller asks. */
final class JobWatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JobWatcher.class);
    private static final long MILLIS_BETWEEN_LOOKS = 1000;
    private static final ScheduledExecutorService TIMER =
            Executors.newSingleThreadScheduledExecutor(Threads.daemons("job-watcher"));

    /** A tag and not a job group, which Iceberg's actions replace with their own. */
    private final String tag = "request-" + UUID.randomUUID();

    private final SparkContext spark;
    private final Caller caller;
    private final Consumer<String> progress;
    private final Future<?> looks;
    private JobProgress reported = JobProgress.of(List.of());

    JobWatcher(SparkContext spark, Caller caller, Consumer<String> progress) {
        this.spark = spark;
        this.caller = caller;
        this.progress = progress;
        spark.addJobTag(tag);
        looks = TIMER.scheduleWithFixedDelay(this::look, MILLIS_BETWEEN_LOOKS, MILLIS_BETWEEN_LOOKS, MILLISECONDS);
    }

    private void look() {
        try {
            if (caller.isCancelled()) {
                // At every look, since the request may have started another job since the last.
                spark.cancelJobsWithTag(tag);
                return;
            }
            JobProgress now = JobProgress.of(activeStages());
            if (now.isAdvanceOn(reported)) {
                progress.accept(now.text());
            }
            reported = now;
        } catch (RuntimeException e) {
            LOG.warn("cannot report the progress of a request", e);
        }
    }

    private List<JobProgress.Stage> activeStages() {
        List<Object> own = asJava(spark.statusStore().jobsList(List.of(JobExecutionStatus.RUNNING))).stream()
                .filter(job -> job.jobTags().contains(tag))
                .map(JobData::stageIds)
                .flatMap(ids -> asJava(ids).stream())
                .toList();
        return asJava(spark.statusStore().activeStages()).stream()
                .map(stage -> new JobProgress.Stage(
                        stage.stageId(),
                        own.contains(stage.stageId()),
                        stage.numTasks(),
                        stage.numActiveTasks(),
                        stage.numCompleteTasks(),
                        work(stage)))
                .toList();
    }

    /** Running tasks add to these too, with each heartbeat of their executor. */
    private static long work(StageData stage) {
        return stage.inputRecords()
                + stage.outputRecords()
                + stage.shuffleReadRecords()
                + stage.shuffleWriteRecords()
                + stage.diskBytesSpilled();
    }

    @Override
    public void close() {
        looks.cancel(false);
        spark.removeJobTag(tag);
    }
}
