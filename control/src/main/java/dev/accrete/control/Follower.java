package dev.accrete.control;

import dev.accrete.control.project.Onboarding;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.Survey;
import dev.accrete.control.project.Workspace;
import dev.accrete.control.review.Reviews;
import dev.accrete.control.schedule.TableWorker;
import dev.accrete.control.status.Newcomers;
import dev.accrete.control.table.OwnerThread;
import dev.accrete.control.table.Services;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Lookalikes;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Settings;
import dev.accrete.source.SourceDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Keeps the project's set of tables in step with its sources: onboards those that its patterns want, and lets go of those that left. */
final class Follower implements AutoCloseable {
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(5);

    /** A look at a large catalog is to take at most one part in this many of the time. */
    private static final int SHARE_OF_TIME = 200;

    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

    /** A table that is gone may be about to be replaced. A sync does not wait for that. */
    private static final Duration TO_COME_BACK = Duration.ofSeconds(30);

    private final Services services;
    private final ProjectWatcher watcher;
    private final Waits waits;
    private final BooleanSupplier hasLease;
    private final OwnerThread thread = new OwnerThread("follow");
    private final Set<ProjectTable> proposed = new HashSet<>();
    private Instant nextLook = Instant.now().plus(BETWEEN_LOOKS);
    private Duration surveying = Duration.ZERO;

    Follower(
            Services services,
            ProjectWatcher watcher,
            Waits waits,
            BooleanSupplier hasLease,
            Consumer<AccreteException> report) {
        this.services = services;
        this.watcher = watcher;
        this.waits = waits;
        this.hasLease = hasLease;
        thread.repeat(BETWEEN_LOOKS, this::lookIfDue, report);
    }

    /** Returns whether the project's tables have changed. */
    boolean lookNow() {
        AtomicBoolean changed = new AtomicBoolean();
        thread.run(() -> changed.set(look(Instant.MAX)));
        return changed.get();
    }

    private void lookIfDue() {
        if (nextLook.isBefore(Instant.now())) {
            surveying = Duration.ZERO;
            look(Instant.now().minus(TO_COME_BACK));
            Duration pause = surveying.multipliedBy(SHARE_OF_TIME);
            nextLook = Instant.now().plus(pause.compareTo(LONGEST_PAUSE) < 0 ? pause : LONGEST_PAUSE);
        }
    }

    /** Only tables that left before {@code limit} are offboarded. */
    private boolean look(Instant limit) {
        if (!hasLease.getAsBoolean()) {
            return false;
        }
        boolean changed = false;
        for (String source : watcher.project().settings().sources().keySet()) {
            List<TableWorker> leaving = watcher.tablesOf(source).stream()
                    .filter(table -> Departures.awaitedBy(table).isPresent())
                    .toList();
            if (leaving.isEmpty() && !watcher.project().settings().follow().reaches(source)) {
                Newcomers.note(watcher.project(), source, List.of());
            } else if (services.checkout().elsewhere().isEmpty()) {
                try (SourceDatabase database =
                        SourceDatabase.open(watcher.project().servers(source))) {
                    changed |= look(source, database, leaving, limit);
                }
            }
        }
        return changed;
    }

    private boolean look(String source, SourceDatabase database, List<TableWorker> leaving, Instant limit) {
        Instant start = Instant.now();
        List<TableName> inSource = database.tables();
        surveying = surveying.plus(Duration.between(start, Instant.now()));
        boolean changed = false;
        for (TableWorker table : leaving) {
            Optional<SchemaEvent> gone = Departures.awaitedBy(table)
                    .filter(event -> Instant.ofEpochMilli(event.time()).isBefore(limit));
            changed |= gone.isPresent()
                    && new Departures(services, watcher, waits)
                            .run(
                                    table,
                                    gone.get(),
                                    database,
                                    inSource,
                                    !wanted(source, inSource).isEmpty());
        }
        return onboard(source, database, inSource) || changed;
    }

    /** A table whose files are broken is not running, and is not new either. */
    private Set<TableName> wanted(String source, List<TableName> inSource) {
        Project project = watcher.project();
        Set<TableName> running = watcher.tablesOf(source).stream()
                .map(table -> table.id().name())
                .collect(Collectors.toSet());
        return inSource.stream()
                .filter(name -> !running.contains(name))
                .filter(project.settings().follow().wanted(source))
                .filter(name -> !project.isOnboarded(new TableId(source, name)))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private boolean onboard(String source, SourceDatabase database, List<TableName> inSource) {
        Set<TableName> wanted = wanted(source, inSource);
        Set<TableName> present = Set.copyOf(inSource);
        List<TableWorker> missing = watcher.tablesOf(source).stream()
                .filter(table -> !present.contains(table.id().name()))
                .toList();
        if (!wanted.isEmpty()
                && missing.stream().anyMatch(table -> Departures.gone(table).isEmpty())) {
            // Only the log tells whether a new table is one of those under another name.
            waits.forResult(watcher.catchUp(source, List.of()), source::equals, Instant.now());
        }
        missing.forEach(table -> leaveRenamed(table, database, inSource, wanted));
        Project project = watcher.project();
        if (wanted.isEmpty()) {
            Newcomers.note(project, source, List.of());
            return false;
        }
        Instant start = Instant.now();
        Survey.Result found = new Survey(project, tables(watcher.scheduler().tables()))
                .unattended(
                        database,
                        wanted.stream().map(name -> new TableId(source, name)).toList(),
                        lookalikes(source, missing));
        surveying = surveying.plus(Duration.between(start, Instant.now()));
        boolean reviewed = project.settings().rollout() == Settings.Rollout.REVIEW;
        List<Newcomers.Newcomer> waiting = new ArrayList<>(Newcomers.refused(found));
        if (reviewed) {
            found.onboarded().forEach(table -> waiting.add(propose(table)));
        }
        Newcomers.note(project, source, waiting)
                .forEach(table ->
                        table.findings().forEach(finding -> services.progress().accept(finding.toString())));
        if (reviewed || found.onboarded().isEmpty()) {
            return false;
        }
        database.checkReady();
        commit(found.onboarded());
        return true;
    }

    /** A new name waits for the table that its policy is about to bring there. If that table's masks do not fit it, it is refused. */
    private void leaveRenamed(
            TableWorker table, SourceDatabase database, List<TableName> inSource, Set<TableName> wanted) {
        Departures.gone(table)
                .filter(gone -> Departures.isFollowed(table, gone))
                .flatMap(gone -> Departures.newName(gone, inSource))
                .filter(name ->
                        !watcher.project().isOnboarded(new TableId(table.id().source(), name)))
                .ifPresent(name -> {
                    if (Departures.masksFit(table.inputs().table(), database.describe(name))) {
                        wanted.remove(name);
                    } else {
                        wanted.add(name);
                    }
                });
    }

    private Lookalikes lookalikes(String source, List<TableWorker> missing) {
        List<TableConfig> renamed = missing.stream()
                .filter(table -> Departures.gone(table)
                        .filter(gone -> gone.change().has(Effect.Kind.TABLE_DROPPED))
                        .isEmpty())
                .map(table -> table.inputs().table().config())
                .filter(config -> !config.sink().hidden().isEmpty())
                .toList();
        return new Lookalikes(watcher.project().hiddenColumns(source), renamed);
    }

    private static List<ProjectTable> tables(List<TableWorker> workers) {
        return workers.stream().map(table -> table.inputs().table()).toList();
    }

    private Newcomers.Newcomer propose(ProjectTable table) {
        String label = table.config().label();
        if (!proposed.contains(table)) {
            Reviews.propose(
                    watcher.project(),
                    table,
                    "Onboard " + label,
                    "The source has a new table, which the project follows.");
            proposed.add(table);
            services.progress()
                    .accept(label + ": proposed on the branch " + table.id().reviewBranch());
        }
        return Newcomers.inReview(table.id());
    }

    private void commit(List<ProjectTable> found) {
        List<ProjectTable> tables = Workspace.locked(watcher.project().root(), workspace -> {
            services.checkout().requireHome();
            Project project = workspace.project();
            // A person may have changed the project since the tables were looked at.
            List<ProjectTable> still = found.stream()
                    .filter(table -> !project.isOnboarded(table.id())
                            && project.settings()
                                    .follow()
                                    .wanted(table.id().source())
                                    .test(table.id().name())
                            && project.config(table.id(), table.config().dialect())
                                    .equals(table.config()))
                    .toList();
            Onboarding.commit(workspace, still, project.settings().follow());
            return still;
        });
        tables.forEach(
                table -> services.progress().accept(table.config().label() + ": new in the source, and onboarded"));
        watcher.refresh(found.stream().map(ProjectTable::id).toList());
    }

    @Override
    public void close() {
        thread.close();
    }
}
