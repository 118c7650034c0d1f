package dev.accrete.cli;

import dev.accrete.control.ControlRequests;
import dev.accrete.control.ControllerClient;
import dev.accrete.control.Lease;
import dev.accrete.control.project.Project;
import dev.accrete.control.status.SourceStatus;
import dev.accrete.control.status.TableStatus;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "sync",
        description = {
            "Does all that is pending, brings each table up to its source or to its hold, and exits.",
            "It starts the engines and stops them again, or asks the `accrete run` that is up. Exits 1 if a table is held."
        },
        footer = "  accrete sync")
final class SyncCommand implements Callable<Integer> {
    @Parameters(paramLabel = "TABLE", arity = "0..*", description = "Wait for these tables only, and report on them.")
    List<String> patterns = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        Project project = Main.project();
        if (!Main.withFiles(workspace -> project.contractFiles()).isEmpty()
                || !project.settings().follow().tables().isEmpty()) {
            List<TableId> chosen = patterns.isEmpty()
                    ? List.of()
                    : Main.onboarded(patterns).stream().map(ProjectTable::id).toList();
            ControllerClient.ask(project, new ControlRequests.Sync(chosen), Terminal::progress);
        }
        List<TableStatus> tables = StatusCommand.read(patterns);
        StatusCommand.print(tables);
        if (!Lease.isTaken(project)) {
            SourceStatus.of(project)
                    .forEach(source -> Terminal.progress("warning: the replication slot " + source.slot()
                            + " stays, and PostgreSQL keeps all new WAL for it until the next sync."
                            + " Sync regularly, use `accrete run`, or offboard the source's tables."));
        }
        return StatusCommand.exitCode(tables);
    }
}
