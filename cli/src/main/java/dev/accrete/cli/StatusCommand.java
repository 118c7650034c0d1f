package dev.accrete.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.accrete.control.status.SourceStatus;
import dev.accrete.control.status.TableStatus;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.text.Span;
import dev.accrete.plan.facts.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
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
            Terminal.json(Map.of("tables", tables, "sources", sources));
        } else {
            print(tables);
            sources.forEach(source -> Terminal.result("\n" + source));
        }
        return 0;
    }

    static List<TableStatus> read(List<String> patterns) {
        return TableStatus.of(Main.project(), Main.onboarded(patterns));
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
                    .filter(finding -> finding.rule() == Rule.ROWS_DIFFER)
                    .forEach(finding -> Terminal.result("\n" + finding));
        }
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
}
