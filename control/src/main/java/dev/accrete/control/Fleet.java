package dev.accrete.control;

import static java.util.Objects.requireNonNull;

import dev.accrete.control.engines.SourceLink;
import dev.accrete.control.project.FileStamps;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.ProjectSnapshot;
import dev.accrete.control.review.Reviews;
import dev.accrete.control.status.Activity;
import dev.accrete.control.table.Services;
import dev.accrete.control.table.TableRunner;
import dev.accrete.control.table.TableRunner.Inputs;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Settings;
import dev.accrete.engine.CaptureRequests;
import dev.accrete.engine.CaptureRequests.CaughtUp;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/** The tables and sources that are running, kept in step with the project's files. */
final class Fleet implements AutoCloseable {
    private final Services services;
    private final Map<String, SourceLink> links = new ConcurrentHashMap<>();
    private final Map<TableId, TableRunner> runners = new ConcurrentHashMap<>();
    private final Map<TableId, AccreteException> unreadable = new ConcurrentHashMap<>();
    private final AtomicBoolean reloadWanted = new AtomicBoolean();
    private volatile ProjectSnapshot files;
    private volatile List<TableRunner> sorted = List.of();
    private Activity.Board board;
    private Instant lookedAt = Instant.EPOCH;
    private Duration lastLook = Duration.ZERO;
    private Instant boardAt = Instant.EPOCH;
    private Instant pulledAt = Instant.EPOCH;
    private volatile Instant scannedAt = Instant.EPOCH;
    private boolean closed;

    Fleet(Services services, ProjectSnapshot files) {
        this.services = services;
        this.files = files;
        board = Activity.Board.read(files.project());
        load();
    }

    Project project() {
        return files.project();
    }

    List<TableRunner> runners() {
        return sorted;
    }

    boolean has(TableRunner runner) {
        return runners.get(runner.inputs().table().id()) == runner;
    }

    Optional<AccreteException> trouble(Predicate<String> sources, Instant since) {
        return links.entrySet().stream()
                .filter(link -> sources.test(link.getKey()))
                .flatMap(link -> link.getValue().trouble(since).stream())
                .findFirst();
    }

    /** Takes in the files as they are now, upstream's included, and fails if any cannot be used. */
    synchronized void refresh() {
        reload();
        if (project().settings().rollout() == Settings.Rollout.REVIEW) {
            pull();
        }
        files.requireUsable();
    }

    /** Stops the capture of a source that has no tables left. */
    synchronized void unlink(String source) {
        Optional.ofNullable(links.remove(source)).ifPresent(SourceLink::close);
    }

    /** What the controller does by itself as time passes. */
    synchronized void watch(Duration betweenLooks) {
        Instant now = Instant.now();
        boolean boardIsDue = !boardAt.plus(betweenLooks).isAfter(now);
        if (boardIsDue) {
            boardAt = now;
            // A table that was removed in the middle of a step may have got in line since.
            services.fairness().keepOnly(runners.keySet());
            writeBoard();
        }
        Settings settings = project().settings();
        if (scannedAt.plus(settings.driftScanInterval().duration()).isBefore(now)) {
            catchUp(true);
        }
        if (settings.rollout() == Settings.Rollout.REVIEW
                && pulledAt.plus(settings.review().pollInterval().duration()).isBefore(now)) {
            pull();
        }
        // A look at thousands of tables' files takes a while, and is to get only a small share of the time.
        boolean wanted = reloadWanted.get();
        if ((wanted || boardIsDue)
                && !lookedAt.plus(lastLook.multipliedBy(wanted ? 5 : 100)).isAfter(now)) {
            reloadWanted.set(false);
            lookedAt = now;
            reload();
        }
    }

    /** Has capture publish all that the sources have done, and the tables follow. With a drift scan if asked. */
    Map<String, CompletableFuture<CaughtUp>> catchUp(boolean scan) {
        scannedAt = scan ? Instant.now() : scannedAt;
        Map<String, CompletableFuture<CaughtUp>> answers = new HashMap<>();
        links.forEach((source, link) -> {
            List<TableId> tables = runners.keySet().stream()
                    .filter(table -> table.source().equals(source))
                    .toList();
            answers.put(
                    source,
                    catchUp(
                                    source,
                                    link,
                                    scan ? tables.stream().map(TableId::name).toList() : List.of())
                            .thenApply(answer -> {
                                if (scan) {
                                    noteUnreadable(source, tables, answer);
                                }
                                tables.stream()
                                        .map(runners::get)
                                        .filter(Objects::nonNull)
                                        .forEach(runner -> runner.caughtUp(answer.serial(), scan));
                                return answer;
                            }));
        });
        return answers;
    }

    /** It follows a source whose link is replaced meanwhile, as in a failover. One that is let go has nothing left to do. */
    private CompletableFuture<CaughtUp> catchUp(String source, SourceLink link, List<TableName> scan) {
        return link.catchUp(scan).exceptionallyCompose(failure -> {
            SourceLink successor;
            synchronized (this) {
                successor = links.get(source);
            }
            if (successor == null) {
                return CompletableFuture.completedFuture(new CaughtUp(0, List.of()));
            }
            return successor == link ? CompletableFuture.failedFuture(failure) : catchUp(source, successor, scan);
        });
    }

    /** A table that capture cannot even describe would otherwise wait for it for ever. */
    private synchronized void noteUnreadable(String source, List<TableId> scanned, CaughtUp answer) {
        scanned.forEach(unreadable::remove);
        for (CaptureRequests.Unreadable table : answer.unreadable()) {
            TableId id = new TableId(source, table.table());
            services.progress().accept(id.name() + ": the drift scan cannot read it: " + table.message());
            if (requireNonNull(links.get(source))
                    .journal()
                    .table(id.name())
                    .latest()
                    .isEmpty()) {
                unreadable.put(id, AccreteException.broken(table.message(), table.help()));
            }
        }
        load();
    }

    synchronized void writeBoard() {
        Map<String, Activity> activities = new HashMap<>();
        runners.forEach((id, runner) -> activities.put(id.folder(), runner.activity()));
        if (!closed && !activities.equals(board.tables())) {
            board = new Activity.Board(1, activities);
            board.write(project());
        }
    }

    private void pull() {
        pulledAt = Instant.now();
        Reviews.pull(project());
        reload();
    }

    private void reload() {
        Instant start = Instant.now();
        FileStamps stamp = FileStamps.of(project().root());
        lastLook = Duration.between(start, Instant.now());
        if (!stamp.equals(files.stamp())) {
            files = ProjectSnapshot.read(project().root(), files);
            load();
            catchUp(false);
        }
    }

    private void load() {
        if (closed) {
            return;
        }
        Project project = project();
        Map<TableId, ProjectTable> tables = new TreeMap<>();
        files.tables().forEach(table -> tables.put(table.id(), table));
        // A table whose files are broken keeps its capture and its ingestion, so that it misses nothing.
        runners.forEach((id, runner) -> {
            if (files.problems().containsKey(Project.tableFile(id, Project.CONTRACT))) {
                tables.put(id, runner.inputs().table());
            }
        });
        Set<String> sources = new TreeSet<>(links.keySet());
        tables.keySet().forEach(id -> sources.add(id.source()));
        for (String source : sources) {
            link(
                    project,
                    source,
                    tables.values().stream()
                            .filter(table -> table.id().source().equals(source))
                            .toList());
        }
        runners.keySet().retainAll(tables.keySet());
        services.ingestion().keepOnly(tables.keySet());
        tables.forEach((id, table) -> {
            AccreteException problem =
                    files.problems().getOrDefault(Project.tableFile(id, Project.CONTRACT), unreadable.get(id));
            Inputs inputs = new Inputs(project, table, requireNonNull(links.get(id.source())), problem);
            runners.computeIfAbsent(
                            id,
                            added -> new TableRunner(
                                    services, inputs, board.tables().get(id.folder()), () -> reloadWanted.set(true)))
                    .update(inputs);
        });
        sorted = tables.keySet().stream().map(runners::get).toList();
    }

    private void link(Project project, String source, List<ProjectTable> tables) {
        SourceLink link = links.get(source);
        if (link != null
                && project.settings().sources().containsKey(source)
                && !link.access().equals(SourceLink.Access.of(project, source))) {
            link.close();
            link = null;
            services.ingestion().restart();
        }
        if (link == null) {
            links.put(source, new SourceLink(source, project, tables, services.kafka(), services.progress()));
        } else {
            link.follow(tables);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        links.values().forEach(SourceLink::close);
    }
}
