package dev.accrete.control.project;

import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.settings.Follow;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.text.YamlEditor;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A set of files that change together.
 *
 * @param files each file's text by its path in the project, or null to delete it
 * @param message the commit message, or null to leave the files uncommitted
 */
public record Edit(
        Map<String, @Nullable String> files, @Nullable String message) {
    /** The table's contract and generated files, and its sink.yaml if the table's settings are no longer those on disk. */
    public static Map<String, @Nullable String> filesOf(Project project, ProjectTable table) {
        Map<String, @Nullable String> files = new TreeMap<>(project.stale(Map.of(), table.generatedFolder()));
        files.putAll(table.generatedFiles());
        files.put(
                Project.tableFile(table.id(), Project.CONTRACT),
                table.contract().toYaml());
        files.putAll(sinkOf(project, table.config()));
        return files;
    }

    /** accrete.yaml with other tables to follow, or nothing if they are the same. */
    static Map<String, String> following(Project project, Follow follow) {
        if (follow.equals(project.settings().follow())) {
            return Map.of();
        }
        YamlEditor editor =
                new YamlEditor(TextFiles.read(project.root(), Project.SETTINGS).orElseThrow());
        return Map.of(Project.SETTINGS, editor.set(List.of("follow"), follow).text());
    }

    /** Edits only the parts of sink.yaml that differ, so that its author's comments and layout stay. */
    static Map<String, String> sinkOf(Project project, TableConfig config) {
        Sink now = project.config(config.id(), config.dialect()).sink();
        Sink next = config.sink();
        if (now.equals(next)) {
            return Map.of();
        }
        YamlEditor editor =
                new YamlEditor(TextFiles.read(project.root(), config.sinkFile()).orElse("version: 1\n"));
        now.columns().keySet().stream()
                .filter(name -> !next.columns().containsKey(name))
                .forEach(name -> editor.remove(List.of("columns", name)));
        next.columns().forEach((name, settings) -> {
            if (!settings.equals(now.columns().get(name))) {
                editor.set(List.of("columns", name), settings);
            }
        });
        if (!now.kept().equals(next.kept())) {
            editor.set(List.of("kept"), next.kept());
        }
        if (!now.key().equals(next.key())) {
            editor.set(List.of("key"), next.key());
        }
        if (!now.partitionBy().equals(next.partitionBy())) {
            editor.set(List.of("partition-by"), next.partitionBy());
        }
        if (!now.sortBy().equals(next.sortBy())) {
            editor.set(List.of("sort-by"), next.sortBy());
        }
        if (!now.approvals().equals(next.approvals())) {
            editor.set(List.of("approvals"), next.approvals());
        }
        if (next.reonboard() != null && !next.reonboard().equals(now.reonboard())) {
            editor.set(List.of("reonboard"), next.reonboard());
        }
        return Map.of(config.sinkFile(), editor.text());
    }
}
