package dev.accrete.control.project;

import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.Follow;
import dev.accrete.core.text.YamlEditor;
import dev.accrete.source.SourceDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes contracts and generated files. It starts no engine, and changes nothing in the source. */
public final class Onboarding {
    private Onboarding() {}

    /** The tables in the sources that match. Only sources that the patterns name are contacted. */
    public static List<TableId> find(Project project, List<String> patterns) {
        List<TableId> candidates = new ArrayList<>();
        for (String name : project.settings().sources().keySet()) {
            if (project.settings().sources().size() == 1
                    || patterns.stream().anyMatch(pattern -> pattern.startsWith(name + ":"))) {
                try (SourceDatabase source = SourceDatabase.open(project.servers(name))) {
                    source.checkReady();
                    source.tables().forEach(table -> candidates.add(new TableId(name, table)));
                }
            }
        }
        return TablePatterns.select(project.settings(), patterns, candidates, "that the account may SELECT from");
    }

    public static Survey.Result onboard(Workspace workspace, List<String> patterns) {
        Project project = workspace.project();
        Survey.Result result = new Survey(project, project.tables()).of(find(project, patterns));
        Follow follow = project.settings()
                .follow()
                .returning(result.onboarded().stream().map(ProjectTable::id).toList());
        commit(workspace, result.onboarded(), follow);
        return result;
    }

    /** The project's patterns with these, each under its source's name, which a second source would otherwise share. */
    public static Follow withPatterns(Project project, List<String> patterns, List<String> except) {
        UnaryOperator<List<String>> qualified = some -> some.stream()
                .map(pattern -> TablePatterns.qualified(project.settings(), pattern))
                .toList();
        return project.settings().follow().adding(qualified.apply(patterns), qualified.apply(except));
    }

    /** The tables that the sources have now, and that are wanted. */
    public static List<TableId> wanted(Project project, Follow follow) {
        List<TableId> wanted = new ArrayList<>();
        project.settings().sources().keySet().stream().filter(follow::reaches).forEach(name -> {
            try (SourceDatabase source = SourceDatabase.open(project.servers(name))) {
                source.checkReady();
                source.tables().stream()
                        .filter(follow.wanted(name))
                        .sorted()
                        .forEach(table -> wanted.add(new TableId(name, table)));
            }
        });
        return wanted;
    }

    /** Commits the tables' files and the patterns together. */
    public static void commit(Workspace workspace, List<ProjectTable> tables, Follow follow) {
        Project project = workspace.project();
        Map<String, @Nullable String> files = new TreeMap<>(Edit.following(project, follow));
        for (ProjectTable table : tables) {
            files.putAll(Edit.filesOf(project, table));
            TextFiles.read(project.root(), table.config().sinkFile())
                    .ifPresent(sink -> files.put(table.config().sinkFile(), sink));
        }
        if (!files.isEmpty()) {
            String title = "Follow " + String.join(", ", follow.tables());
            workspace.apply(new Edit(files, tables.isEmpty() ? title : message("Onboard", tables)));
        }
    }

    /** Writes the generated files again, and returns the paths of those that changed. They are left uncommitted. */
    public static Set<String> generate(Workspace workspace, List<ProjectTable> tables) {
        Map<String, String> wanted = new TreeMap<>();
        LakeNames names = new LakeNames();
        for (ProjectTable table : tables) {
            names.claimOrFail(table.config());
            wanted.putAll(table.regenerated().generatedFiles());
        }
        Map<String, @Nullable String> stale = workspace.project().stale(wanted, "generated");
        workspace.apply(new Edit(stale, null));
        return stale.keySet();
    }

    /** Removes the tables from the project, and keeps its patterns from bringing them back, under these {@code newNames} too. */
    public static Optional<String> offboard(Workspace workspace, List<ProjectTable> tables, List<TableId> newNames) {
        Project project = workspace.project();
        Follow follow = project.settings()
                .follow()
                .leaving(Stream.concat(tables.stream().map(ProjectTable::id), newNames.stream())
                        .toList());
        return workspace.apply(new Edit(without(project, tables, follow), message("Offboard", tables)));
    }

    /**
     * Removes a table that its source no longer has, and has it onboarded again if it comes back. If it was renamed, the
     * new name is awaited too, and gets its settings.
     */
    public static Optional<String> depart(Workspace workspace, ProjectTable table, @Nullable TableId renamedTo) {
        Project project = workspace.project();
        Follow follow = project.settings().follow().awaiting(table.id());
        Map<String, @Nullable String> files =
                without(project, List.of(table), renamedTo == null ? follow : follow.awaiting(renamedTo));
        if (renamedTo != null) {
            YamlEditor sink = new YamlEditor(
                    TextFiles.read(project.root(), table.config().sinkFile()).orElse("version: 1\n"));
            files.put(
                    Project.tableFile(renamedTo, Project.SINK),
                    sink.set(List.of("formerly"), table.id().name()).text());
            // The lake table goes to the new name, so a table that takes the old one must not claim it.
            if (table.config().sink().table() != null) {
                files.put(
                        table.config().sinkFile(),
                        sink.remove(List.of("formerly"))
                                .remove(List.of("table"))
                                .text());
            }
        }
        String why = renamedTo == null ? "dropped it" : "renamed it to " + renamedTo.name();
        return workspace.apply(
                new Edit(files, message("Offboard", List.of(table)) + "\n\nThe source has " + why + "."));
    }

    private static Map<String, @Nullable String> without(Project project, List<ProjectTable> tables, Follow follow) {
        Map<String, @Nullable String> files = new TreeMap<>(Edit.following(project, follow));
        for (ProjectTable table : tables) {
            files.putAll(project.stale(Map.of(), table.generatedFolder()));
            // sink.yaml stays: its masks must hold if the table is ever onboarded again.
            files.put(Project.tableFile(table.id(), Project.CONTRACT), null);
        }
        return files;
    }

    static String message(String verb, List<ProjectTable> tables) {
        List<String> labels =
                tables.stream().map(table -> table.config().label()).toList();
        return labels.size() == 1
                ? verb + " " + labels.get(0)
                : verb + " " + labels.size() + " tables\n\n" + String.join("\n", labels);
    }
}
