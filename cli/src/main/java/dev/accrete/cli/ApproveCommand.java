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
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Stack;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
        name = "approve",
        description = {
            "Accepts changes that would hold a table, before them or after them.",
            "The decision is a commit to the table's sink.yaml."
        },
        footer = {
            "  accrete approve shop.orders narrow-type note --reason \"notes were never longer\"",
            "  accrete approve 'shop.*' --all --dry-run"
        })
final class ApproveCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "TABLE")
    String pattern = "";

    @Parameters(index = "1", paramLabel = "RULE", arity = "0..1", description = "As the finding names it.")
    String rule = "";

    @Parameters(
            index = "2",
            paramLabel = "COLUMN",
            arity = "0..1",
            description = "Without one, every column that the statement changes so.")
    @Nullable
    String column;

    @Option(
            names = "--and",
            paramLabel = "RULE [COLUMN]",
            parameterConsumer = RuleAndColumn.class,
            description = "Another change, to accept in the same decision.")
    List<List<String>> others = new ArrayList<>();

    @Option(names = "--all", description = "In place of a rule: accept all that now holds the tables.")
    boolean all;

    @Option(names = "--always", description = "Accept every such change of this table, not only the next.")
    boolean always;

    @Mixin
    DecisionOptions options = new DecisionOptions();

    /** Takes the one or two words after each --and. */
    static final class RuleAndColumn implements IParameterConsumer {
        @Override
        @SuppressWarnings("JdkObsolete")
        public void consumeParameters(Stack<String> arguments, ArgSpec option, CommandSpec command) {
            List<String> words = new ArrayList<>();
            while (words.size() < 2 && !arguments.isEmpty() && !arguments.peek().startsWith("--")) {
                words.add(arguments.pop());
            }
            if (words.isEmpty()) {
                throw new ParameterException(command.commandLine(), "--and needs a rule");
            }
            option.<List<List<String>>>getValue().add(words);
        }
    }

    @Override
    public Integer call() {
        if (all != rule.isEmpty() || (all && (always || !others.isEmpty()))) {
            throw AccreteException.usage(
                    all ? "--all does not go with a rule, --and or --always" : "there is no rule to approve",
                    "name one, as in `accrete approve shop.orders drop-column`, or give --all alone");
        }
        if (all) {
            return new ApproveAll(pattern, options).call();
        }
        // It may wait for a person, which must not keep the project locked.
        options.reason();
        return Main.withFiles(workspace -> {
            Project project = workspace.project();
            List<Approval> approvals = approvals(Decisions.user(project));
            List<TableConfig> configs =
                    approvals.stream().allMatch(approval -> approval.rule().isStanding())
                            ? sourceTables(project)
                            : explainAndFindTables(project, approvals);
            configs.forEach(config -> {
                approvals.stream()
                        .map(Approval::rule)
                        .distinct()
                        .forEach(each -> Terminal.result(config.label() + ": "
                                + (others.isEmpty() ? "" : "for " + each + ", ") + Remedies.consequence(each)));
                options.commit(() -> Decisions.approve(workspace, config, approvals));
            });
            return 0;
        });
    }

    private List<Approval> approvals(String user) {
        List<List<String>> changes = new ArrayList<>(List.of(column == null ? List.of(rule) : List.of(rule, column)));
        changes.addAll(others);
        Instant now = Instant.parse(DecisionOptions.now());
        // An approval's time is part of its id, so two for the same change each get their own.
        return IntStream.range(0, changes.size())
                .mapToObj(i -> new Approval(
                        Rule.parse(changes.get(i).get(0)),
                        changes.get(i).size() > 1 ? changes.get(i).get(1) : null,
                        always,
                        options.reason(),
                        user,
                        now.plusMillis(i).toString(),
                        false))
                .toList();
    }

    /** Finds the tables in the source, because a standing approval lifts a refusal to onboard them. */
    private List<TableConfig> sourceTables(Project project) {
        return Onboarding.find(project, List.of(pattern)).stream()
                .map(id -> project.config(
                        id, project.servers(id.source()).primary().dialect()))
                .toList();
    }

    /** Finds the onboarded tables, and prints which of their holds the approvals cover. */
    private List<TableConfig> explainAndFindTables(Project project, List<Approval> approvals) {
        List<ProjectTable> tables = TablePatterns.onboarded(project, List.of(pattern));
        List<TableStatus> states = TableStatus.of(project, tables);
        for (int i = 0; i < tables.size(); i++) {
            List<Finding> holds =
                    states.get(i).state() == State.HELD ? states.get(i).findings() : List.of();
            for (Approval approval : approvals) {
                if (holds.stream().noneMatch(approval::covers)) {
                    explainAhead(project, tables.get(i), approval);
                }
            }
            holds.forEach(hold -> Terminal.result(
                    (approvals.stream().anyMatch(approval -> approval.covers(hold)) ? "approves:    " : "still holds: ")
                            + hold.headline()));
        }
        return tables.stream().map(ProjectTable::config).toList();
    }

    private void explainAhead(Project project, ProjectTable table, Approval approval) {
        String label = table.config().label();
        String named = approval.column();
        List<String> names = table.contract().shape().names();
        if (named != null && !approval.rule().isAboutColumn()) {
            throw AccreteException.usage(approval.rule() + " is about the whole table", "leave the column out");
        }
        if (named != null
                && !approval.rule().isStanding()
                && names.stream().noneMatch(named::equalsIgnoreCase)
                && !Decisions.everHad(project, table, named)) {
            throw AccreteException.usage(label + " has no column " + named, "use one of: " + String.join(", ", names));
        }
        boolean stops = approval.rule() == Rule.DROP_TABLE || approval.rule() == Rule.RENAME_TABLE;
        Terminal.result(label + ": no such change" + (others.isEmpty() ? "" : " as " + approval.rule())
                + " is waiting, so this approves the next one" + (stops ? "" : ", and the table will not stop for it"));
    }
}
