package dev.accrete.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.accrete.control.project.NewTableForecast;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.ProjectCheck;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.source.Trait;
import dev.accrete.gate.CheckResult;
import dev.accrete.gate.Report;
import dev.accrete.gate.SchemaComparison;
import dev.accrete.gate.Scope;
import dev.accrete.gate.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "check",
        description = {
            "Tells what a change will do to the lake, before it is merged. It needs no Kafka, Flink or Spark.",
            "With no input named, it checks the project's own files. SQL is run on a scratch server. Exits 1 on an error, and 2 if the SQL or the command does not run."
        },
        footer = {
            "  accrete check --migrations db/migration --base origin/main --dialect mysql",
            "  accrete check --run 'bin/rails db:migrate' --base origin/main --dialect postgres",
            "  accrete check --base origin/main"
        })
final class CheckCommand implements Callable<Integer> {
    @Mixin
    CheckInputs inputs = new CheckInputs();

    @Option(
            names = "--project",
            paramLabel = "DIR",
            description =
                    "Count only this project's tables, and honour their approvals. The default is the project that the current folder is in, if any.")
    @Nullable
    Path projectFolder;

    @Option(
            names = "--source",
            paramLabel = "NAME",
            description = "Which of the project's sources the SQL is for, if it has several.")
    @Nullable
    String source;

    @Option(
            names = "--dialect",
            paramLabel = "mysql|postgres|mariadb",
            description = "Needed where no project or URL says.")
    @Nullable
    String dialect;

    @Option(
            names = "--default-database",
            paramLabel = "NAME",
            description =
                    "The database or schema for SQL that names none: the project's one, or else app on MySQL and public on PostgreSQL.")
    @Nullable
    String defaultDatabase;

    @Option(
            names = "--scratch",
            paramLabel = "URL",
            description =
                    "An empty server to run the SQL on, in place of one that is started here. A password can be in ACCRETE_CHECK_PASSWORD.")
    @Nullable
    String scratch;

    @Option(names = "--format", description = "text (the default), json, github, sarif or markdown")
    Report.Format format = Report.Format.TEXT;

    @Option(names = "--diff", description = "With a project, also show what the change does to the generated files.")
    boolean diff;

    @Override
    public Integer call() throws IOException, InterruptedException {
        inputs.validate();
        Optional.ofNullable(dialect).ifPresent(Dialect::parse);
        Optional<Project> project = projectFolder != null || !inputs.hasSql()
                ? Optional.of(Project.open(Main.folder().resolve(requireNonNullElse(projectFolder, Path.of("")))))
                : Project.find(Main.folder());
        Report report;
        if (!inputs.hasSql() && inputs.database == null) {
            report = new Report(ProjectCheck.of(project.orElseThrow(), inputs.base), "");
        } else {
            if (project.isEmpty() && (diff || (dialect == null && scratch == null))) {
                throw diff
                        ? AccreteException.usage("--diff needs a project", "add --project DIR")
                        : AccreteException.usage(
                                "nothing says what kind of SQL this is",
                                Dialect.withOwnSql().stream()
                                        .map(each -> "--dialect " + each)
                                        .collect(joining(" or ", "add ", ", or --project DIR")));
            }
            List<ProjectTable> tables = project.map(this::tablesOfSource).orElse(List.of());
            Dialect kind = dialect(tables);
            CheckResult outcome = judge(
                    kind, tables, project.map(its -> scope(its, kind, tables)).orElse(Scope.everyTable(kind)));
            report = new Report(
                    outcome.findings(),
                    !diff
                            ? ""
                            : tables.stream()
                                    .flatMap(table -> Stream.ofNullable(outcome.shapes()
                                                    .get(table.id().name()))
                                            .map(shape -> ProjectCheck.generatedDiff(table, shape)))
                                    .collect(joining()));
        }
        Terminal.data(report.as(format));
        return report.hasError() ? Main.FINDING : 0;
    }

    private Scope scope(Project project, Dialect kind, List<ProjectTable> tables) {
        String name = requireNonNullElse(
                source, project.settings().sources().keySet().iterator().next());
        return Scope.of(kind, tables.stream().map(ProjectTable::config).toList())
                .following(new NewTableForecast(project, name, kind)::of);
    }

    private Dialect dialect(List<ProjectTable> tables) {
        List<Dialect> named = Stream.of(
                        Stream.ofNullable(dialect).map(Dialect::parse),
                        tables.stream().map(table -> table.config().dialect()),
                        Stream.of(scratch, inputs.database)
                                .filter(Objects::nonNull)
                                .map(url -> endpoint(url).dialect()))
                .flatMap(dialects -> dialects)
                .map(Dialect::sql)
                .distinct()
                .toList();
        if (named.size() != 1) {
            throw AccreteException.usage(
                    named.isEmpty()
                            ? "the source has no table onboarded"
                            : "--dialect, the project and the URL name different kinds of database",
                    named.isEmpty() ? "onboard one first" : "make them agree");
        }
        return named.get(0);
    }

    private List<ProjectTable> tablesOfSource(Project project) {
        Set<String> sources = project.settings().sources().keySet();
        if (source == null ? sources.size() > 1 : !sources.contains(source)) {
            throw AccreteException.usage(
                    "it is not clear which of the project's sources the SQL is for",
                    "add --source with one of: " + String.join(", ", sources));
        }
        return project.tables().stream()
                .filter(table -> source == null || table.id().source().equals(source))
                .toList();
    }

    private CheckResult judge(Dialect kind, List<ProjectTable> tables, Scope scope)
            throws IOException, InterruptedException {
        Set<String> databases =
                tables.stream().map(table -> table.id().name().database()).collect(Collectors.toSet());
        Optional<String> database = Optional.ofNullable(defaultDatabase)
                .or(() ->
                        databases.stream().filter(only -> databases.size() == 1).findFirst());
        if (inputs.database == null) {
            try (CheckInputs.Check check =
                            inputs.read(database.orElse(kind.profile().defaultNamespace()), scope);
                    Scratch server =
                            scratch == null ? Scratch.start(kind, Terminal::progress) : Scratch.at(endpoint(scratch))) {
                return check.on(server);
            }
        }
        Endpoint migrated = endpoint(inputs.database);
        String named = migrated.database();
        boolean renamed = !kind.has(Trait.URL_NAMES_DATABASE) && !named.isEmpty();
        if (renamed && database.isEmpty() && !databases.contains(named)) {
            throw AccreteException.usage(
                    "it is not clear which of the project's databases " + named + " stands for",
                    "add --default-database");
        }
        Map<String, Contract> contracts = new TreeMap<>();
        tables.stream()
                .filter(table -> !renamed || table.id().name().database().equals(database.orElse(named)))
                .forEach(table -> contracts.put(Project.tableFile(table.id(), Project.CONTRACT), table.contract()));
        return SchemaComparison.database(migrated, renamed ? named : null, contracts, scope);
    }

    private static Endpoint endpoint(String url) {
        Endpoint endpoint = Project.located(Main.folder(), Endpoint.parseWithDatabase(url));
        return endpoint.password().isEmpty()
                ? endpoint.withPassword(requireNonNullElse(System.getenv("ACCRETE_CHECK_PASSWORD"), ""))
                : endpoint;
    }
}
