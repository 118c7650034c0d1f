package dev.accrete.cli;

import dev.accrete.control.project.Decisions;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.TablePatterns;
import dev.accrete.control.status.TableStatus;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.settings.Reonboarding;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "reonboard",
        description = {
            "Rebuilds tables from the source as it is now, which ends any hold.",
            "Readers see the old rows until one commit swaps in the new. The table keeps its name, UUID and history."
        },
        footer = "  accrete reonboard shop.orders --reason \"the binlog expired over the weekend\"")
final class ReonboardCommand implements Callable<Integer> {
    @Parameters(paramLabel = "TABLE", arity = "1..*")
    List<String> patterns = new ArrayList<>();

    @Mixin
    DecisionOptions options = new DecisionOptions();

    @Override
    public Integer call() {
        // It may wait for a person, which must not keep the project locked.
        String reason = options.reason();
        return Main.withFiles(workspace -> {
            Project project = workspace.project();
            List<ProjectTable> tables = TablePatterns.onboarded(project, patterns);
            Reonboarding request = new Reonboarding(reason, Decisions.user(project), DecisionOptions.now());
            for (TableStatus table : TableStatus.of(project, tables)) {
                Terminal.result(
                        table.name()
                                + ": is read again from the source, and replaced in one commit. The snapshot before is tagged.");
                table.findings().forEach(finding -> Terminal.result("  takes in: " + finding.headline()));
            }
            options.commit(() -> Decisions.reonboard(workspace, tables, request));
            return 0;
        });
    }
}
