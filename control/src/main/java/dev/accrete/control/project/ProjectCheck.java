package dev.accrete.control.project;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.generate.Manifest;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Approvals;
import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.rules.Classifier;
import dev.accrete.core.rules.Refusals;
import dev.accrete.core.rules.SinkEdits;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.Shards;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.settings.Policy;
import dev.accrete.core.settings.Reonboarding;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.text.YamlReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether a project's own files are in order, and have changed only safely since a commit. */
public final class ProjectCheck {
    private ProjectCheck() {}

    /** Throws if a file cannot be read. An earlier release's generated files pass, since the controller upgrades them. */
    public static List<CheckFinding> of(Project project, @Nullable String base) {
        Map<String, String> old = new HashMap<>();
        if (base != null) {
            try (Repository repository = Repository.existing(project.root())) {
                old.putAll(repository.texts(base, "tables", file -> file.endsWith(".yaml")));
            }
        }
        List<String> contracts = project.contractFiles();
        Map<String, TableConfig> configs = new ConcurrentHashMap<>();
        List<CheckFinding> findings = new ArrayList<>(contracts.parallelStream()
                .flatMap(file -> {
                    ProjectTable table = project.table(file);
                    configs.put(file, table.config());
                    return Stream.concat(
                            currentFindings(project, file, table).stream(),
                            changeFindings(project, file, table, old).stream());
                })
                .toList());
        LakeNames names = new LakeNames();
        Set<String> folders = new HashSet<>();
        for (String file : contracts) {
            TableConfig config = requireNonNull(configs.get(file));
            names.claim(config)
                    .ifPresent(
                            taken -> findings.add(CheckFinding.of(taken, new Change(null, null, List.of()), file, 1)));
            folders.add("generated/" + config.id().folder());
        }
        TextFiles.folders(project.root(), "generated", 3).stream()
                .filter(folder -> !folders.contains(folder))
                .forEach(folder -> findings.add(stale(folder)));
        old.keySet().stream()
                .filter(file -> file.endsWith("/" + Project.CONTRACT) && !configs.containsKey(file))
                .sorted()
                .forEach(file -> findings.add(CheckFinding.fault(
                        "offboarded",
                        Verdict.PROVE,
                        "this contract is gone, so its table is no longer copied",
                        "restore it if that is not meant",
                        file,
                        1)));
        return findings;
    }

    private static List<CheckFinding> currentFindings(Project project, String file, ProjectTable table) {
        List<CheckFinding> findings = new ArrayList<>();
        Shape shape = table.contract().shape();
        Project.worthNaming(project.stale(table.generatedFiles(), table.generatedFolder())
                        .keySet())
                .forEach(stale -> findings.add(stale(stale)));
        Refusals.of(table.config(), shape)
                .forEach(
                        refusal -> findings.add(CheckFinding.of(refusal, new Change(null, shape, List.of()), file, 1)));
        table.warnings()
                .forEach(warning -> findings.add(CheckFinding.fault(
                        "unknown-column",
                        Verdict.PROVE,
                        warning,
                        "correct the name, unless the column is yet to come",
                        table.config().sinkFile(),
                        1)));
        return findings;
    }

    private static CheckFinding stale(String file) {
        return CheckFinding.fault(
                "stale-generated",
                Verdict.HOLD,
                "this is not what the contracts and settings generate",
                "run `accrete generate`, and commit",
                file,
                1);
    }

    private static List<CheckFinding> changeFindings(
            Project project, String file, ProjectTable table, Map<String, String> old) {
        TableConfig config = table.config();
        String oldContract = old.get(file);
        String oldSink = old.getOrDefault(config.sinkFile(), "");
        String text = TextFiles.read(project.root(), file).orElse("");
        String sinkText = TextFiles.read(project.root(), config.sinkFile()).orElse("");
        if (oldContract == null || (oldContract.equals(text) && oldSink.equals(sinkText))) {
            return List.of();
        }
        Contract before = YamlReader.read(file + " at the base", oldContract, Contract.class);
        Sink sinkBefore = YamlReader.read(config.sinkFile() + " at the base", oldSink, Sink.class);
        Contract after = table.contract();
        List<CheckFinding> findings = new ArrayList<>(reusedIds(file, text, before, after));
        Change change = before.changeTo(after);
        List<Finding> changes = Classifier.classify(config, change);
        TableDefinition stored = new ProjectTable(
                        config.withSink(sinkBefore), before, project.settings().topics())
                .base();
        // A column that the contract's change already holds is not reported again as an edit of the settings.
        List<Finding> edits =
                SinkEdits.between(config, before, stored, table.regenerated().base(), change.renames()).stream()
                        .filter(edit -> changes.stream()
                                .noneMatch(finding -> finding.rule().verdict() == Verdict.HOLD
                                        && Objects.equals(finding.column(), edit.column())))
                        .toList();
        Approvals approvals = Approvals.since(sinkBefore, config.sink());
        findings.addAll(approvals.check(
                changes,
                config.sink().policy(),
                finding -> CheckFinding.of(finding, change, file, line(finding.column(), "name: ", text))));
        findings.addAll(approvals
                .spend(changes)
                .check(
                        edits,
                        Policy.NONE,
                        finding -> CheckFinding.of(
                                finding, change, config.sinkFile(), line(finding.column(), "", sinkText))));
        Reonboarding request = config.sink().reonboard();
        if (request != null && !request.equals(sinkBefore.reonboard())) {
            findings.replaceAll(finding -> finding.table() != null && finding.isError()
                    ? finding.accept(request.reason(), "The table is rebuilt from the source.")
                    : finding);
        }
        return findings;
    }

    private static List<CheckFinding> reusedIds(String file, String text, Contract before, Contract after) {
        String help = "give a new column an id above " + before.lastColumnId() + ", and never lower last-column-id";
        List<CheckFinding> findings = new ArrayList<>();
        after.columns().stream()
                .filter(field -> field.id() <= before.lastColumnId()
                        && before.columns().stream().noneMatch(old -> old.id() == field.id()))
                .forEach(field -> findings.add(CheckFinding.fault(
                        "reused-column-id",
                        Verdict.HOLD,
                        field.name() + " has the id " + field.id() + ", which a dropped column had",
                        help,
                        file,
                        line(field.name(), "name: ", text))));
        if (after.lastColumnId() < before.lastColumnId()) {
            findings.add(CheckFinding.fault(
                    "reused-column-id",
                    Verdict.HOLD,
                    "last-column-id went down, so an id would be given twice",
                    help,
                    file,
                    line("last-column-id", "", text)));
        }
        return findings;
    }

    private static int line(@Nullable String name, String prefix, String text) {
        return 1 + CheckFinding.lineOf(name == null ? null : prefix + name, text);
    }

    /** What `generate` would change once the table has this shape, as a patch. */
    public static String generatedDiff(ProjectTable table, Shape migrated) {
        Shape shape = Shards.like(table.contract(), migrated);
        if (table.contract().describes(shape)
                || !Refusals.of(table.config(), shape).isEmpty()) {
            return "";
        }
        // Both sides are this release's output, so that the patch shows the migration and not an upgrade.
        ProjectTable before = table.regenerated();
        Map<String, String> later = before.evolve(shape, Map.of()).generatedFiles();
        return before.generatedFiles().entrySet().stream()
                .filter(file -> !file.getKey().endsWith("/" + Manifest.FILE))
                .map(file -> Repository.patch(file.getKey(), file.getValue(), later.getOrDefault(file.getKey(), "")))
                .collect(joining());
    }
}
