package dev.accrete.control.project;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.settings.Reonboarding;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.text.YamlReader;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Records a person's approvals and requests to rebuild, each as a commit to sink.yaml with its reason. */
public final class Decisions {
    private Decisions() {}

    public static String user(Project project) {
        try (Repository repository = Repository.open(project.root())) {
            return repository.user();
        }
    }

    /** Commits approvals that share a reason. The table need not be onboarded yet, since an approval can lift a refusal. */
    public static Optional<String> approve(Workspace workspace, TableConfig config, List<Approval> approvals) {
        Project project = workspace.project();
        TableConfig approved = config;
        for (Approval approval : approvals) {
            approved = approved.withSink(approved.sink().approving(approval));
        }
        String contract = Project.tableFile(config.id(), Project.CONTRACT);
        Map<String, @Nullable String> files = Files.exists(project.root().resolve(contract))
                ? Edit.filesOf(project, project.table(contract).with(approved.sink()))
                : new HashMap<>(Edit.sinkOf(project, approved));
        String what = approvals.stream()
                .map(approval -> (approval.always() ? "every " : "") + approval.rule() + " on " + config.label()
                        + (approval.column() == null ? "" : "." + approval.column()))
                .collect(joining("\n"));
        String title =
                approvals.size() == 1 ? what : approvals.size() + " changes of " + config.label() + "\n\n" + what;
        return workspace.apply(
                new Edit(files, "Approve " + title + "\n\n" + approvals.get(0).reason()));
    }

    public static Optional<String> reonboard(Workspace workspace, List<ProjectTable> tables, Reonboarding request) {
        Project project = workspace.project();
        Map<String, @Nullable String> files = new TreeMap<>();
        tables.forEach(table -> files.putAll(
                Edit.filesOf(project, table.with(table.config().sink().requesting(request)))));
        return workspace.apply(new Edit(files, Onboarding.message("Re-onboard", tables) + "\n\n" + request.reason()));
    }

    /** Commits a decision about each of several tables. */
    public static Optional<String> decide(
            Workspace workspace, Set<TableId> ids, BiFunction<TableId, Sink, Sink> decision, String reason) {
        Project project = workspace.project();
        List<ProjectTable> tables = ids.stream()
                .map(id -> project.table(Project.tableFile(id, Project.CONTRACT)))
                .toList();
        Map<String, @Nullable String> files = new TreeMap<>();
        tables.forEach(table -> files.putAll(Edit.filesOf(
                project, table.with(decision.apply(table.id(), table.config().sink())))));
        return workspace.apply(new Edit(files, Onboarding.message("Approve what holds", tables) + "\n\n" + reason));
    }

    /** Whether any committed contract of the table has had this column, as before a pull request that drops it. */
    public static boolean everHad(Project project, ProjectTable table, String column) {
        String file = Project.tableFile(table.id(), Project.CONTRACT);
        try (Repository repository = Repository.open(project.root())) {
            return repository
                    .versions(file)
                    .anyMatch(text -> YamlReader.read(file, text, Contract.class)
                            .shape()
                            .find(column)
                            .isPresent());
        }
    }
}
