package dev.accrete.control.project;

import static java.util.Objects.requireNonNullElseGet;

import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A project's files at one moment.
 *
 * @param problems why a table cannot be used, by its contract's path
 * @param notice what this reading did to the project, for the controller to tell the user
 */
public record ProjectSnapshot(
        Project project,
        FileStamps stamp,
        List<ProjectTable> tables,
        Map<String, AccreteException> problems,
        Optional<String> notice) {
    /**
     * Reads the project for the controller. With {@code rollout: auto}, it first commits this release's files for the
     * tables that have an earlier release's. Tables whose files have not changed since {@code before} are not read again.
     */
    public static ProjectSnapshot read(Path root, @Nullable ProjectSnapshot before) {
        return Workspace.locked(root, workspace -> {
            ProjectSnapshot found = readFiles(workspace.project(), before);
            // A project with a problem is not written to, since the problem may be a later release's format.
            return found.problems.isEmpty() && found.project.settings().rollout() != Settings.Rollout.REVIEW
                    ? found.upgraded(workspace)
                    : found;
        });
    }

    private ProjectSnapshot upgraded(Workspace workspace) {
        Upgrade upgrade =
                new Upgrade(tables.stream().filter(ProjectTable::isOutdated).toList());
        if (upgrade.tables().isEmpty()) {
            return this;
        }
        Optional<String> commit =
                workspace.apply(new Edit(upgrade.files(project), upgrade.title() + "\n\n" + upgrade.description()));
        ProjectSnapshot after = readFiles(project, this);
        return new ProjectSnapshot(
                project,
                after.stamp,
                after.tables,
                after.problems,
                commit.map(id -> upgrade.title() + "; committed " + id.substring(0, 7)));
    }

    private static ProjectSnapshot readFiles(Project project, @Nullable ProjectSnapshot before) {
        FileStamps stamp = FileStamps.of(project.root());
        Map<String, ProjectTable> unchanged = before == null ? Map.of() : before.unchangedIn(stamp);
        Map<String, AccreteException> problems = new TreeMap<>();
        List<ProjectTable> tables = new ArrayList<>();
        LakeNames names = new LakeNames();
        for (String file : project.contractFiles()) {
            try {
                ProjectTable table = requireNonNullElseGet(unchanged.get(file), () -> project.table(file));
                names.claimOrFail(table.config());
                if (!unchanged.containsKey(file)) {
                    project.checkGenerated(table);
                }
                tables.add(table);
            } catch (AccreteException e) {
                problems.put(file, e);
            }
        }
        return new ProjectSnapshot(project, stamp, tables, problems, Optional.empty());
    }

    private Map<String, ProjectTable> unchangedIn(FileStamps later) {
        return tables.stream()
                .filter(table -> stamp.agreesOn(table, later))
                .collect(Collectors.toMap(table -> Project.tableFile(table.id(), Project.CONTRACT), table -> table));
    }

    public void requireUsable() {
        problems.values().stream().findFirst().ifPresent(problem -> {
            throw problem;
        });
    }

    public Set<String> sources() {
        return tables.stream().map(table -> table.id().source()).collect(Collectors.toCollection(TreeSet::new));
    }
}
