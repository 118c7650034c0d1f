package dev.accrete.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.accrete.control.project.Project;
import dev.accrete.control.project.TablePatterns;
import dev.accrete.control.status.Newcomers;
import dev.accrete.control.status.NotCopied;
import dev.accrete.control.status.SourceStatus;
import dev.accrete.control.status.TableStatus;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.HoldEnding;
import dev.accrete.core.text.Names;
import dev.accrete.core.text.Span;
import dev.accrete.plan.facts.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "status",
        description = "Shows each table's state, lag and findings. It needs nothing to be running.",
        footer = "  accrete status --json | jq '.tables[] | select(.state == \"held\")'")
final class StatusCommand implements Callable<Integer> {
    @Parameters(paramLabel = "TABLE", arity = "0..*", description = "Only these tables.")
    List<String> patterns = new ArrayList<>();

    @Option(names = "--json", description = "For programs.")
    boolean json;

    @Override
    public Integer call() {
        List<TableStatus> tables = read(patterns);
        List<SourceStatus> sources = SourceStatus.of(Main.project());
        if (json) {
            Terminal.json(Map.of("tables", tables, "sources", sources, "notCopied", notCopied(patterns)));
        } else {
            print(tables);
            notCopied(patterns).forEach(others -> Terminal.result("\n" + others.describe(Main.project())));
            sources.forEach(source -> Terminal.result("\n" + source));
        }
        return 0;
    }

    static List<TableStatus> read(List<String> patterns) {
        Project project = Main.project();
        List<Newcomers.Newcomer> waiting = Newcomers.read(project).stream()
                .filter(table -> patterns.isEmpty() || TablePatterns.matches(project.settings(), patterns, table.id()))
                .toList();
        // A pattern that matches only such tables is no mistake.
        List<ProjectTable> onboarded = waiting.isEmpty() || patterns.isEmpty()
                ? Main.onboarded(patterns)
                : Main.onboarded(List.of()).stream()
                        .filter(table -> TablePatterns.matches(project.settings(), patterns, table.id()))
                        .toList();
        return Stream.concat(
                        TableStatus.of(project, onboarded).stream(),
                        waiting.stream().map(table -> TableStatus.of(project, table)))
                .toList();
    }

    private static List<NotCopied> notCopied(List<String> patterns) {
        return patterns.isEmpty()
                ? NotCopied.beside(
                        Main.project(),
                        Main.onboarded(patterns).stream().map(ProjectTable::id).toList())
                : List.of();
    }

    static void print(List<TableStatus> tables) {
        if (tables.isEmpty()) {
            Terminal.result("No table is onboarded. Start with: accrete onboard 'database.*'");
            return;
        }
        List<List<String>> rows = new ArrayList<>(List.of(List.of("TABLE", "STATE", "LAG", "NOTE")));
        for (TableStatus table : tables) {
            String lag = table.lagSeconds() == null ? "-" : Span.roughly(Duration.ofSeconds(table.lagSeconds()));
            rows.add(List.of(table.name(), table.state().toString(), lag, note(table)));
        }
        Terminal.result(Terminal.table(rows));
        for (TableStatus table : tables) {
            if (table.error() != null) {
                Terminal.result("\n"
                        + Terminal.error(
                                table.name() + ": " + table.error().message(),
                                table.error().help()));
            }
            if (table.state() == State.HELD) {
                printHold(table);
            }
            table.findings().stream()
                    .filter(finding -> finding.rule() == Rule.ROWS_DIFFER || table.state() == State.REFUSED)
                    .forEach(finding -> Terminal.result("\n" + finding));
        }
        printOneCommand(tables);
    }

    /** For each database in which several tables are held, as after one migration. */
    private static void printOneCommand(List<TableStatus> tables) {
        tables.stream()
                .filter(table ->
                        table.state() == State.HELD && table.findings().stream().anyMatch(HoldEnding::accepts))
                .collect(Collectors.groupingBy(
                        table -> table.name().substring(0, table.name().indexOf('.')),
                        TreeMap::new,
                        Collectors.counting()))
                .forEach((database, held) -> {
                    if (held > 1) {
                        Terminal.result("\nTo accept what holds " + held
                                + " tables at once; with --dry-run, it only lists that:\n" + "accrete approve "
                                + Names.shell(database + ".*") + " --all");
                    }
                });
    }

    /** Findings that follow one another share their statement and their help, where those are the same. */
    private static void printHold(TableStatus table) {
        List<Finding> findings = table.findings();
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < findings.size(); i++) {
            Finding finding = findings.get(i);
            boolean sameHelp =
                    i + 1 < findings.size() && findings.get(i + 1).help().equals(finding.help());
            text.append('\n').append(finding.headline());
            if (!sameHelp || !Objects.equals(findings.get(i + 1).statement(), finding.statement())) {
                String statement = requireNonNullElse(finding.statement(), requireNonNullElse(table.heldAt(), ""));
                text.append("\n  --> ").append(Terminal.hanging(statement, 6));
                text.append(
                                sameHelp
                                        ? ""
                                        : finding.toString()
                                                .substring(finding.headline().length()))
                        .append('\n');
            }
        }
        Terminal.result(text.toString().stripTrailing());
    }

    private static String note(TableStatus table) {
        List<String> notes = new ArrayList<>(List.of(table.detail()));
        // Findings about the rows have their own notes below.
        notes.add(Finding.rules(
                table.findings().stream()
                        .filter(finding -> finding.rule().verdict() != Verdict.NOTHING)
                        .toList(),
                ", "));
        notes.add(requireNonNullElse(table.erasureRisk(), ""));
        if (table.unrepresentableValues() > 0) {
            notes.add(Terminal.count(table.unrepresentableValues(), "value")
                    + " that Iceberg cannot hold, stored as null");
        }
        if (table.verified() != null && table.verified().differing() > 0) {
            notes.add(Terminal.count(table.verified().differing(), "row") + " differed from the source at "
                    + table.verified().at());
        }
        return notes.stream().filter(note -> !note.isEmpty()).collect(joining("; "));
    }

    /** That of a command which needs these tables to go on. */
    static int exitCode(List<TableStatus> tables) {
        return tables.stream()
                .mapToInt(table -> table.error() != null
                        ? table.error().kind().exitCode()
                        : table.state() == State.HELD ? Main.FINDING : 0)
                .max()
                .orElse(0);
    }
}
