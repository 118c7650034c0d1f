package dev.accrete.cli;

import dev.accrete.control.project.Onboarding;
import dev.accrete.core.generate.ProjectTable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "onboard",
        description = {
            "Writes and commits the contracts and generated files of tables.",
            "It starts no engine and changes nothing in the source. A refused table does not stop the others."
        },
        footer = "  accrete onboard shop.orders 'billing.*'")
final class OnboardCommand implements Callable<Integer> {
    @Parameters(paramLabel = "TABLE", arity = "1..*", description = "[source:]database.table, with * for any text")
    List<String> patterns = new ArrayList<>();

    @Override
    public Integer call() {
        Onboarding.Result result = Main.withFiles(workspace -> Onboarding.onboard(workspace, patterns));
        print(result);
        if (!result.onboarded().isEmpty()) {
            Terminal.progress(
                    "Next: `accrete sync` or `accrete run` copies the rows. One that is running does so by itself.");
        }
        return result.refusals().isEmpty() ? 0 : Main.FINDING;
    }

    static void print(Onboarding.Result result) {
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
