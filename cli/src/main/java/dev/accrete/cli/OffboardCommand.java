package dev.accrete.cli;

import dev.accrete.control.ControlRequests;
import dev.accrete.control.ControllerClient;
import dev.accrete.control.project.Onboarding;
import dev.accrete.control.project.Project;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.lake.Lake;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "offboard",
        description = {
            "Stops copying tables, and removes their contracts, generated files and Kafka topics.",
            "Their Iceberg tables and sink.yaml stay."
        },
        footer = "  accrete offboard shop.old_orders")
final class OffboardCommand implements Callable<Integer> {
    @Parameters(paramLabel = "TABLE", arity = "1..*")
    List<String> patterns = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        Project project = Main.project();
        List<ProjectTable> tables = Main.onboarded(patterns);
        Optional<Lake> lake = project.existingLake();
        lake.ifPresent(Lake::close);
        if (lake.isPresent()) {
            ControllerClient.ask(
                    project,
                    new ControlRequests.Offboard(
                            tables.stream().map(ProjectTable::id).toList()),
                    Terminal::progress);
        } else {
            // Without a lake no controller has run, so there are only files to remove.
            Main.withFiles(workspace -> Onboarding.offboard(workspace, tables, List.of()));
        }
        tables.forEach(table -> Terminal.result(table.config().label() + " is no longer copied"));
        return 0;
    }
}
