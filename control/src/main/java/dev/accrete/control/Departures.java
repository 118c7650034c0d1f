package dev.accrete.control;

import dev.accrete.control.project.Onboarding;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.Workspace;
import dev.accrete.control.schedule.TableWorker;
import dev.accrete.control.table.Services;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Policy;
import dev.accrete.core.state.AuditEntry;
import dev.accrete.lake.BaseTable;
import dev.accrete.plan.facts.Activity;
import dev.accrete.plan.facts.State;
import dev.accrete.source.SourceDatabase;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Offboards the tables that their source has dropped or renamed, where their policy says to follow that. */
record Departures(Services services, ProjectWatcher watcher, Waits waits) {
    /** The event that took the table away, if it has one and has merged all before it. */
    static Optional<SchemaEvent> awaitedBy(TableWorker table) {
        Activity activity = table.activity();
        boolean rests = activity.state() == State.EVOLVING
                && activity.findings().stream()
                        .anyMatch(finding -> finding.rule() == Rule.DROP_TABLE || finding.rule() == Rule.RENAME_TABLE);
        return rests ? gone(table).filter(event -> isFollowed(table, event)) : Optional.empty();
    }

    /** The table's last event, if that dropped or renamed it. */
    static Optional<SchemaEvent> gone(TableWorker table) {
        return table.inputs()
                .source()
                .journal()
                .table(table.id().name())
                .latest()
                .filter(event -> event.change().has(Effect.Kind.TABLE_DROPPED)
                        || event.change().has(Effect.Kind.TABLE_RENAMED));
    }

    static boolean isFollowed(TableWorker table, SchemaEvent gone) {
        return table.inputs().table().config().sink().policy().of(rule(gone)) != Policy.Stance.HOLD;
    }

    private static Rule rule(SchemaEvent gone) {
        return gone.change().has(Effect.Kind.TABLE_DROPPED) ? Rule.DROP_TABLE : Rule.RENAME_TABLE;
    }

    static Optional<TableName> newName(SchemaEvent gone, List<TableName> inSource) {
        return gone.change()
                .effect(Effect.Kind.TABLE_RENAMED, "")
                .flatMap(effect -> inSource.stream()
                        .filter(name -> name.toString().equals(effect.detail()))
                        .findFirst());
    }

    /** Whether the settings' masks can go to a table of this shape. Its columns may have traded names if they are in another order. */
    static boolean masksFit(ProjectTable table, Optional<Shape> renamed) {
        return table.config().sink().hidden().isEmpty()
                || renamed.filter(shape -> Collections.indexOfSubList(
                                        shape.names(), table.contract().shape().names())
                                == 0)
                        .isPresent();
    }

    /**
     * Returns whether the table has left. One with masks stays while any new table could be it, so that those are refused.
     *
     * @param anyNew whether the source has tables that are about to be onboarded
     */
    boolean run(TableWorker worker, SchemaEvent gone, SourceDatabase source, List<TableName> inSource, boolean anyNew) {
        ProjectTable table = worker.inputs().table();
        TableId id = table.id();
        Project project = watcher.project();
        Optional<TableId> successor = newName(gone, inSource)
                .filter(project.settings().follow().keptOut(id.source()).negate())
                .map(name -> new TableId(id.source(), name))
                .filter(other -> !project.isOnboarded(other));
        boolean unclear = rule(gone) == Rule.RENAME_TABLE
                && (successor.isPresent() || anyNew)
                && !masksFit(table, successor.flatMap(other -> source.describe(other.name())));
        if (inSource.contains(id.name()) || unclear) {
            return false;
        }
        leave(table, gone, successor.orElse(null));
        return true;
    }

    private void leave(ProjectTable table, SchemaEvent gone, @Nullable TableId successor) {
        Policy policy = table.config().sink().policy();
        services.lake()
                .find(table.lakeName())
                .ifPresent(base -> new BaseTable(base).kept().add(policy));
        Optional<String> commit = Workspace.locked(watcher.project().root(), workspace -> {
            services.checkout().requireHome();
            return Onboarding.depart(workspace, table, successor);
        });
        String outcome = successor == null ? "offboarded" : "followed to " + successor.name();
        services.audit()
                .append(
                        table.id(),
                        AuditEntry.decision(
                                table.id(),
                                rule(gone).toString(),
                                outcome,
                                Policy.AUTHOR,
                                policy.reasonFor(List.of(table.config().finding(rule(gone), null, ""))),
                                commit.orElse(null),
                                Instant.ofEpochMilli(gone.time()).toString(),
                                Instant.now()));
        new Offboarding(services, watcher, waits).release(List.of(table));
        services.progress()
                .accept(table.config().label() + ": gone from the source, and " + outcome + " by the policy");
    }
}
