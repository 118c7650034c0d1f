package dev.accrete.control.project;

import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Lookalikes;
import dev.accrete.core.rules.Omissions;
import dev.accrete.core.rules.Refusals;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.source.SourceDatabase;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds out which of a source's tables can be onboarded, and why the others cannot. It writes nothing. */
public final class Survey {
    private final Project project;
    private final Map<TableId, ProjectTable> known = new HashMap<>();
    private final LakeNames names = new LakeNames();
    private final Result result = new Result(new ArrayList<>(), new ArrayList<>(), new TreeMap<>(), new ArrayList<>());

    /** The tables that can be onboarded, those that already are, and why the others are refused. */
    public record Result(
            List<ProjectTable> onboarded,
            List<ProjectTable> existing,
            Map<TableId, List<Finding>> refused,
            List<String> warnings) {
        public List<Finding> refusals() {
            return refused.values().stream().flatMap(List::stream).toList();
        }
    }

    public Survey(Project project, List<ProjectTable> onboarded) {
        this.project = project;
        onboarded.forEach(table -> {
            known.put(table.id(), table);
            names.claim(table.config());
        });
    }

    /** For a person, who hears of a table that cannot be read as an error. */
    public Result of(List<TableId> tables) {
        tables.stream()
                .collect(Collectors.groupingBy(TableId::source, TreeMap::new, Collectors.toList()))
                .forEach((name, its) -> {
                    try (SourceDatabase source = SourceDatabase.open(project.servers(name))) {
                        for (TableId id : its) {
                            if (known.containsKey(id)) {
                                result.existing.add(known.get(id));
                            } else {
                                judge(source, id, describe(source, id, its), new Lookalikes(Map.of(), List.of()));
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
        return result;
    }

    /** For the controller. A table with wrong settings or a missing grant is refused, and the others go on. */
    public Result unattended(SourceDatabase source, List<TableId> tables, Lookalikes lookalikes) {
        for (TableId id : tables) {
            try {
                source.describe(id.name()).ifPresent(shape -> judge(source, id, shape, lookalikes));
            } catch (AccreteException e) {
                if (e.kind() != AccreteException.Kind.USAGE) {
                    throw e;
                }
                Rule rule = Rule.UNKNOWN_CHANGE;
                String label = project.settings().label(id);
                result.refused.put(
                        id,
                        List.of(new Finding(rule, rule.verdict().severity(), label, null, e.getMessage(), e.help())));
            }
        }
        return result;
    }

    private void judge(SourceDatabase source, TableId id, Shape shape, Lookalikes lookalikes) {
        TableConfig config =
                project.config(id, project.servers(id.source()).primary().dialect());
        List<Finding> refusals = new ArrayList<>(Refusals.of(config, shape));
        lookalikes.refusals(config, shape).stream()
                .filter(finding -> refusals.stream().noneMatch(finding::isLike))
                .forEach(refusals::add);
        if (refusals.isEmpty()) {
            names.claim(config).ifPresent(refusals::add);
        }
        if (!refusals.isEmpty()) {
            result.refused.put(id, refusals);
            return;
        }
        ProjectTable table = new ProjectTable(
                config,
                Contract.first(config.dialect(), id.name(), shape),
                project.settings().topics());
        // The generator refuses settings that do not fit the columns.
        table.files();
        result.onboarded.add(table);
        shape.omitted()
                .forEach(column -> result.warnings.add(
                        config.label() + "." + column + " is left out: " + Omissions.reason(shape)));
        source.warnings(id.name(), shape).forEach(warning -> result.warnings.add(config.label() + ": " + warning));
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
}
