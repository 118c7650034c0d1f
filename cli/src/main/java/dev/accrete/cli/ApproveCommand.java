package dev.accrete.cli;

import dev.accrete.control.project.Decisions;
import dev.accrete.control.project.Onboarding;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.TablePatterns;
import dev.accrete.control.status.TableStatus;
import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Remedies;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.settings.Approval;
import dev.accrete.plan.facts.State;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "approve",
        description = {
            "Accepts one change that would hold a table, before it or after it.",
            "The decision is a commit to the table's sink.yaml."
        },
        footer = "  accrete approve shop.orders narrow-type note --reason \"notes were never longer\"")
final class ApproveCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "TABLE")
    String pattern = "";

    @Parameters(index = "1", paramLabel = "RULE", description = "As the finding names it.")
    String rule = "";

    @Parameters(
            index = "2",
            paramLabel = "COLUMN",
            arity = "0..1",
            description = "Without one, every column that the statement changes so.")
    @Nullable
    String column;

    @Option(names = "--always", description = "Accept every such change of this table, not only the next.")
    boolean always;

    @Mixin
    DecisionOptions options = new DecisionOptions();

    @Override
    public Integer call() {
        return Main.withFiles(workspace -> {
            Project project = workspace.project();
            Approval approval = new Approval(
                    Rule.parse(rule),
                    column,
                    always,
                    options.reason(),
                    Decisions.user(project),
                    DecisionOptions.now(),
                    false);
            List<TableConfig> configs =
                    approval.rule().isStanding() ? sourceTables(project) : explainAndFindTables(project, approval);
            configs.forEach(config -> {
                Terminal.result(config.label() + ": " + Remedies.consequence(approval.rule()));
                options.commit(() -> Decisions.approve(workspace, config, approval));
            });
            return 0;
        });
    }

    /** Finds the tables in the source, because a standing approval lifts a refusal to onboard them. */
    private List<TableConfig> sourceTables(Project project) {
        return Onboarding.find(project, List.of(pattern)).stream()
                .map(id -> project.config(
                        id, project.servers(id.source()).primary().dialect()))
                .toList();
    }

    /** Finds the onboarded tables, and prints which of their holds the approval covers. */
    private List<TableConfig> explainAndFindTables(Project project, Approval approval) {
        List<ProjectTable> tables = TablePatterns.onboarded(project, List.of(pattern));
        List<TableStatus> states = TableStatus.of(project, tables);
        for (int i = 0; i < tables.size(); i++) {
            List<Finding> holds =
                    states.get(i).state() == State.HELD ? states.get(i).findings() : List.of();
            List<String> names = tables.get(i).contract().shape().names();
            String label = states.get(i).name();
            if (holds.stream().noneMatch(approval::covers)) {
                if (column != null && !approval.rule().isAboutColumn()) {
                    throw AccreteException.usage(approval.rule() + " is about the whole table", "leave the column out");
                }
                if (column != null
                        && names.stream().noneMatch(column::equalsIgnoreCase)
                        && !Decisions.everHad(project, tables.get(i), column)) {
                    throw AccreteException.usage(
                            label + " has no column " + column, "use one of: " + String.join(", ", names));
                }
                Terminal.result(
                        label
                                + ": no such change is waiting, so this approves the next one, and the table will not stop for it");
            }
            holds.forEach(hold ->
                    Terminal.result((approval.covers(hold) ? "approves:    " : "still holds: ") + hold.headline()));
        }
        return tables.stream().map(ProjectTable::config).toList();
    }
}
