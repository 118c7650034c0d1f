package dev.accrete.control.project;

import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Omissions;
import dev.accrete.core.rules.Refusals;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.SourceDatabase;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes contracts and generated files. It starts no engine, and changes nothing in the source. */
public final class Onboarding {
    private Onboarding() {}

    /** The tables that were onboarded now, those that already were, and why the others were refused. */
    public record Result(
            List<ProjectTable> onboarded, List<ProjectTable> existing, List<Finding> refusals, List<String> warnings) {}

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

    public static Result onboard(Workspace workspace, List<String> patterns) {
        Project project = workspace.project();
        Map<TableId, ProjectTable> known = new LinkedHashMap<>();
        project.tables().forEach(table -> known.put(table.id(), table));
        LakeNames names = new LakeNames();
        known.values().forEach(table -> names.claim(table.config()));

        Result result = new Result(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        find(project, patterns).stream()
                .collect(Collectors.groupingBy(TableId::source, TreeMap::new, Collectors.toList()))
                .forEach((name, tables) -> {
                    Endpoint endpoint = project.servers(name).primary();
                    try (SourceDatabase source = SourceDatabase.open(project.servers(name))) {
                        for (TableId id : tables) {
                            if (known.containsKey(id)) {
                                result.existing.add(known.get(id));
                                continue;
                            }
                            Shape shape = describe(source, id, tables);
                            TableConfig config = project.config(id, endpoint.dialect());
                            List<Finding> refusals = Refusals.of(config, shape);
                            result.refusals.addAll(refusals);
                            if (refusals.isEmpty()) {
                                shape.omitted()
                                        .forEach(column -> result.warnings.add(config.label() + "." + column
                                                + " is left out: " + Omissions.reason(shape)));
                                names.claim(config)
                                        .ifPresentOrElse(
                                                result.refusals::add,
                                                () -> result.onboarded.add(new ProjectTable(
                                                        config,
                                                        Contract.first(endpoint.dialect(), id.name(), shape),
                                                        project.settings().topics())));
                            }
                        }
                        List<TableId> copied = Stream.concat(result.existing.stream(), result.onboarded.stream())
                                .map(ProjectTable::id)
                                .filter(id -> id.source().equals(name))
                                .toList();
                        setUp(source, copied)
                                .ifPresent(sql -> result.warnings.add(
                                        "some of the tables fail until an administrator has run this, and then go on by themselves:\n"
                                                + sql));
                    }
                });
        if (!result.onboarded.isEmpty()) {
            Map<String, @Nullable String> files = new TreeMap<>();
            for (ProjectTable table : result.onboarded) {
                files.putAll(Edit.filesOf(project, table));
                TextFiles.read(project.root(), table.config().sinkFile())
                        .ifPresent(sink -> files.put(table.config().sinkFile(), sink));
            }
            workspace.apply(new Edit(files, message("Onboard", result.onboarded)));
        }
        return result;
    }

    /** Where the account may not read a table, the help is for all that are being onboarded, so that one round will do. */
    private static Shape describe(SourceDatabase source, TableId table, List<TableId> all) {
        Optional<Shape> shape;
        try {
            shape = source.describe(table.name());
        } catch (AccreteException e) {
            throw e.kind() != AccreteException.Kind.USAGE
                    ? e
                    : setUp(source, all)
                            .map(sql -> AccreteException.usage(e.getMessage(), "have an administrator run:\n" + sql))
                            .orElse(e);
        }
        return shape.orElseThrow(
                () -> AccreteException.usage(table + " has just been dropped", "run the command again"));
    }

    private static Optional<String> setUp(SourceDatabase source, List<TableId> tables) {
        return Optional.of(String.join(
                        "\n",
                        source.missingSetUp(tables.stream().map(TableId::name).toList())))
                .filter(sql -> !sql.isEmpty());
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

    /** Removes the tables from the project. */
    public static Optional<String> offboard(Workspace workspace, List<ProjectTable> tables) {
        Map<String, @Nullable String> files = new TreeMap<>();
        for (ProjectTable table : tables) {
            files.putAll(workspace.project().stale(Map.of(), table.generatedFolder()));
            // sink.yaml stays: its masks must hold if the table is ever onboarded again.
            files.put(Project.tableFile(table.id(), Project.CONTRACT), null);
        }
        return workspace.apply(new Edit(files, message("Offboard", tables)));
    }

    static String message(String verb, List<ProjectTable> tables) {
        List<String> labels =
                tables.stream().map(table -> table.config().label()).toList();
        return labels.size() == 1
                ? verb + " " + labels.get(0)
                : verb + " " + labels.size() + " tables\n\n" + String.join("\n", labels);
    }
}
