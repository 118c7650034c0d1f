package dev.accrete.cli;

import static java.util.stream.Collectors.joining;

import dev.accrete.control.ControlRequests;
import dev.accrete.control.ControllerClient;
import dev.accrete.control.table.VerifyReport;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.text.Names;
import dev.accrete.engine.MergeRequests;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "verify",
        description = {
            "Compares base tables with the source, row by row, while both are in use.",
            "Exits 1 if rows differ, or a table is not current."
        },
        footer = "  accrete verify shop.orders --repair")
final class VerifyCommand implements Callable<Integer> {
    @Parameters(paramLabel = "TABLE", arity = "0..*", description = "All tables if none is given.")
    List<String> patterns = new ArrayList<>();

    @Option(
            names = "--repair",
            description = "Replace the rows of a table that differs with the source's. The snapshot before is tagged.")
    boolean repair;

    @Option(names = "--json", description = "For programs.")
    boolean json;

    @Override
    public Integer call() throws IOException {
        List<TableId> tables =
                Main.onboarded(patterns).stream().map(ProjectTable::id).toList();
        List<VerifyReport> reports = tables.isEmpty()
                ? List.of()
                : ControllerClient.ask(Main.project(), new ControlRequests.Verify(tables, repair), Terminal::progress)
                        .reports();
        if (json) {
            Terminal.json(Map.of("tables", reports));
        } else {
            reports.forEach(report -> Terminal.result(describe(report)));
        }
        return reports.stream()
                        .allMatch(report -> report.repaired()
                                || (report.differences() != null
                                        && report.differences().differing() == 0))
                ? 0
                : Main.FINDING;
    }

    private static String describe(VerifyReport report) {
        MergeRequests.Differences differences = report.differences();
        if (differences == null) {
            return report.table() + ": not compared: " + report.skipped();
        }
        String nulls = differences.storedAsNull().entrySet().stream()
                .map(column -> "\n  " + column.getKey() + ": " + Terminal.count(column.getValue(), "value")
                        + " of the source that Iceberg cannot hold, stored as null")
                .collect(joining());
        if (differences.differing() == 0) {
            return report.table() + ": equal to the source, " + Terminal.count(differences.rows(), "row")
                    + (nulls.isEmpty() ? "" : ", but for" + nulls);
        }
        StringBuilder text = new StringBuilder(report.table() + ": " + Terminal.count(differences.differing(), "row")
                + " of " + differences.rows() + " wrong");
        for (MergeRequests.Difference example : differences.examples()) {
            text.append("\n  ")
                    .append(example.key().entrySet().stream()
                            .map(Object::toString)
                            .collect(joining(", ")))
                    .append(": ")
                    .append(
                            switch (example.kind()) {
                                case "missing" -> "missing from the lake";
                                case "extra" -> "not in the source";
                                default -> "differs in " + String.join(", ", example.columns());
                            });
        }
        return text.append(nulls)
                .append(
                        report.repaired()
                                ? "\n  repaired"
                                : "\n  help: accrete verify " + Names.shell(report.table()) + " --repair")
                .toString();
    }
}
