package dev.accrete.cli;

import dev.accrete.control.project.Project;
import dev.accrete.control.table.Restoration;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        description = {
            "Puts a base table back to the rows and columns that were tagged before a decision. Without a tag, lists them.",
            "The table is then held until `accrete reonboard`."
        },
        footer =
                "  accrete restore shop.orders accrete_before_20270114_093012_345 --reason \"the TRUNCATE was a slip\"")
final class RestoreCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "TABLE")
    String pattern = "";

    @Parameters(index = "1", paramLabel = "TAG", arity = "0..1")
    @Nullable
    String tag;

    @Option(names = "--reason", paramLabel = "TEXT", description = "Why; it goes into the hold and the audit trail.")
    String reason = "";

    @Override
    public Integer call() {
        Project project = Main.project();
        List<ProjectTable> tables = Main.onboarded(List.of(pattern));
        if (tables.size() > 1) {
            throw AccreteException.usage("'" + pattern + "' matches several tables", "name one");
        }
        if (tag == null) {
            Restoration.tags(project, tables.get(0)).forEach(Terminal::result);
        } else {
            String before = Restoration.restore(project, tables.get(0), tag, DecisionOptions.checked(reason));
            Terminal.result(tables.get(0).config().label() + " is restored and held. What it had until now is tagged "
                    + before);
        }
        return 0;
    }
}
