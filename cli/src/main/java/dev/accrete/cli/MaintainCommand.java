package dev.accrete.cli;

import dev.accrete.control.ControlRequests;
import dev.accrete.control.ControllerClient;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "maintain",
        description = {
            "Compacts the tables, trims their events, expires their snapshots and erases, now.",
            "It syncs first. `accrete run` does all this by itself."
        },
        footer = "  accrete maintain 'shop.*'")
final class MaintainCommand implements Callable<Integer> {
    @Parameters(paramLabel = "TABLE", arity = "0..*", description = "All tables if none is given.")
    List<String> patterns = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        List<TableId> tables =
                Main.onboarded(patterns).stream().map(ProjectTable::id).toList();
        if (!tables.isEmpty()) {
            ControllerClient.ask(Main.project(), new ControlRequests.Maintain(tables), Terminal::progress);
        }
        Terminal.result("Maintained " + Terminal.count(tables.size(), "table"));
        return 0;
    }
}
