package dev.accrete.control;

import dev.accrete.control.engines.SourceLink;
import dev.accrete.control.log.ControllerLog;
import dev.accrete.control.project.FileStamps;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.ProjectSnapshot;
import dev.accrete.control.review.Reviews;
import dev.accrete.control.review.Upstream;
import dev.accrete.control.schedule.TableScheduler;
import dev.accrete.control.schedule.TableWorker;
import dev.accrete.control.status.StatusBoard;
import dev.accrete.control.table.OwnerThread;
import dev.accrete.control.table.Services;
import dev.accrete.control.table.TableInputs;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Journal;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.Settings;
import dev.accrete.engine.CaptureRequests;
import dev.accrete.plan.facts.Activity;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the tables and sources that are running in step with the project's files, and has capture catch up. Its own
 * thread does all of that, so a slow look at the files or at git's remote keeps no table waiting.
 */
final class ProjectWatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ProjectWatcher.class);

    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);
    private static final Duration AFTER_FAILED_CATCH_UP = Duration.ofSeconds(15);

    private static final Duration BETWEEN_LOOKS_FOR_UNKNOWN = Duration.ofSeconds(10);

    private final Services services;
    private final OwnerThread thread = new OwnerThread("project");
    private final Sources sources;
    private final TableScheduler scheduler;
    private final StatusBoard atStart;
    private final AtomicBoolean reloadWanted = new AtomicBoolean();
    /** The tables that capture cannot even describe, which would otherwise wait for it for ever. */
    private final Map<TableId, AccreteException> unreadable = new HashMap<>();
    /** By source: why its last catch-up failed. */
    private final Map<String, AccreteException> failedCatchUps = new ConcurrentHashMap<>();

    /** By source: the last look for its tables that capture does not know yet. */
    private final Map<String, CompletableFuture<?>> looksForUnknown = new HashMap<>();

    private volatile ProjectSnapshot files;
    private volatile boolean closed;
    private boolean wasHome = true;
    private Instant lookedAt = Instant.EPOCH;
    private Duration lastLook = Duration.ZERO;
    private Instant pulledAt = Instant.EPOCH;
    private Instant scannedAt = Instant.EPOCH;
    private Instant retryAt = Instant.MAX;

    ProjectWatcher(
            Services services, ProjectSnapshot files, BooleanSupplier hasLease, Consumer<AccreteException> report) {
        this.services = services;
        this.files = files;
        sources = new Sources(services, thread);
        scheduler = new TableScheduler(
                services, files.project().settings().controller().workers(), hasLease, this::reloadSoon, report);
        atStart = StatusBoard.read(files.project());
        thread.run(this::load);
        thread.repeat(BETWEEN_LOOKS, this::scanIfDue, report);
        thread.repeat(BETWEEN_LOOKS_FOR_UNKNOWN, this::lookForUnknown, report);
        thread.repeat(BETWEEN_LOOKS, this::reloadIfDue, report);
        thread.repeat(BETWEEN_LOOKS, this::pullIfDue, report);
    }

    Project project() {
        return files.project();
    }

    TableScheduler scheduler() {
        return scheduler;
    }

    Optional<AccreteException> trouble(Predicate<String> some, Instant since) {
        return sources.trouble(some, since);
    }

    Optional<SourceLink> link(String source) {
        return sources.find(source);
    }

    Optional<AccreteException> failedCatchUp(String source) {
        return Optional.ofNullable(failedCatchUps.get(source));
    }

    /** Takes in the files as they are now, upstream's included, and fails if any that is {@code needed} cannot be used. */
    void refresh(List<TableId> needed) {
        services.checkout().requireHome();
        thread.run(() -> {
            reload();
            if (hasUpstream()) {
                pull();
            }
        });
        if (needed.isEmpty()) {
            files.requireUsable();
        }
        needed.forEach(table -> problem(table).ifPresent(problem -> {
            throw problem;
        }));
    }

    /** Stops the capture of a source that has no tables left. */
    void drop(String source) {
        thread.run(() -> {
            sources.drop(source);
            failedCatchUps.remove(source);
        });
    }

    /**
     * Has capture publish all that a source has done, and compare these tables with its catalog. They then follow at
     * once, and the source's other tables when their merges are due.
     */
    CompletableFuture<CaptureRequests.CaughtUp> catchUp(String source, List<TableWorker> scan) {
        return catchUp(source, scan, serial -> {});
    }

    /** The same, and {@code first} gets the mark's serial before any table does. */
    CompletableFuture<CaptureRequests.CaughtUp> catchUp(String source, List<TableWorker> scan, LongConsumer first) {
        List<TableWorker> tables = tablesOf(source);
        return sources.catchUp(
                        source, scan.stream().map(table -> table.id().name()).toList())
                .thenApplyAsync(
                        answer -> {
                            failedCatchUps.remove(source);
                            noteUnreadable(source, scan, answer);
                            first.accept(answer.serial());
                            tables.forEach(table -> table.commands().caughtUp(answer.serial(), false));
                            scan.forEach(table -> table.commands().caughtUp(answer.serial(), true));
                            scheduler.wake();
                            return answer;
                        },
                        thread);
    }

    List<TableWorker> tablesOf(String source) {
        return scheduler.tables().stream()
                .filter(table -> table.id().source().equals(source))
                .toList();
    }

    /** No command waits for these, so a failure is reported here, and the catch-up is tried again. */
    @SuppressWarnings("FutureReturnValueIgnored") // The last stage handles any failure.
    private void catchUpAll(boolean scan) {
        for (String source : sources.names()) {
            catchUp(source, scan ? tablesOf(source) : List.of())
                    .whenCompleteAsync(
                            (answer, failure) -> {
                                if (failure != null && !closed) {
                                    noteFailedCatchUp(source, failure);
                                }
                            },
                            thread);
        }
    }

    private void noteFailedCatchUp(String source, Throwable cause) {
        LOG.error("{}: capture could not catch up", source, cause);
        AccreteException failure =
                AccreteException.from(cause, ControllerLog.help(project())).about("the catch-up with " + source);
        if (failedCatchUps.put(source, failure) == null) {
            services.progress().accept("error: " + failure.getMessage() + ". Trying again");
        }
        retryAt = Instant.now().plus(AFTER_FAILED_CATCH_UP);
    }

    private void noteUnreadable(String source, List<TableWorker> scanned, CaptureRequests.CaughtUp answer) {
        Map<TableId, AccreteException> before = Map.copyOf(unreadable);
        scanned.forEach(table -> unreadable.remove(table.id()));
        for (CaptureRequests.Unreadable table : answer.unreadable()) {
            TableId id = new TableId(source, table.table());
            AccreteException known = before.get(id);
            if (known != null && known.getMessage().equals(table.message())) {
                unreadable.put(id, known);
                continue;
            }
            LOG.warn("{}: the drift scan cannot read it: {}", table.table(), table.message());
            services.progress().accept(table.table() + ": the drift scan cannot read it: " + table.message());
            if (sources.link(source).journal().table(table.table()).latest().isEmpty()) {
                unreadable.put(id, AccreteException.broken(table.message(), table.help()));
            }
        }
        if (!unreadable.equals(before)) {
            load();
        }
    }

    private void scanIfDue() {
        Instant now = Instant.now();
        if (scannedAt.plus(project().settings().driftScanInterval().duration()).isBefore(now)
                || retryAt.isBefore(now)) {
            scannedAt = now;
            retryAt = Instant.MAX;
            catchUpAll(true);
        }
    }

    /** Capture tries again by itself, but only its answer says what is in a table's way, and when that has gone. */
    private void lookForUnknown() {
        for (String source : sources.names()) {
            Journal journal = sources.link(source).journal();
            List<TableWorker> unknown = tablesOf(source).stream()
                    .filter(table -> unreadable.containsKey(table.id())
                            || journal.table(table.id().name()).latest().isEmpty())
                    .toList();
            CompletableFuture<?> last = looksForUnknown.get(source);
            if (journal.mark() != null && !unknown.isEmpty() && (last == null || last.isDone())) {
                looksForUnknown.put(source, catchUp(source, unknown));
            }
        }
    }

    private boolean hasUpstream() {
        return project().settings().rollout().usesRemote();
    }

    private void pullIfDue() {
        if (hasUpstream()
                && pulledAt.plus(project().settings().review().pollInterval().duration())
                        .isBefore(Instant.now())) {
            pull();
        }
    }

    private void pull() {
        pulledAt = Instant.now();
        if (isHome()) {
            if (project().settings().rollout() == Settings.Rollout.REVIEW) {
                Reviews.pull(project()).ifPresent(services.progress());
            } else {
                Upstream.exchange(project());
            }
            reload();
        }
    }

    private void reloadSoon() {
        if (!reloadWanted.getAndSet(true)) {
            thread.execute(this::reloadIfDue);
        }
    }

    /** A look at thousands of tables' files takes a while, and is to get only a small share of the time. */
    private void reloadIfDue() {
        Duration pause = lastLook.multipliedBy(reloadWanted.get() ? 5 : 400);
        if (lookedAt.plus(pause).isBefore(Instant.now())) {
            reloadWanted.set(false);
            lookedAt = Instant.now();
            reload();
        }
    }

    private void reload() {
        Instant start = Instant.now();
        FileStamps stamps = FileStamps.of(project().root());
        lastLook = Duration.between(start, Instant.now());
        if (stamps.equals(files.stamp()) || !isHome()) {
            return;
        }
        ProjectSnapshot read = ProjectSnapshot.read(project().root(), files);
        if (isHome()) {
            files = read;
            files.notice().ifPresent(services.progress());
            load();
            catchUpAll(false);
        }
    }

    private boolean isHome() {
        Optional<AccreteException> elsewhere = services.checkout().elsewhere();
        elsewhere
                .filter(problem -> wasHome)
                .ifPresent(problem -> services.progress().accept(problem.getMessage() + ": " + problem.help()));
        wasHome = elsewhere.isEmpty();
        return wasHome;
    }

    private Optional<AccreteException> problem(TableId table) {
        return Optional.ofNullable(files.problems().get(Project.tableFile(table, Project.CONTRACT)));
    }

    private void load() {
        if (closed) {
            return;
        }
        Project project = project();
        Map<TableId, ProjectTable> tables = new TreeMap<>();
        files.tables().forEach(table -> tables.put(table.id(), table));
        // A table whose files are broken keeps its capture and its ingestion, so that it misses nothing.
        scheduler.tables().stream()
                .filter(table -> problem(table.id()).isPresent())
                .forEach(table -> tables.put(table.id(), table.inputs().table()));
        unreadable.keySet().retainAll(tables.keySet());

        Map<String, List<ProjectTable>> bySource = new TreeMap<>();
        sources.names().forEach(source -> bySource.put(source, new ArrayList<>()));
        tables.forEach((id, table) -> bySource.computeIfAbsent(id.source(), source -> new ArrayList<>())
                .add(table));
        bySource.forEach((source, its) -> sources.follow(project, source, List.copyOf(its)));

        Map<TableId, TableInputs> inputs = new HashMap<>();
        tables.forEach((id, table) -> inputs.put(
                id,
                new TableInputs(
                        project, table, sources.link(id.source()), problem(id).orElse(unreadable.get(id)))));
        scheduler.keep(inputs, id -> atStart.tables().getOrDefault(id.folder(), Activity.PENDING));
    }

    @Override
    public void close() {
        closed = true;
        thread.close();
        scheduler.close();
        sources.close();
    }
}
