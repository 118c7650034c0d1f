package dev.accrete.cli;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.control.project.Initialization;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.Secrets;
import dev.accrete.control.project.Workflow;
import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.PasswordSource;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.source.Trait;
import dev.accrete.source.SourceConnector;
import java.io.Console;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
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
                    "mysql://user[:password]@host:port, the same with mariadb://, or postgres://user[:password]@host:port/database. For TLS, add ?sslmode=verify-full&sslrootcert=FILE")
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
            names = "--password-file",
            paramLabel = "FILE",
            description = "Read the password from this file at each login.")
    @Nullable
    String passwordFile;

    @Option(
            names = "--password-command",
            paramLabel = "COMMAND",
            description =
                    "Take the password, such as an IAM token, from this shell command. It gets ACCRETE_HOST, ACCRETE_PORT and ACCRETE_USER.")
    @Nullable
    String passwordCommand;

    @Option(
            names = "--print-sql",
            description =
                    "For PostgreSQL: contact nothing, and print the SQL by which an administrator sets up capture in Accrete's place.")
    boolean printSql;

    @Option(
            names = "--shard",
            paramLabel = "NAME",
            description = "For MySQL: add the server as one of the source's shards, under this name.")
    @Nullable
    String shard;

    @Option(
            names = "--databases",
            paramLabel = "NAME=PATTERN",
            description = "For MySQL: the databases that match, such as 'shop=shop_*', are shards of one.")
    Map<String, String> databases = new HashMap<>();

    @Option(
            names = "--kafka",
            paramLabel = "HOST:PORT",
            description = "For tidb://user@host:port: the brokers that TiCDC writes to.")
    @Nullable
    String kafka;

    @Option(names = "--topic", description = "The changefeed's topic there. The default is ticdc-<name>.")
    @Nullable
    String topic;

    @ArgGroup(exclusive = false, heading = "To read the topics of a Debezium connector, and not the source's log:%n")
    @Nullable
    DebeziumOptions debezium;

    @Override
    public Integer call() {
        Path root = Main.folder();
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
        String source = Initialization.sourceName(root, endpoint, name, shard != null);
        Optional<PasswordSource> rotating = PasswordSource.of(passwordFile, passwordCommand, root.toString())
                .or(() -> given.password().isEmpty() ? Initialization.passwordSource(root, source) : Optional.empty());
        if (rotating.isPresent()) {
            endpoint = endpoint.withPasswordFrom(rotating.get());
        } else if (endpoint.password().isEmpty()) {
            Console console = System.console();
            Optional<String> known = new Secrets(root).find(Initialization.passwordVariable(source));
            char[] typed =
                    known.isPresent() || console == null ? null : console.readPassword("Password for %s: ", endpoint);
            endpoint = endpoint.withPassword(known.orElse(typed == null ? "" : new String(typed)));
        }
        if (printSql && debezium != null) {
            throw AccreteException.usage(
                    "Accrete creates nothing in a database that it reads through Debezium", "leave out --print-sql");
        }
        if (printSql) {
            Terminal.data(Initialization.addUnprepared(root, source, endpoint));
            return;
        }
        endpoint =
                endpoint.withDialect(SourceConnector.of(endpoint.dialect()).recognise(Project.located(root, endpoint)));
        Settings.Changefeed feed = kafka == null
                ? null
                : new Settings.Changefeed(kafka, requireNonNullElse(topic, "ticdc-" + source), "UTC", Map.of());
        Initialization.addSource(
                        root,
                        source,
                        endpoint,
                        new Initialization.Extras(
                                shard, databases, feed, debezium == null ? null : debezium.settings()))
                .forEach(warning -> Terminal.progress("warning: " + warning));
        boolean several = Project.open(root).settings().sources().size() > 1;
        Terminal.result("The source " + source + " is " + endpoint + ", and is ready for capture.");
        Terminal.progress("Next: " + (feed == null ? "" : "create the changefeed as `accrete changefeed` says. Then: ")
                + "accrete onboard '" + (several ? source + ":" : "")
                + (endpoint.dialect().has(Trait.URL_NAMES_DATABASE)
                        ? endpoint.dialect().profile().defaultNamespace()
                        : "database")
                + ".*'");
    }
}
