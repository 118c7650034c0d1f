package dev.accrete.control;

import dev.accrete.control.project.Onboarding;
import dev.accrete.control.project.Workspace;
import dev.accrete.control.table.Services;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.SourceDatabase;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Takes tables out of the project. Once their work is cancelled and the engines have let go, it removes what was set up for them. */
record Offboarding(Services services, ProjectWatcher watcher, Waits waits) {
    void run(List<TableId> ids) {
        services.checkout().requireHome();
        List<ProjectTable> tables = Workspace.locked(watcher.project().root(), workspace -> {
            List<ProjectTable> found = workspace.project().tables().stream()
                    .filter(table -> ids.contains(table.id()))
                    .toList();
            Onboarding.offboard(workspace, found, newNamesOfMasked(ids));
            return found;
        });
        release(tables);
    }

    /** A renamed table's masks do not go with it unless a policy takes them there, so no pattern may bring it back. */
    private List<TableId> newNamesOfMasked(List<TableId> ids) {
        return watcher.scheduler().tables().stream()
                .filter(table -> ids.contains(table.id())
                        && !table.inputs().table().config().sink().hidden().isEmpty())
                .flatMap(table -> Departures.gone(table)
                        .flatMap(gone -> gone.change().effect(Effect.Kind.TABLE_RENAMED, ""))
                        .map(renamed -> renamed.detail().split("\\.", 2))
                        .map(name -> new TableId(table.id().source(), new TableName(name[0], name[1])))
                        .stream())
                .toList();
    }

    /** For tables that the project's files no longer have. */
    void release(List<ProjectTable> tables) {
        List<TableId> ids = tables.stream().map(ProjectTable::id).toList();
        watcher.refresh(ids);
        Instant since = Instant.now();
        Set<String> sources = ids.stream().map(TableId::source).collect(Collectors.toSet());
        for (String source : sources) {
            // With its last table a source is let go unasked, since it may be gone for good.
            if (watcher.tablesOf(source).isEmpty()) {
                watcher.drop(source);
            } else {
                waits.forResult(watcher.catchUp(source, List.of()), source::equals, since);
            }
        }
        waits.until(
                () -> ids.stream()
                        .noneMatch(id -> watcher.scheduler().isBusy(id)
                                || services.ingestion().isReading(id)),
                sources::contains,
                since);
        // Another project's table may have its topic in the same Kafka.
        services.kafka()
                .delete(tables.stream()
                        .filter(services.lakeTables()::leave)
                        .map(table -> table.topic().name())
                        .toList());
        sources.forEach(this::leaveSource);
    }

    private void leaveSource(String name) {
        Set<TableName> kept =
                watcher.tablesOf(name).stream().map(table -> table.id().name()).collect(Collectors.toSet());
        try (SourceDatabase source = SourceDatabase.open(watcher.project().servers(name))) {
            source.keepOnly(kept, notice -> services.progress().accept(name + ": " + notice));
        }
    }
}
