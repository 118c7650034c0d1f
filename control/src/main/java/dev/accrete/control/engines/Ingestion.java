package dev.accrete.control.engines;

import dev.accrete.control.engines.Deployments.Code;
import dev.accrete.control.engines.Deployments.Outcome;
import dev.accrete.control.project.Project;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.TableId;
import dev.accrete.engine.IngestRequests;
import dev.accrete.engine.IngestRequests.Route;
import dev.accrete.engine.rpc.RpcClient;
import dev.accrete.engine.threads.Threads;
import dev.accrete.lake.CdcTable;
import dev.accrete.lake.Lake;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps Flink's jobs running each table's code, with many tables to a restart. CDC tables change their schema
 * only here, while no job writes to them. {@link Deployments} decides, and this class acts.
 */
public final class Ingestion implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Ingestion.class);
    private static final Duration TICK = Duration.ofMillis(200);
    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(4);
    private static final int FAILURES_TO_GIVE_UP = 4;

    /** The embedded cluster remembers every job that has ended, so its process is replaced after this many. */
    private static final int JOBS_PER_PROCESS = 1_000;

    private final Project project;
    private final Lake lake;
    private final Kafka kafka;
    private final TransformCompiler compiler;
    private final Consumer<String> progress;
    private final OnDemand flink;
    private final Deployments deployments = new Deployments();
    private final AtomicBoolean flushWanted = new AtomicBoolean();
    private final Semaphore asked = new Semaphore(0);
    private final AtomicInteger jobsOfProcess = new AtomicInteger();
    private Instant flushAfter = Instant.EPOCH;
    private volatile boolean closed;
    private volatile @Nullable AccreteException trouble;

    public Ingestion(Project project, Lake lake, Kafka kafka, TransformCompiler compiler, Consumer<String> progress) {
        this.project = project;
        this.lake = lake;
        this.kafka = kafka;
        this.compiler = compiler;
        this.progress = progress;
        flink = new OnDemand(
                "flink",
                () -> new Supervisor(Engine.FLINK, "flink", project, progress, client -> {
                    client.call(new IngestRequests.Start(
                            project.settings().name(), project.clusters().flink()));
                    client.call(new IngestRequests.Stop(null));
                    jobsOfProcess.set(0);
                    deployments.restartAll();
                }));
        // A separate cluster may still run the jobs of an earlier controller, which have to be stopped.
        if (project.clusters().flink() != null) {
            start();
        }
        Threads.start("ingestion", this::run);
    }

    /** Starts Flink or keeps it up, since there are events for it. While it is down, tables are made ready for their jobs and none is submitted. */
    public void start() {
        boolean wasDown = flink.running().isEmpty();
        flink.start();
        if (wasDown) {
            asked.release();
        }
    }

    /** A job has no state, so whatever it has not committed is read again at its next start. */
    public void stopIfIdleFor(Duration limit) {
        if (project.clusters().flink() == null) {
            flink.stopIfIdleFor(limit);
        }
    }

    /**
     * What Flink does with one table.
     *
     * @param running whether the requested code is what Flink runs now
     * @param failure why this table's events cannot be written, until they can or other code is requested
     */
    public record Status(
            @Nullable ProjectTable requested,
            boolean mayAlterCdc,
            boolean running,
            @Nullable AccreteException failure) {}

    /** Asks Flink to run this code. If the CDC table does not fit it and may not be altered, events are kept raw. */
    public void request(ProjectTable table, boolean mayAlterCdc) {
        // The files are generated on first use, which must not happen under the lock that all tables share.
        table.files();
        deployments.request(new Code(table, mayAlterCdc));
        asked.release();
    }

    /** Stops reading the table's topic, and forgets the table. */
    public void remove(TableId id) {
        deployments.remove(id);
        asked.release();
    }

    public Status status(TableId id) {
        return deployments.status(id);
    }

    /** Starts the table's job again, if it is in one, because its CDC table was changed from outside that job. */
    public void restart(TableId id) {
        deployments.restart(id);
        asked.release();
    }

    public boolean isReading(TableId table) {
        return deployments.isReading(table);
    }

    /** Starts the job again if the topic has gained this partition since it was submitted. */
    public void requirePartition(String topic, int partition) {
        deployments.requirePartition(topic, partition);
    }

    /** Has the job commit soon, for someone who is waiting. */
    public void flush() {
        start();
        flushWanted.set(true);
        asked.release();
    }

    /** Starts all jobs again, from what the CDC tables say now. */
    public void restart() {
        deployments.restartAll();
    }

    public Optional<AccreteException> trouble(Instant since) {
        return flink.trouble(since).or(() -> Optional.ofNullable(trouble));
    }

    private void run() {
        int failures = 0;
        Instant failedAt = Instant.EPOCH;
        Instant checkedAt = Instant.EPOCH;
        while (!closed) {
            awaitWork();
            try {
                RpcClient client = flink.running().map(Supervisor::client).orElse(null);
                step(client);
                if (client != null && checkedAt.plus(BETWEEN_CHECKS).isBefore(Instant.now())) {
                    deployments.reported(client.call(new IngestRequests.Check()).causesByTopic());
                    checkedAt = Instant.now();
                }
                if (failedAt.plusSeconds(15).isBefore(Instant.now())) {
                    failures = 0;
                    trouble = null;
                }
            } catch (EngineDown e) {
                LOG.debug("waiting for Flink: {}", e.getMessage());
                deployments.restartAll();
            } catch (RuntimeException e) {
                AccreteException failure = AccreteException.from(
                                e, "see the logs in " + project.state().resolve("logs"))
                        .about("the Flink job");
                progress.accept(failure.getMessage() + ". Submitting it again");
                LOG.warn("the Flink jobs are submitted again", e);
                deployments.restartAll();
                trouble = ++failures >= FAILURES_TO_GIVE_UP ? failure : null;
                if (failures % 2 == 0) {
                    // The fault may be the process's, not the job's.
                    flink.running().ifPresent(Supervisor::replace);
                }
                Threads.pause(Duration.ofSeconds(Math.min(30, failures - 1)));
                failedAt = Instant.now();
            }
        }
    }

    private void awaitWork() {
        if (deployments.isSettled() && !flushWanted.get()) {
            Threads.await(asked, BETWEEN_CHECKS);
        } else {
            Threads.pause(TICK);
        }
        asked.drainPermits();
    }

    /** There is no {@code client} while Flink is down for want of work. */
    private void step(@Nullable RpcClient client) {
        Instant start = Instant.now();
        Deployments.Step step = deployments.next(start).orElse(null);
        if (step instanceof Deployments.Restart restart) {
            if (client == null) {
                deployments.restarted(
                        restart,
                        prepare(
                                restart.jobs().values().stream()
                                        .flatMap(List::stream)
                                        .toList(),
                                route -> {}),
                        Instant.now());
            } else {
                restart(client, restart);
            }
            return;
        }
        if (step instanceof Deployments.Probe probe) {
            deployments.probed(probe(probe.tables()), Instant.now());
        }
        if (client != null && start.isAfter(flushAfter) && flushWanted.getAndSet(false)) {
            Instant before = Instant.now();
            client.call(new IngestRequests.Flush());
            // A job reads nothing while it commits, so it is left alone for as long again.
            flushAfter = Instant.now().plus(Duration.between(before, Instant.now()));
        }
    }

    private void restart(RpcClient client, Deployments.Restart restart) {
        if (jobsOfProcess.getAndAdd(restart.jobs().size()) >= JOBS_PER_PROCESS) {
            LOG.info("Flink's process has run {} jobs, and is replaced to free their memory", JOBS_PER_PROCESS);
            flink.running().ifPresent(Supervisor::replace);
            throw new EngineDown("flink");
        }
        Instant start = Instant.now();
        // A table that moves must be out of its old job before the new one starts.
        if (restart.all()) {
            client.call(new IngestRequests.Stop(null));
        } else {
            restart.jobs().keySet().forEach(job -> client.call(new IngestRequests.Stop(job)));
        }
        List<Outcome> outcomes = new ArrayList<>();
        restart.jobs().forEach((job, tables) -> {
            List<Route> routes = new ArrayList<>();
            outcomes.addAll(prepare(tables, routes::add));
            if (!routes.isEmpty()) {
                client.call(new IngestRequests.Submit(
                        job,
                        kafka.clientSettings(),
                        project.catalog(),
                        routes,
                        project.settings().commitInterval().duration().toMillis()));
                LOG.info(
                        "submitted the Flink job {} with {} tables in {} ms",
                        job,
                        routes.size(),
                        Duration.between(start, Instant.now()).toMillis());
            }
        });
        deployments.restarted(restart, outcomes, Instant.now());
    }

    /** No failure in here may reach {@link #run}, which would restart the jobs of all other tables. */
    private List<Outcome> probe(List<Code> tables) {
        try {
            return prepare(tables, route -> {});
        } catch (RuntimeException e) {
            return tables.stream().map(code -> refuse(code, e)).toList();
        }
    }

    /** Makes ready tables that no job is writing to, and hands on the routes of those for which that works. */
    private List<Outcome> prepare(List<Code> tables, Consumer<Route> routes) {
        TransformCompiler.Batch transforms = compiler.compile(
                tables.stream().map(code -> code.table().files().transform()).toList());
        Map<String, Kafka.Topic> topics = kafka.describe(
                tables.stream().map(code -> code.table().topic().name()).toList());
        List<Outcome> outcomes = new ArrayList<>();
        for (Code code : tables) {
            try {
                Route route = route(code, topics.get(code.table().topic().name()), transforms);
                routes.accept(route);
                outcomes.add(new Deployments.Running(
                        code, route.topic(), route.offsets().size(), route.transform() != null));
            } catch (RuntimeException e) {
                outcomes.add(refuse(code, e));
            }
        }
        return outcomes;
    }

    private static Outcome refuse(Code code, RuntimeException failure) {
        String cause = AccreteException.from(failure, "").getMessage();
        LOG.warn(
                "{} is left out of its Flink job, and will be tried again: {}",
                code.table().id(),
                cause);
        LOG.debug("where that failed", failure);
        return new Deployments.Refused(code, cause);
    }

    private Route route(Code code, Kafka.@Nullable Topic topic, TransformCompiler.Batch transforms) {
        ProjectTable table = code.table();
        if (topic == null) {
            throw AccreteException.broken("its topic " + table.topic().name() + " is gone", "");
        }
        CdcTable cdc = new CdcTable(lake.load(table.cdc().name()));
        if (code.mayAlterCdc() && !cdc.fits(table.cdc())) {
            cdc.align(table.cdc(), table.config().sink()::excludes);
        }
        Map<Integer, Long> offsets = new HashMap<>();
        for (int partition = 0; partition < topic.partitions(); partition++) {
            CdcTable.Received received = cdc.received(partition);
            offsets.put(partition, received.topicId().equals(topic.id()) ? received.nextOffset() : 0);
        }
        return new Route(
                table.topic().name(),
                topic.id(),
                table.cdc().name(),
                table.cdc().copied().stream().map(LakeColumn::name).toList(),
                cdc.fits(table.cdc()) ? transforms.of(table.files().transform()) : null,
                offsets);
    }

    @Override
    public void close() {
        closed = true;
        flink.close();
    }
}
