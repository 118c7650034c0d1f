package dev.accrete.control.project;

import static java.util.Objects.requireNonNullElseGet;

import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A project's files at one moment.
 *
 * @param problems why a table cannot be used, by its contract's path
 */
public record ProjectSnapshot(
        Project project, FileStamps stamp, List<ProjectTable> tables, Map<String, AccreteException> problems) {
    /** Tables whose files have not changed since {@code before} are not read again. */
    public static ProjectSnapshot read(Path root, @Nullable ProjectSnapshot before) {
        return Workspace.locked(root, workspace -> {
            Project project = workspace.project();
            FileStamps stamp = FileStamps.of(root);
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
            return new ProjectSnapshot(project, stamp, tables, problems);
        });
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
