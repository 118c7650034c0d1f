package dev.accrete.control;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.control.engines.Engine;
import dev.accrete.control.engines.Ingestion;
import dev.accrete.control.engines.Kafka;
import dev.accrete.control.engines.Supervisor;
import dev.accrete.control.engines.TransformCompiler;
import dev.accrete.control.project.Onboarding;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.ProjectSnapshot;
import dev.accrete.control.project.Workspace;
import dev.accrete.control.status.MonitoringSample;
import dev.accrete.control.status.SourceStatus;
import dev.accrete.control.status.StoredState;
import dev.accrete.control.status.TableMetrics;
import dev.accrete.control.status.TableStatus;
import dev.accrete.control.table.Audit;
import dev.accrete.control.table.Fairness;
import dev.accrete.control.table.LakeTables;
import dev.accrete.control.table.Services;
import dev.accrete.control.table.TableRunner;
import dev.accrete.control.table.Verification;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.state.AuditEntry;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.threads.Threads;
import dev.accrete.lake.AuditTable;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.Lake;
import dev.accrete.lake.LeaseTable;
import dev.accrete.lake.StagingTable;
import dev.accrete.source.SourceDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares what git wants with what is, and does what is missing. It has no state of its own, and the engines live
 * as long as it does. Its caller holds the project's {@link Lease}.
 */
public final class Controller implements AutoCloseable {
    private static final Duration TICK = Duration.ofMillis(50);
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);
    private static final int WORKERS = 4;
    private static final int TABLES_A_TICK = 250;

    private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
    private final ExecutorService workers = Executors.newFixedThreadPool(WORKERS, Threads.daemons("table"));
    private final Services services;
    private final Fleet fleet;
    private final Optional<SharedLease> lease;
    private volatile boolean closed;

    /** Starts nothing unless the project's files are in order and its sources are ready. */
    public Controller(Path root, Consumer<String> progress) throws IOException {
        listeners.add(progress);
        ProjectSnapshot files = ProjectSnapshot.read(root, null);
        files.requireUsable();
        Project project = files.project();
        files.sources().forEach(source -> {
            try (SourceDatabase database = SourceDatabase.open(project.servers(source))) {
                database.checkReady();
            }
        });
        Files.createDirectories(project.state().resolve("lake"));
        Lake lake = new Lake(project.catalog());
        // The embedded lake is in the project's folder, whose own lease is enough.
        lease = project.hasEmbeddedLake()
                ? Optional.empty()
                : Optional.of(
                        new SharedLease(new LeaseTable(lake, project.settings().name()), this::say, this::giveWay));
        Audit audit = new Audit(lake);
        say("Starting Kafka, capture, Flink and Spark; their logs are in "
                + project.state().resolve("logs"));
        Kafka kafka = new Kafka(project, this::say);
        TransformCompiler compiler = new TransformCompiler();
        services = new Services(
                lake,
                kafka,
                new Ingestion(project, lake, kafka, compiler, this::say),
                new Supervisor(
                        Engine.SPARK,
                        "spark",
                        project,
                        this::say,
                        spark -> spark.call(new MergeRequests.Start(
                                project.catalog(), project.clusters().spark()))),
                compiler,
                new LakeTables(lake),
                audit,
                new Fairness(),
                () -> lease.map(SharedLease::isValid).orElse(true),
                this::say);
        fleet = new Fleet(services, files);
        Threads.start("schedule", () -> repeat(TICK, this::schedule));
        Threads.start("watch", () -> repeat(TICK, () -> fleet.watch(BETWEEN_LOOKS)));
    }

    private void schedule() {
        List<TableRunner> runners = fleet.runners();
        runners.forEach(runner -> runner.schedule(workers));
        // Or a look at thousands of idle tables would be much of what the controller does.
        Threads.pause(TICK.multipliedBy(runners.size() / TABLES_A_TICK));
    }

    /** Does all that is pending, and brings each table to where its source is now, or to its hold. */
    public void sync(List<TableId> tables, Consumer<String> progress) {
        listeners.add(progress);
        try {
            fleet.refresh();
            Instant since = Instant.now();
            Map<TableRunner, Long> goals = new HashMap<>();
            // A source that cannot be read fails the sync, but only once the others have had their turn.
            List<AccreteException> failures = new ArrayList<>();
            fleet.catchUp(true).forEach((source, caughtUp) -> {
                try {
                    long serial = await(caughtUp, source::equals, since).serial();
                    fleet.runners().stream()
                            .filter(runner ->
                                    runner.inputs().table().id().source().equals(source))
                            .filter(runner -> tables.isEmpty()
                                    || tables.contains(runner.inputs().table().id()))
                            .forEach(runner -> goals.put(runner, serial));
                } catch (AccreteException e) {
                    failures.add(e);
                }
            });
            Set<String> sources = goals.keySet().stream()
                    .map(runner -> runner.inputs().table().id().source())
                    .collect(Collectors.toSet());
            awaitUntil(
                    () -> goals.entrySet().stream()
                            .allMatch(goal -> goal.getKey().hasReached(goal.getValue()) || !fleet.has(goal.getKey())),
                    sources::contains,
                    since);
            fleet.writeBoard();
            if (!failures.isEmpty()) {
                throw failures.get(0);
            }
        } finally {
            listeners.remove(progress);
        }
    }

    public List<Verification.Report> verify(List<TableId> tables, boolean repair, Consumer<String> progress) {
        sync(tables, progress);
        listeners.add(progress);
        try {
            List<CompletableFuture<Verification.Report>> reports = fleet.runners().stream()
                    .filter(runner -> tables.contains(runner.inputs().table().id()))
                    .map(runner -> runner.verify(repair))
                    .toList();
            List<Verification.Report> done = reports.stream().map(this::await).toList();
            fleet.writeBoard();
            return done;
        } finally {
            listeners.remove(progress);
        }
    }

    public void maintain(List<TableId> tables, Consumer<String> progress) {
        sync(tables, progress);
        fleet.runners().stream()
                .filter(runner -> tables.contains(runner.inputs().table().id()))
                .map(TableRunner::maintain)
                .toList()
                .forEach(this::await);
    }

    /** For monitoring. It asks the catalog about the tables that are not idle, and each source about its log. */
    public MonitoringSample sample() {
        Project project = fleet.project();
        List<TableRunner> runners = fleet.runners();
        Map<String, Duration> retention = new HashMap<>();
        runners.stream()
                .map(runner -> runner.inputs().table().id().source())
                .distinct()
                .forEach(name -> SourceStatus.logRetention(project, name).ifPresent(kept -> retention.put(name, kept)));
        List<TableRunner.Observed> observed =
                runners.parallelStream().map(TableRunner::observe).toList();
        Map<String, TableMetrics> readings = observed.stream()
                .collect(Collectors.toMap(seen -> seen.table().config().label(), TableRunner.Observed::readings));
        Map<TableId, StoredState> stored =
                observed.stream().collect(Collectors.toMap(seen -> seen.table().id(), TableRunner.Observed::stored));
        List<TableStatus> tables = TableStatus.of(
                project,
                observed.stream().map(TableRunner.Observed::table).toList(),
                table -> requireNonNull(stored.get(table.id())));
        return new MonitoringSample(
                Instant.now(),
                tables,
                readings,
                SourceStatus.of(project),
                retention,
                project.settings().monitoring().convergenceDeadline().duration(),
                trouble(source -> true, Instant.now().minusSeconds(90)).map(AccreteException::getMessage));
    }

    /** The audit trail of the table with this name on the command line. */
    public List<AuditEntry> history(String label) {
        return fleet.runners().stream()
                .map(runner -> runner.inputs().table())
                .filter(table -> table.config().label().equals(label))
                .flatMap(table -> AuditTable.ensure(services.lake()).of(table.id()).stream())
                .toList();
    }

    /** Ends at once, as a kill would, since even tidying up could disturb the controller that has taken over. */
    private void giveWay() {
        say("error: another controller has taken this project over, so this one ends");
        Runtime.getRuntime().halt(AccreteException.Kind.BROKEN.exitCode());
    }

    /** Takes the tables out of the project. Once capture and Flink have let go, it removes their topics and what the source has for them. */
    public void offboard(List<TableId> ids, Consumer<String> progress) {
        listeners.add(progress);
        try {
            offboard(ids);
        } finally {
            listeners.remove(progress);
        }
    }

    private void offboard(List<TableId> ids) {
        Path root = fleet.project().root();
        List<ProjectTable> tables = Workspace.locked(root, workspace -> {
            List<ProjectTable> found = workspace.project().tables().stream()
                    .filter(table -> ids.contains(table.id()))
                    .toList();
            Onboarding.offboard(workspace, found);
            return found;
        });
        fleet.refresh();
        Instant since = Instant.now();
        Set<String> sources = ids.stream().map(TableId::source).collect(Collectors.toSet());
        // With its last table a source is let go unasked, since it may be gone for good.
        sources.stream().filter(source -> tablesOf(source).isEmpty()).forEach(fleet::unlink);
        fleet.catchUp(false).forEach((source, caughtUp) -> {
            if (sources.contains(source)) {
                await(caughtUp, source::equals, since);
            }
        });
        awaitUntil(() -> ids.stream().noneMatch(services.ingestion()::isReading), sources::contains, since);
        services.kafka()
                .delete(tables.stream().map(table -> table.topic().name()).toList());
        for (ProjectTable table : tables) {
            services.lake()
                    .find(table.base().name())
                    .map(BaseTable::new)
                    .filter(base -> base.applied().isPresent())
                    .ifPresent(BaseTable::markOffboarded);
            Stream.of("read", "verify").forEach(kind -> services.lake().drop(StagingTable.nameFor(table.id(), kind)));
        }
        fleet.writeBoard();
        sources.forEach(this::release);
    }

    private Set<TableName> tablesOf(String source) {
        return fleet.runners().stream()
                .map(runner -> runner.inputs().table().id())
                .filter(id -> id.source().equals(source))
                .map(TableId::name)
                .collect(Collectors.toSet());
    }

    private void release(String name) {
        try (SourceDatabase source = SourceDatabase.open(fleet.project().servers(name))) {
            source.keepOnly(tablesOf(name), notice -> say(name + ": " + notice));
        }
    }

    public void query(String sql, Consumer<JsonNode> lines) {
        await(CompletableFuture.supplyAsync(services.spark()::awaitClient, task -> Threads.start("query", task)))
                .call(new MergeRequests.Query(sql), lines);
    }

    private <T> T await(CompletableFuture<T> result) {
        return await(result, source -> true, Instant.now());
    }

    private <T> T await(CompletableFuture<T> result, Predicate<String> sources, Instant since) {
        awaitUntil(result::isDone, sources, since);
        return Threads.join(result);
    }

    /** Gives up if a shared engine keeps failing, or the capture of one of these sources. */
    private void awaitUntil(BooleanSupplier done, Predicate<String> sources, Instant since) {
        while (!done.getAsBoolean()) {
            Optional<AccreteException> trouble =
                    closed ? Optional.of(ControllerClient.stopped()) : trouble(sources, since);
            if (trouble.isPresent()) {
                throw trouble.get();
            }
            Threads.pause(TICK);
        }
    }

    private Optional<AccreteException> trouble(Predicate<String> sources, Instant since) {
        return services.kafka()
                .trouble(since)
                .or(() -> fleet.trouble(sources, since))
                .or(() -> services.ingestion().trouble(since))
                .or(() -> services.spark().trouble(since));
    }

    private void repeat(Duration pause, Runnable task) {
        String reported = "";
        while (!closed) {
            try {
                task.run();
            } catch (RuntimeException e) {
                AccreteException failure = AccreteException.from(e, "see the logs");
                if (!closed && !failure.getMessage().equals(reported)) {
                    reported = failure.getMessage();
                    say("error: " + reported + "\n  help: " + failure.help());
                }
            }
            Threads.pause(pause);
        }
    }

    private void say(String message) {
        // One whose caller has gone must not disturb the work.
        listeners.forEach(listener -> {
            try {
                listener.accept(message);
            } catch (AccreteException gone) {
                listeners.remove(listener);
            }
        });
    }

    @Override
    public void close() {
        closed = true;
        listeners.clear();
        workers.shutdown();
        fleet.close();
        services.ingestion().close();
        services.spark().close();
        services.kafka().close();
        lease.ifPresent(SharedLease::close);
    }
}
