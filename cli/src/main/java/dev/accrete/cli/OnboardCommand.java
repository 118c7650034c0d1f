package dev.accrete.cli;

import dev.accrete.control.project.Onboarding;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.Survey;
import dev.accrete.control.project.TablePatterns;
import dev.accrete.control.project.Workspace;
import dev.accrete.control.status.Newcomers;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.Follow;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "onboard",
        description = {
            "Writes and commits the contracts and generated files of tables.",
            "It starts no engine and changes nothing in the source. A refused table does not stop the others."
        },
        footer = {
            "  accrete onboard shop.orders 'billing.*'",
            "  accrete onboard --follow 'shop.*' --except 'shop.tmp_*'"
        })
final class OnboardCommand implements Callable<Integer> {
    @Parameters(paramLabel = "TABLE", arity = "1..*", description = "[source:]database.table, with * for any text")
    List<String> patterns = new ArrayList<>();

    @Option(
            names = "--follow",
            description = "Record the patterns, so that tables which match later are onboarded by themselves.")
    boolean follow;

    @Option(names = "--except", paramLabel = "PATTERN", description = "With --follow, tables to leave out.")
    List<String> except = new ArrayList<>();

    @Option(
            names = "--dry-run",
            description = "List each table with its size, and what would be refused. Change nothing.")
    boolean dryRun;

    @Override
    public Integer call() {
        if (!follow && !except.isEmpty()) {
            throw AccreteException.usage("--except needs --follow", "add it, or name only the tables that you want");
        }
        if (dryRun) {
            Project project = Main.project();
            Survey.Result result = new Survey(project, Main.onboarded(List.of()))
                    .of(
                            follow
                                    ? Onboarding.wanted(project, Onboarding.withPatterns(project, patterns, except))
                                    : Onboarding.find(project, patterns));
            OnboardingCost.print(project, result);
            return result.refused().isEmpty() ? 0 : Main.FINDING;
        }
        Survey.Result result =
                Main.withFiles(workspace -> follow ? follow(workspace) : Onboarding.onboard(workspace, patterns));
        print(result);
        if (!result.onboarded().isEmpty()) {
            Terminal.progress(
                    "Next: `accrete sync` or `accrete run` copies the rows. One that is running does so by itself.");
        }
        return result.refusals().isEmpty() ? 0 : Main.FINDING;
    }

    private Survey.Result follow(Workspace workspace) {
        Project project = workspace.project();
        Follow all = Onboarding.withPatterns(project, patterns, except);
        List<TableId> named = Onboarding.wanted(project, all).stream()
                .filter(table -> TablePatterns.matches(project.settings(), patterns, table))
                .toList();
        Survey.Result result = new Survey(project, project.tables()).of(named);
        Onboarding.commit(workspace, result.onboarded(), all);
        for (String source : project.settings().sources().keySet()) {
            Newcomers.note(
                    project,
                    source,
                    Stream.concat(
                                    Newcomers.read(project).stream().filter(table -> !named.contains(table.id())),
                                    Newcomers.refused(result).stream())
                            .filter(table -> table.id().source().equals(source))
                            .toList());
        }
        if (named.isEmpty()) {
            Terminal.progress("warning: no table that the account may SELECT from matches yet");
        }
        return result;
    }

    static void print(Survey.Result result) {
        result.existing().forEach(table -> Terminal.result(table.config().label() + " is onboarded already"));
        for (ProjectTable table : result.onboarded()) {
            Terminal.result(table.config().label() + " -> " + table.base().name() + ", generated in "
                    + table.generatedFolder());
            table.warnings().forEach(warning -> Terminal.progress("warning: " + warning));
        }
        result.warnings().forEach(warning -> Terminal.progress("warning: " + warning));
        result.refusals().forEach(refusal -> Terminal.result(refusal.toString()));
    }
}
