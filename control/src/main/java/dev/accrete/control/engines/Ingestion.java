package dev.accrete.control.engines;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.control.project.Project;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.GeneratedFiles;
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
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Flink's jobs running each table's code, with many tables to a restart. CDC tables change their schema
 * only here, while their job is stopped.
 */
public final class Ingestion implements AutoCloseable {
    private static final Duration TICK = Duration.ofMillis(200);
    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(1);
    private static final Duration LEAST_RUN = Duration.ofSeconds(4);

    /** For how long a restart waits while more offers keep coming. */
    private static final Duration GATHERING = Duration.ofSeconds(3);

    private static final int FAILURES_TO_GIVE_UP = 4;

    private final Project project;
    private final Lake lake;
    private final Kafka kafka;
    private final TransformCompiler compiler;
    private final Consumer<String> progress;
    private final Supervisor flink;
    private final Offers<Offer> offers = new Offers<>();
    private final AtomicBoolean flushWanted = new AtomicBoolean();

    private volatile Map<TableId, Offer> deployed = Map.of();
    private volatile Map<TableId, AccreteException> refused = Map.of();
    private volatile Map<String, Integer> partitions = Map.of();
    private volatile boolean stale = true;
    private Map<TableId, Offer> offeredBefore = Map.of();
    private Instant restartAfter = Instant.EPOCH;
    private Instant flushAfter = Instant.EPOCH;
    private volatile boolean closed;
    private volatile @Nullable AccreteException trouble;

    /** Unless it is {@code accepted}, the code runs only if the CDC table fits it already, and events are kept raw if not. */
    private record Offer(GeneratedFiles files, boolean accepted, ProjectTable table) {
        boolean runsLike(@Nullable Offer other) {
            return other != null
                    && accepted == other.accepted
                    && files.equals(other.files)
                    && job().equals(other.job());
        }

        String job() {
            return requireNonNullElse(table.config().sink().job(), "tables");
        }
    }

    public Ingestion(Project project, Lake lake, Kafka kafka, TransformCompiler compiler, Consumer<String> progress) {
        this.project = project;
        this.lake = lake;
        this.kafka = kafka;
        this.compiler = compiler;
        this.progress = progress;
        flink = new Supervisor(Engine.FLINK, "flink", project, progress, client -> {
            client.call(new IngestRequests.Start(
                    project.settings().name(), project.clusters().flink()));
            client.call(new IngestRequests.Stop(null));
            stale = true;
        });
        Threads.start("ingestion", this::run);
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
        offers.change(table.id(), old -> new Offer(table.files(), mayAlterCdc, table));
    }

    /** Stops reading the table's topic, and forgets the table. */
    public void remove(TableId id) {
        offers.remove(id);
    }

    public Status status(TableId id) {
        Offer offer = offers.get(id);
        if (offer == null) {
            return new Status(null, false, false, null);
        }
        boolean submitted = offer.runsLike(deployed.get(id));
        AccreteException failure = submitted ? refused.get(id) : null;
        return new Status(offer.table, offer.accepted, submitted && failure == null, failure);
    }

    /** Starts the table's job again, because its CDC table was changed from outside that job. */
    public void restart(TableId id) {
        restart();
    }

    /** Makes sure that the table's events reach its CDC table, with whatever code that takes. */
    public void include(ProjectTable table, CdcTable cdc) {
        offers.change(
                table.id(),
                old -> old != null && old.table.cdc().name().equals(table.cdc().name())
                        ? old
                        : new Offer(table.files(), cdc.fits(table.cdc()), table));
    }

    /** Asks for this code to run, and says whether it does. */
    public boolean deploy(ProjectTable table, CdcTable cdc) {
        Offer offer = new Offer(table.files(), true, table);
        offers.change(table.id(), old -> offer);
        if (!offer.runsLike(deployed.get(table.id()))) {
            return false;
        }
        AccreteException refusal = refused.get(table.id());
        if (refusal != null) {
            restart();
            throw refusal;
        }
        // The caller's view may date from just before the job was started; else the table was altered from outside.
        if (!cdc.fits(table.cdc()) && !new CdcTable(lake.load(table.cdc().name())).fits(table.cdc())) {
            restart();
        }
        return cdc.fits(table.cdc());
    }

    public void keepOnly(Set<TableId> tables) {
        offers.keepOnly(tables);
    }

    public boolean isReading(TableId table) {
        return deployed.containsKey(table);
    }

    /** Starts the job again if the topic has gained this partition since it was submitted. */
    public void requirePartition(String topic, int partition) {
        if (partition >= partitions.getOrDefault(topic, Integer.MAX_VALUE)) {
            restart();
        }
    }

    /** Has the job commit soon, for someone who is waiting. */
    public void flush() {
        flushWanted.set(true);
    }

    /** Starts the job again, from what the CDC tables say now. */
    public void restart() {
        stale = true;
    }

    public Optional<AccreteException> trouble(Instant since) {
        return flink.trouble(since).or(() -> Optional.ofNullable(trouble));
    }

    private void run() {
        int failures = 0;
        Instant failedAt = Instant.EPOCH;
        Instant checkedAt = Instant.EPOCH;
        while (!closed) {
            Threads.pause(TICK);
            try {
                RpcClient client = flink.client();
                tend(client, offers.ifChanged().orElse(offeredBefore));
                if (checkedAt.plus(BETWEEN_CHECKS).isBefore(Instant.now())) {
                    client.call(new IngestRequests.Check());
                    checkedAt = Instant.now();
                }
                if (failedAt.plusSeconds(15).isBefore(Instant.now())) {
                    failures = 0;
                    trouble = null;
                }
            } catch (EngineDown e) {
                stale = true;
            } catch (RuntimeException e) {
                AccreteException failure = AccreteException.from(
                                e, "see the logs in " + project.state().resolve("logs"))
                        .about("the Flink job");
                progress.accept(failure.getMessage() + ". Submitting it again");
                stale = true;
                trouble = ++failures >= FAILURES_TO_GIVE_UP ? failure : null;
                if (failures % 2 == 0) {
                    // The fault may be the process's, not the job's.
                    flink.replace();
                }
                Threads.pause(Duration.ofSeconds(Math.min(30, failures - 1)));
                failedAt = Instant.now();
            }
        }
    }

    /** Restarts and commits both keep the job from reading, so each is followed by a time in which it is left alone. */
    private void tend(RpcClient client, Map<TableId, Offer> wanted) {
        Instant start = Instant.now();
        Map<TableId, Offer> before = offeredBefore;
        offeredBefore = wanted;
        boolean outdated = !same(wanted, deployed);
        if (!outdated) {
            deployed = wanted;
        }
        if (stale
                || (outdated
                        && start.isAfter(restartAfter)
                        && (same(wanted, before) || start.isAfter(restartAfter.plus(GATHERING))))) {
            restart(client, wanted);
            restartAfter = Instant.now().plus(wanted.isEmpty() ? Duration.ZERO : LEAST_RUN);
        } else if (start.isAfter(flushAfter) && flushWanted.getAndSet(false)) {
            client.call(new IngestRequests.Flush());
            flushAfter = Instant.now().plus(Duration.between(start, Instant.now()));
        }
        if (!outdated && restartAfter.isBefore(start)) {
            restartAfter = start;
        }
    }

    @SuppressWarnings("ReferenceEquality") // Only as a short cut.
    private static boolean same(Map<TableId, Offer> some, Map<TableId, Offer> others) {
        return some == others
                || (some.size() == others.size()
                        && some.entrySet().stream()
                                .allMatch(offer -> offer.getValue().runsLike(others.get(offer.getKey()))));
    }

    private void restart(RpcClient client, Map<TableId, Offer> wanted) {
        boolean all = stale;
        stale = false;
        Set<String> jobs = Stream.of(wanted, deployed)
                .flatMap(some -> some.values().stream())
                .map(Offer::job)
                .distinct()
                .filter(job -> all || !same(of(job, wanted), of(job, deployed)))
                .collect(Collectors.toSet());
        // A table that moves must be out of its old job before the new one starts.
        (all ? Stream.of(new IngestRequests.Stop(null)) : jobs.stream().map(IngestRequests.Stop::new))
                .forEach(client::call);
        compiler.compile(
                wanted.values().stream().map(offer -> offer.files.transform()).toList());
        Map<TableId, AccreteException> failed = new HashMap<>(refused);
        Map<String, Integer> counts = new HashMap<>(partitions);
        jobs.forEach(job -> submit(client, job, of(job, wanted), failed)
                .forEach(route -> counts.put(route.topic(), route.offsets().size())));
        partitions = counts;
        refused = failed;
        deployed = wanted;
    }

    private static Map<TableId, Offer> of(String job, Map<TableId, Offer> all) {
        return all.entrySet().stream()
                .filter(offer -> offer.getValue().job().equals(job))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private List<Route> submit(
            RpcClient client, String job, Map<TableId, Offer> tables, Map<TableId, AccreteException> failed) {
        Map<String, Kafka.Topic> topics = kafka.describe(tables.values().stream()
                .map(offer -> offer.table.topic().name())
                .toList());
        List<Route> routes = new ArrayList<>();
        tables.forEach((id, offer) -> {
            try {
                routes.add(route(
                        offer, requireNonNull(topics.get(offer.table.topic().name()), "its topic is gone")));
                failed.remove(id);
            } catch (RuntimeException e) {
                failed.put(
                        id,
                        AccreteException.from(e, "check the table's topic and CDC table")
                                .about("its events cannot be ingested"));
            }
        });
        if (!routes.isEmpty()) {
            client.call(new IngestRequests.Submit(
                    job,
                    kafka.clientSettings(),
                    project.catalog(),
                    routes,
                    project.settings().commitInterval().duration().toMillis()));
        }
        return routes;
    }

    private Route route(Offer offer, Kafka.Topic topic) {
        ProjectTable table = offer.table;
        CdcTable cdc = new CdcTable(lake.load(table.cdc().name()));
        if (offer.accepted && !cdc.fits(table.cdc())) {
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
                cdc.fits(table.cdc()) ? compiler.of(table.files().transform()) : null,
                offsets);
    }

    @Override
    public void close() {
        closed = true;
        flink.close();
    }
}
