package dev.accrete.cli;

import dev.accrete.control.project.Onboarding;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Refusals;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
        name = "generate",
        description = {
            "Writes the generated files again from the contracts and each sink.yaml.",
            "They are left for you to commit with your edit."
        },
        footer = "  accrete generate && git diff")
final class GenerateCommand implements Callable<Integer> {
    @Override
    public Integer call() {
        return Main.withFiles(workspace -> {
            List<ProjectTable> tables = workspace.project().tables();
            tables.forEach(table -> table.warnings().forEach(warning -> Terminal.progress("warning: " + warning)));
            List<Finding> refusals = tables.stream()
                    .flatMap(table ->
                            Refusals.of(table.config(), table.contract().shape()).stream())
                    .toList();
            Set<String> changed = Onboarding.generate(workspace, tables);
            changed.forEach(Terminal::result);
            refusals.forEach(refusal -> Terminal.result(refusal.toString()));
            Terminal.progress(
                    Terminal.count(changed.size(), "file") + " changed, for " + Terminal.count(tables.size(), "table"));
            return refusals.isEmpty() ? 0 : Main.FINDING;
        });
    }
}
