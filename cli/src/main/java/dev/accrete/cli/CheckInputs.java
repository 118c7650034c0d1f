package dev.accrete.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.control.project.BaseCheckout;
import dev.accrete.control.project.Repository;
import dev.accrete.control.project.TextFiles;
import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Names;
import dev.accrete.core.text.Span;
import dev.accrete.gate.ChangedFile;
import dev.accrete.gate.CheckResult;
import dev.accrete.gate.MigrationCommand;
import dev.accrete.gate.Migrations;
import dev.accrete.gate.Placeholders;
import dev.accrete.gate.Replay;
import dev.accrete.gate.SchemaComparison;
import dev.accrete.gate.Scope;
import dev.accrete.gate.Scratch;
import dev.accrete.gate.SqlFile;
import dev.accrete.gate.ToolRun;
import dev.accrete.gate.UnreadFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of `check` that say what to check, and the reading of those files. */
final class CheckInputs {
    private static final long LARGEST_SQL = 256 << 20;

    @Option(names = "--base", paramLabel = "REF", description = "The git commit that the change starts from.")
    @Nullable
    String base;

    @Option(
            names = "--migrations",
            paramLabel = "DIR",
            description =
                    "Flyway, golang-migrate, Diesel or numbered files. Those that --base lacks are the change. For other kinds, see --run.")
    @Nullable
    Path migrations;

    @Option(
            names = "--run",
            paramLabel = "COMMAND",
            description =
                    "A shell command by which any tool migrates the database in DATABASE_URL or JDBC_URL. It runs in a checkout of --base, and then here.")
    @Nullable
    String run;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "For each of the two runs of --run. The default is 10m.")
    @Nullable
    String timeout;

    @Option(
            names = "--declared",
            paramLabel = "DIR",
            description = "CREATE TABLE files, compared with those at --base.")
    @Nullable
    Path declared;

    @Option(
            names = "--schema",
            paramLabel = "FILE",
            arity = "1..*",
            description = "The starting point, such as a mysqldump.")
    List<String> schema = new ArrayList<>();

    @Option(
            names = "--change",
            paramLabel = "FILE",
            arity = "1..*",
            description = "Each is judged on top of those before it.")
    List<String> change = new ArrayList<>();

    @Option(
            names = "--database",
            paramLabel = "URL",
            description = "A database that is migrated already, compared with the project's contracts.")
    @Nullable
    String database;

    @Option(
            names = "--ignore",
            paramLabel = "PATTERN",
            description =
                    "Files in the folder that change no table, by their path in it or their name. A * stands for any text.")
    List<String> ignored = new ArrayList<>();

    @Option(
            names = "--placeholder",
            paramLabel = "NAME=VALUE",
            description = "The value of one of Flyway's placeholders.")
    Map<String, String> placeholders = new LinkedHashMap<>();

    interface Check extends AutoCloseable {
        CheckResult on(Scratch server) throws IOException, InterruptedException;

        @Override
        default void close() {}
    }

    boolean hasSql() {
        return migrations != null || declared != null || run != null || !change.isEmpty();
    }

    void validate() {
        String help = "see `accrete check --help`";
        if (Stream.of(migrations, run, declared, database, change.isEmpty() ? null : change)
                        .filter(Objects::nonNull)
                        .count()
                > 1) {
            throw AccreteException.usage(
                    "give only one of --migrations, --run, --declared, --change and --database", help);
        }
        if (!schema.isEmpty() && change.isEmpty()) {
            throw AccreteException.usage("--schema needs --change", help);
        }
        if (run == null ? timeout != null : run.isBlank() || !placeholders.isEmpty()) {
            throw AccreteException.usage(
                    run == null ? "--timeout needs --run" : "--run needs a command, and takes no --placeholder", help);
        }
        if (base == null
                ? migrations != null || run != null || declared != null
                : database != null || !change.isEmpty()) {
            throw AccreteException.usage(
                    base == null
                            ? "--migrations, --run and --declared need --base"
                            : "--base does not go with --change or --database",
                    help);
        }
    }

    /** Reads every file before a server is started for them. */
    Check read(String defaultDatabase, Scope scope) {
        if (run != null) {
            return running(
                    new MigrationCommand(run, Span.parse(requireNonNullElse(timeout, "10m"))), defaultDatabase, scope);
        }
        Placeholders values = new Placeholders(placeholders, defaultDatabase);
        UnaryOperator<List<SqlFile>> filled =
                files -> files.stream().map(values::fill).toList();
        if (!change.isEmpty()) {
            List<SqlFile> start =
                    filled.apply(schema.stream().map(CheckInputs::file).toList());
            List<SqlFile> changes =
                    filled.apply(change.stream().map(CheckInputs::file).toList());
            return server -> Replay.of(server, defaultDatabase, start, changes, true, scope);
        }
        Path folder = requireNonNull(migrations != null ? migrations : declared);
        String prefix = folder.normalize().toString().isEmpty() ? "" : folder.normalize() + "/";
        Map<String, String> now = new TreeMap<>();
        TextFiles.list(Main.folder().resolve(folder), "").stream()
                .filter(this::counts)
                .forEach(name -> now.put(
                        name,
                        UnreadFiles.isSql(name)
                                ? file(prefix + name).text()
                                : TextFiles.asCommitted(Main.folder().resolve(prefix + name))));
        if (now.keySet().stream().noneMatch(UnreadFiles::isSql)) {
            throw AccreteException.usage(
                    folder + " has no .sql files",
                    "name the folder that has them, or let your tool run its migrations with --run");
        }
        Map<String, String> before;
        try (Repository repository = Repository.existing(Main.folder().resolve(folder))) {
            before = repository.texts(requireNonNull(base), "", this::counts);
        }
        if (migrations == null) {
            return server -> SchemaComparison.declared(
                    server,
                    defaultDatabase,
                    filled.apply(files(prefix, before)),
                    filled.apply(files(prefix, now)),
                    scope);
        }
        Migrations found = Migrations.of(prefix, before, now);
        return server -> {
            CheckResult outcome = Replay.of(
                    server, defaultDatabase, filled.apply(found.history()), filled.apply(found.change()), false, scope);
            return new CheckResult(
                    Stream.concat(found.findings().stream(), outcome.findings().stream())
                            .toList(),
                    outcome.shapes());
        };
    }

    private Check running(MigrationCommand command, String defaultDatabase, Scope scope) {
        BaseCheckout checkout = BaseCheckout.of(Main.folder(), requireNonNull(base));
        List<ChangedFile> changed = checkout.differences().stream()
                .filter(file -> !isIgnored(file.name()))
                .map(file -> ChangedFile.of(file.name(), file.before(), file.now()))
                .toList();
        return new Check() {
            @Override
            public CheckResult on(Scratch server) throws IOException, InterruptedException {
                return new ToolRun(command, checkout.folder(), Main.folder(), changed)
                        .on(server, defaultDatabase, scope);
            }

            @Override
            public void close() {
                checkout.close();
            }
        };
    }

    private boolean counts(String file) {
        return (migrations != null ? UnreadFiles.mayBeMigration(file) : UnreadFiles.isSql(file))
                // A hidden folder, such as .git, has files of every kind.
                && (UnreadFiles.isSql(file) || !("/" + file).contains("/."))
                && !isIgnored(file);
    }

    private boolean isIgnored(String file) {
        return ignored.stream()
                .map(pattern -> Names.glob(pattern, 0))
                .anyMatch(pattern -> pattern.matcher(file).matches()
                        || pattern.matcher(file.substring(file.lastIndexOf('/') + 1))
                                .matches());
    }

    private static SqlFile file(String name) {
        return new SqlFile(
                name,
                TextFiles.read(Main.folder(), name, LARGEST_SQL)
                        .orElseThrow(() -> AccreteException.usage("there is no file " + name, "check its path")));
    }

    private static List<SqlFile> files(String prefix, Map<String, String> texts) {
        return texts.entrySet().stream()
                .map(file -> new SqlFile(prefix + file.getKey(), file.getValue()))
                .toList();
    }
}
