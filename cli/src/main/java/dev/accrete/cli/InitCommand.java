package dev.accrete.cli;

import dev.accrete.control.project.Initialization;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.Secrets;
import dev.accrete.core.settings.Endpoint;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "init",
        description = {
            "Creates a project in this folder, or adds a source to it.",
            "It names each server setting or grant that is missing. The password goes to .env. If the URL has none, it is taken from"
                    + " ACCRETE_<NAME>_PASSWORD, or asked for on a terminal."
        },
        footer = "  accrete init mysql://accrete@db.example.com:3306")
final class InitCommand implements Callable<Integer> {
    @Parameters(paramLabel = "URL", description = "mysql://user[:password]@host:port")
    String url = "";

    @Option(names = "--name", description = "The source's name in the project. The first one is main.")
    @Nullable
    String name;

    @Override
    @SuppressWarnings("SystemConsoleNull") // On Java 17, null is how it says that there is no terminal.
    public Integer call() {
        Path root = Path.of("").toAbsolutePath();
        Endpoint endpoint = Endpoint.parse(url);
        String source = Initialization.sourceName(root, endpoint, name);
        if (endpoint.password().isEmpty()) {
            java.io.Console console = System.console();
            Optional<String> known = new Secrets(root).find(Initialization.passwordVariable(source));
            char[] typed =
                    known.isPresent() || console == null ? null : console.readPassword("Password for %s: ", endpoint);
            endpoint = endpoint.withPassword(known.orElse(typed == null ? "" : new String(typed)));
        }
        Initialization.addSource(root, source, endpoint);
        boolean several = Project.open(root).settings().sources().size() > 1;
        Terminal.result("The source " + source + " is " + endpoint + ", and is ready for capture.");
        Terminal.progress("Next: accrete onboard '" + (several ? source + ":" : "") + "database.*'");
        return 0;
    }
}
