package dev.accrete.cli;

import dev.accrete.control.project.Project;
import dev.accrete.control.project.Survey;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What `onboard --dry-run` prints. */
final class OnboardingCost {
    private OnboardingCost() {}

    static void print(Project project, Survey.Result survey) {
        List<List<String>> lines = new ArrayList<>(List.of(List.of("TABLE", "ROWS", "SIZE")));
        long rows = 0;
        long bytes = 0;
        Map<String, List<ProjectTable>> bySource = survey.onboarded().stream()
                .collect(Collectors.groupingBy(table -> table.id().source(), TreeMap::new, Collectors.toList()));
        for (Map.Entry<String, List<ProjectTable>> its : bySource.entrySet()) {
            try (SourceDatabase source = SourceDatabase.open(project.servers(its.getKey()))) {
                for (ProjectTable table : its.getValue()) {
                    TableReader reader =
                            source.reader(table.id().name(), table.contract().shape());
                    long itsRows = reader.estimatedRows();
                    long itsBytes = reader.estimatedBytes();
                    lines.add(List.of(
                            table.config().label(), String.format(Locale.ROOT, "%,d", itsRows), size(itsBytes)));
                    rows += itsRows;
                    bytes += itsBytes;
                }
            }
        }
        if (lines.size() > 1) {
            Terminal.result(Terminal.table(lines) + "\n");
        }
        Terminal.result("It would onboard " + Terminal.count(survey.onboarded().size(), "table")
                + ". By the source's estimates, that is "
                + Terminal.count(rows, "row") + " and " + size(bytes) + " to read."
                + (survey.existing().isEmpty()
                        ? ""
                        : " Onboarded already: " + survey.existing().size() + "."));
        survey.refusals().stream()
                .collect(Collectors.groupingBy(Finding::rule, TreeMap::new, Collectors.toList()))
                .forEach(OnboardingCost::printRefusals);
        survey.warnings().forEach(warning -> Terminal.progress("warning: " + warning));
        Terminal.progress("A dry run: nothing was changed.");
    }

    private static void printRefusals(Rule rule, List<Finding> findings) {
        long tables = findings.stream().map(Finding::table).distinct().count();
        Terminal.result("\nIt would refuse " + Terminal.count(tables, "table") + " as " + rule + ":");
        findings.forEach(finding -> Terminal.result("  " + finding.table()
                + (finding.column() == null ? "" : "." + finding.column()) + ": " + finding.message()));
        String help = rule == Rule.NO_KEY
                ? "give each a primary key, or copy such tables as bags of rows with this in accrete.yaml:\nkeyless: copy"
                : (findings.size() > 1 ? "as for the first: " : "")
                        + findings.get(0).help();
        Terminal.result("  help: " + Terminal.hanging(help, 8));
    }

    private static String size(long bytes) {
        return bytes < 1 << 30
                ? String.format(Locale.ROOT, "%.1f MiB", bytes / (double) (1 << 20))
                : String.format(Locale.ROOT, "%,.1f GiB", bytes / (double) (1 << 30));
    }
}
