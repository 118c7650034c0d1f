package dev.accrete.cli;

import dev.accrete.control.ControlRequests;
import dev.accrete.control.ControllerClient;
import dev.accrete.control.project.Project;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.TagSchedule;
import dev.accrete.core.text.Span;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "tag",
        description = {
            "Merges tables of one source to the end of the same transaction, and gives each an Iceberg tag there.",
            "Exits 1, and tags none, if one of them is not current."
        },
        footer = "  accrete tag shop.orders shop.order_lines --name close_march")
final class TagCommand implements Callable<Integer> {
    @Parameters(paramLabel = "TABLE", arity = "1..*")
    List<String> patterns = List.of();

    @Option(names = "--name", required = true, paramLabel = "NAME", description = "The tag.")
    String name = "";

    @Option(
            names = "--keep-for",
            paramLabel = "SPAN",
            description = "When it expires, such as 30d. Without this it stays.")
    @Nullable
    String keepFor;

    @Override
    public Integer call() throws IOException {
        TagSchedule.checkName(name);
        Span kept = keepFor == null ? null : Span.parse(keepFor);
        Project project = Main.project();
        List<TableId> tables =
                Main.onboarded(patterns).stream().map(ProjectTable::id).toList();
        if (tables.stream().map(TableId::source).distinct().count() > 1) {
            throw AccreteException.usage(
                    "these tables are of several sources, which share no transaction",
                    "tag each source's tables by themselves");
        }
        List<TableId> notCurrent = ControllerClient.ask(
                        project, new ControlRequests.Tag(tables, name, kept), Terminal::progress)
                .notCurrent();
        if (!notCurrent.isEmpty()) {
            StatusCommand.print(StatusCommand.read(
                    notCurrent.stream().map(project.settings()::label).toList()));
            Terminal.result("Nothing was tagged.");
            return Main.FINDING;
        }
        Terminal.result("Gave " + Terminal.count(tables.size(), "table") + " the tag " + name + ".");
        return 0;
    }
}
