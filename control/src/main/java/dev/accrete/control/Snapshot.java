package dev.accrete.control;

import dev.accrete.control.project.LakeNames;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.ProjectTable;
import dev.accrete.control.project.Workspace;
import dev.accrete.core.AccreteException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * A project's files at one moment.
 *
 * @param problems why a table cannot be used, by its contract's path
 */
record Snapshot(Project project, String stamp, List<ProjectTable> tables, Map<String, AccreteException> problems) {
    /** Those of {@code known} that have not changed are not generated again. */
    static Snapshot read(Path root, List<ProjectTable> known) {
        Map<ProjectTable, ProjectTable> same = known.stream().collect(Collectors.toMap(table -> table, table -> table));
        return Workspace.locked(root, workspace -> {
            Project project = workspace.project();
            String stamp = project.stamp();
            Map<String, AccreteException> problems = new TreeMap<>();
            List<ProjectTable> tables = new ArrayList<>();
            LakeNames names = new LakeNames();
            for (String file : project.contractFiles()) {
                try {
                    ProjectTable table = same.computeIfAbsent(project.table(file), changed -> changed);
                    names.claimOrFail(table.subject());
                    project.checkGenerated(table);
                    tables.add(table);
                } catch (AccreteException e) {
                    problems.put(file, e);
                }
            }
            return new Snapshot(project, stamp, tables, problems);
        });
    }

    void requireUsable() {
        problems.values().stream().findFirst().ifPresent(problem -> {
            throw problem;
        });
    }

    Set<String> sources() {
        return tables.stream().map(table -> table.id().source()).collect(Collectors.toCollection(TreeSet::new));
    }
}
