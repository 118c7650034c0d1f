package dev.accrete.control;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.control.engines.Engine;
import dev.accrete.control.engines.Ingestion;
import dev.accrete.control.engines.Kafka;
import dev.accrete.control.engines.OnDemand;
import dev.accrete.control.engines.TransformCompiler;
import dev.accrete.control.log.ControllerLog;
import dev.accrete.control.project.Checkout;
import dev.accrete.control.project.Ownership;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.ProjectSnapshot;
import dev.accrete.control.review.Upstream;
import dev.accrete.control.schedule.TableWorker;
import dev.accrete.control.status.MonitoringSample;
import dev.accrete.control.status.StatusBoard;
import dev.accrete.control.status.TableStatus;
import dev.accrete.control.table.AuditLog;
import dev.accrete.control.table.History;
import dev.accrete.control.table.LakeTables;
import dev.accrete.control.table.LongJobSlots;
import dev.accrete.control.table.OwnerThread;
import dev.accrete.control.table.PendingCommands;
import dev.accrete.control.table.Services;
import dev.accrete.control.table.VerifyReport;
import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.MergeEngine;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.state.AuditEntry;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.threads.Threads;
import dev.accrete.lake.Lake;
import dev.accrete.lake.LeaseTable;
import dev.accrete.plan.facts.Activity;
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
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts the engines and the tables' work, and answers commands. It has no state of its own, and the engines live as
 * long as it does. Its caller holds the project's {@link Lease}.
 */
public final class Controller implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Controller.class);
    private static final Duration RECENT = Duration.ofSeconds(90);

    private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
    private final Optional<SharedLease> lease;
    private final Services services;
    private final ProjectWatcher watcher;
    private final Doubts doubts;
    private final StatusWriter status;
    private final Waits waits;
    private final Follower follower;
    private final Completeness completeness;
    private final Tagger tagger;
    private final Sampling sampling;
    private final OwnerThread idleEngines = new OwnerThread("idle-engines");
    private volatile boolean closed;

    /** Starts nothing unless the project's files are in order and its sources are ready. */
    public Controller(Path root, Consumer<String> progress) throws IOException {
        listeners.add(progress);
        ControllerLog.open(Project.open(root));
        ProjectSnapshot first = ProjectSnapshot.read(root, null);
        first.requireUsable();
        first.notice().ifPresent(progress);
        Project project = first.project();
        first.sources().forEach(source -> {
            try (SourceDatabase database = SourceDatabase.open(project.servers(source))) {
                database.checkReady();
            }
        });
        Files.createDirectories(project.embeddedLake());
        Lake lake = new Lake(project.catalog());
        new Ownership(project).requireLakeAtHome(lake);
        // The embedded lake is in the project's folder, whose own lease is enough.
        lease = project.hasEmbeddedLake()
                ? Optional.empty()
                : Optional.of(
                        new SharedLease(new LeaseTable(lake, project.settings().name()), this::say, this::giveWay));
        ProjectSnapshot files = lease.isPresent() ? afterWaiting(first) : first;
        services = start(files.project(), lake, this::say);
        // A table with no status yet needs its first load, whose process can start beside the others.
        if (project.settings().mergeEngine() != MergeEngine.SPARK
                && !StatusBoard.read(project)
                        .tables()
                        .keySet()
                        .containsAll(files.tables().stream()
                                .map(table -> table.id().folder())
                                .toList())) {
            services.merge().start();
        }
        Tagger.finishInterrupted(project, lake, this::say);
        BooleanSupplier hasLease = () -> lease.map(SharedLease::isValid).orElse(true);
        watcher = new ProjectWatcher(services, files, hasLease, this::report);
        doubts = new Doubts(watcher, hasLease);
        status = new StatusWriter(watcher, doubts, this::report);
        waits = new Waits(services, watcher, () -> closed);
        follower = new Follower(services, watcher, waits, hasLease, this::report);
        completeness = new Completeness(watcher, this::report);
        tagger = new Tagger(services, watcher, waits, this::sync, hasLease, this::report);
        sampling = new Sampling(watcher, services.audit());
        Duration idle = project.settings().engines().idle().duration();
        idleEngines.repeat(
                Duration.ofSeconds(5),
                () -> {
                    services.spark().stopIfIdleFor(idle);
                    services.ingestion().stopIfIdleFor(idle);
                },
                this::report);
        LOG.info("started with {} tables", files.tables().size());
    }

    /** A standby may have waited for days. With its old files, capture would let go of the tables that have come since. */
    private ProjectSnapshot afterWaiting(ProjectSnapshot before) {
        if (before.project().settings().rollout().usesRemote()) {
            try {
                Upstream.exchange(before.project());
            } catch (AccreteException e) {
                report(e);
            }
        }
        ProjectSnapshot now = ProjectSnapshot.read(before.project().root(), before);
        now.requireUsable();
        now.notice().ifPresent(this::say);
        return now;
    }

    private static Services start(Project project, Lake lake, Consumer<String> progress) {
        AuditLog audit = new AuditLog(lake);
        progress.accept(
                "Starting the engines; their logs are in " + project.state().resolve("logs"));
        Kafka kafka = new Kafka(project, progress);
        TransformCompiler compiler = new TransformCompiler();
        return new Services(
                lake,
                kafka,
                new Ingestion(project, lake, kafka, compiler, progress),
                OnDemand.onTheLake(Engine.MERGE, "merge", project, progress),
                OnDemand.onTheLake(Engine.SPARK, "spark", project, progress),
                compiler,
                new LakeTables(lake, new Ownership(project)),
                audit,
                new LongJobSlots(project.settings().controller().longJobs()),
                new Checkout(project.root()),
                progress);
    }

    /** Does all that is pending, and brings each of these tables, or all if there are none, to where its source is now or to its hold. */
    public void sync(List<TableId> tables, Consumer<String> progress) {
        reportingTo(progress, () -> {
            Set<TableWorker> synced = sync(tables);
            // A table may also have come or gone by itself meanwhile.
            while (tables.isEmpty() && (follower.lookNow() || !synced.containsAll(chosen(tables)))) {
                synced = sync(tables);
            }
            // The process may end before the next poll.
            if (watcher.project().settings().rollout() == Settings.Rollout.PUSH) {
                watcher.refresh(tables);
            }
            status.writeNow();
        });
    }

    /** Returns the tables that it has waited for. */
    private Set<TableWorker> sync(List<TableId> tables) {
        return sync(tables, false).tables;
    }

    /** @param clocks by source, its time when it was asked */
    private record Synced(Set<TableWorker> tables, Map<String, String> clocks) {}

    /** Syncs, and has each table note up to when it is complete. Returns the time that each source had. */
    public Map<String, String> complete(List<TableId> tables) {
        return sync(tables, true).clocks;
    }

    /** Returns the tables that are not current, if there are any, and then nothing is tagged. */
    public List<TableId> tag(ControlRequests.Tag request) {
        return tagger.tag(request);
    }

    private Synced sync(List<TableId> tables, boolean exact) {
        watcher.refresh(tables);
        Instant since = Instant.now();
        Map<String, List<TableWorker>> bySource = chosen(tables).stream()
                .collect(Collectors.groupingBy(table -> table.id().source()));
        Map<String, CompletableFuture<Completeness.CaughtUp>> catchUps = new TreeMap<>();
        bySource.forEach((source, its) -> catchUps.put(source, completeness.catchUp(source, its, exact)));
        // A source that cannot be read fails the sync, but only once the others have had their turn.
        Map<String, Long> goals = new HashMap<>();
        Map<String, String> clocks = new HashMap<>();
        List<AccreteException> failures = new ArrayList<>();
        catchUps.forEach((source, caughtUp) -> {
            try {
                Completeness.CaughtUp answer = waits.forResult(caughtUp, source::equals, since);
                goals.put(source, answer.serial());
                clocks.put(source, answer.clock().toString());
            } catch (AccreteException e) {
                LOG.error("{}: capture could not catch up", source, e);
                failures.add(e);
            }
        });
        Set<TableWorker> wanted =
                bySource.values().stream().flatMap(List::stream).collect(Collectors.toSet());
        Tally tally = new Tally(wanted.size(), "synced", this::say);
        goals.keySet()
                .forEach(source -> waits.until(
                        () -> {
                            List<TableWorker> behind = watcher.scheduler().tables().stream()
                                    .filter(table -> wanted.contains(table)
                                            && !table.hasReached(goals.getOrDefault(
                                                    table.id().source(), 0L)))
                                    .toList();
                            tally.left(behind.size());
                            return behind.stream()
                                    .noneMatch(table -> table.id().source().equals(source));
                        },
                        source::equals,
                        since));
        status.writeNow();
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
        return new Synced(wanted, clocks);
    }

    public List<VerifyReport> verify(List<TableId> tables, boolean repair, Consumer<String> progress) {
        List<VerifyReport> reports = new ArrayList<>();
        reportingTo(progress, () -> reports.addAll(afterSync(tables, "verified", commands -> commands.verify(repair))));
        return reports;
    }

    public void maintain(List<TableId> tables, Consumer<String> progress) {
        reportingTo(progress, () -> afterSync(tables, "maintained", PendingCommands::maintain));
    }

    private <T> List<T> afterSync(
            List<TableId> tables, String done, Function<PendingCommands, CompletableFuture<T>> ask) {
        sync(tables);
        List<CompletableFuture<T>> asked =
                chosen(tables).stream().map(TableWorker::commands).map(ask).toList();
        watcher.scheduler().wake();
        Tally tally = new Tally(asked.size(), done, this::say);
        Instant since = Instant.now();
        waits.until(
                () -> tally.left(asked.stream()
                                .filter(answer -> !answer.isDone())
                                .count())
                        == 0,
                source -> true,
                since);
        List<T> answers = asked.stream().map(Threads::join).toList();
        status.writeNow();
        return answers;
    }

    public void offboard(List<TableId> tables, Consumer<String> progress) {
        reportingTo(progress, () -> {
            new Offboarding(services, watcher, waits).run(tables);
            status.writeNow();
        });
    }

    public void query(String sql, Consumer<JsonNode> lines) {
        services.spark()
                .use(
                        spark -> waits.forResult(CompletableFuture.supplyAsync(
                                spark::awaitClient, task -> Threads.start("query", task))),
                        spark -> spark.call(new MergeRequests.Query(sql), lines));
    }

    /** For monitoring. It asks the catalog about the tables that are not idle, and each source about its log. */
    public MonitoringSample sample() {
        return sampling.take();
    }

    /** The sample with what is wrong now. This waits for nothing, whereas the next sample may hang on that very trouble. */
    public MonitoringSample withTrouble(MonitoringSample sample) {
        MonitoringSample shown = sample;
        for (String source :
                sample.tables().stream().map(TableStatus::source).distinct().toList()) {
            Optional<Activity.Failure> doubt = doubts.about(source);
            shown = doubt.isPresent() ? shown.inDoubt(source::equals, doubt.get()) : shown;
        }
        Optional<AccreteException> engine =
                waits.trouble(source -> true, Instant.now().minus(RECENT));
        return engine.isPresent() ? shown.inDoubt(source -> false, Activity.Failure.of(engine.get())) : shown;
    }

    /** The audit trail of the table with this name on the command line. */
    public List<AuditEntry> history(String label) {
        return watcher.scheduler().tables().stream()
                .filter(table -> table.inputs().table().config().label().equals(label))
                .flatMap(table -> History.of(table.id(), services.lake()).stream())
                .toList();
    }

    private List<TableWorker> chosen(List<TableId> tables) {
        Set<TableId> named = Set.copyOf(tables);
        return watcher.scheduler().tables().stream()
                .filter(table -> named.isEmpty() || named.contains(table.id()))
                .toList();
    }

    private void reportingTo(Consumer<String> progress, Runnable command) {
        listeners.add(progress);
        try {
            command.run();
        } catch (RejectedExecutionException stopping) {
            throw ControllerClient.stopped();
        } finally {
            listeners.remove(progress);
        }
    }

    /** Ends at once, as a kill would, since even tidying up could disturb the controller that has taken over. */
    private void giveWay() {
        LOG.error("another controller has taken this project over");
        say("error: another controller has taken this project over, so this one ends");
        Runtime.getRuntime().halt(AccreteException.Kind.BROKEN.exitCode());
    }

    private void report(AccreteException failure) {
        say("error: " + failure.getMessage() + "\n  help: " + failure.help());
    }

    private void say(String message) {
        listeners.forEach(listener -> {
            try {
                listener.accept(message);
            } catch (AccreteException gone) {
                LOG.debug("a command that was waiting has gone", gone);
                listeners.remove(listener);
            }
        });
    }

    @Override
    public void close() {
        closed = true;
        listeners.clear();
        tagger.close();
        completeness.close();
        follower.close();
        status.close();
        watcher.close();
        services.audit().close();
        services.ingestion().close();
        idleEngines.close();
        services.merge().close();
        services.spark().close();
        services.kafka().close();
        lease.ifPresent(SharedLease::close);
    }
}
