package dev.accrete.cli;

import dev.accrete.control.project.Initialization;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.Secrets;
import dev.accrete.control.project.Workflow;
import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Dialect;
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
    @Parameters(
            paramLabel = "URL",
            arity = "0..1",
            description =
                    "mysql://user[:password]@host:port, or postgres://user[:password]@host:port/database. For TLS, add ?sslmode=verify-full&sslrootcert=FILE")
    @Nullable
    String url;

    @Option(
            names = "--workflow",
            paramLabel = "OWNER/REPO@REF",
            description =
                    "Write a GitHub workflow that checks pull requests, with the action from that copy of Accrete.")
    @Nullable
    String workflow;

    @Option(names = "--name", description = "The source's name in the project. The first one is main.")
    @Nullable
    String name;

    @Option(
            names = "--print-sql",
            description =
                    "For PostgreSQL: contact nothing, and print the SQL by which an administrator sets up capture in Accrete's place.")
    boolean printSql;

    @Override
    public Integer call() {
        Path root = Path.of("").toAbsolutePath();
        if (url == null && workflow == null) {
            throw AccreteException.usage(
                    "the source's URL is missing", "for example: accrete init mysql://user@host:3306");
        }
        Optional<String> action = Optional.ofNullable(workflow).map(Workflow::checked);
        if (url != null) {
            addSource(root, Endpoint.parse(url));
        }
        action.ifPresent(reference -> Terminal.result("Wrote " + Workflow.write(root, reference)));
        return 0;
    }

    @SuppressWarnings("SystemConsoleNull") // On Java 17, null is how it says that there is no terminal.
    private void addSource(Path root, Endpoint given) {
        Endpoint endpoint = given;
        String source = Initialization.sourceName(root, endpoint, name);
        if (endpoint.password().isEmpty()) {
            java.io.Console console = System.console();
            Optional<String> known = new Secrets(root).find(Initialization.passwordVariable(source));
            char[] typed =
                    known.isPresent() || console == null ? null : console.readPassword("Password for %s: ", endpoint);
            endpoint = endpoint.withPassword(known.orElse(typed == null ? "" : new String(typed)));
        }
        if (printSql) {
            Terminal.data(Initialization.addUnprepared(root, source, endpoint));
            return;
        }
        Initialization.addSource(root, source, endpoint).forEach(warning -> Terminal.progress("warning: " + warning));
        boolean several = Project.open(root).settings().sources().size() > 1;
        Terminal.result("The source " + source + " is " + endpoint + ", and is ready for capture.");
        Terminal.progress("Next: accrete onboard '" + (several ? source + ":" : "")
                + (endpoint.dialect() == Dialect.POSTGRES ? "public" : "database") + ".*'");
    }
}
