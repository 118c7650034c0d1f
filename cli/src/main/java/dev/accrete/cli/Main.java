package dev.accrete.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.accrete.control.project.Project;
import dev.accrete.control.project.TablePatterns;
import dev.accrete.control.project.Workspace;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The accrete command. */
@Command(
        name = "accrete",
        description =
                "Keeps Iceberg copies of MySQL, MariaDB, PostgreSQL and TiDB tables up to date, and right when their schemas change.",
        mixinStandardHelpOptions = true,
        version = "accrete 0.1.0",
        scope = ScopeType.INHERIT,
        usageHelpAutoWidth = true,
        footerHeading = "%nExample:%n",
        footer = {
            "  accrete demo",
            "",
            "Exit codes: 0 fine; 1 a finding; 2 bad usage or settings; 3 unreachable or broken."
        },
        subcommands = {
            DemoCommand.class,
            InitCommand.class,
            ChangefeedCommand.class,
            OnboardCommand.class,
            GenerateCommand.class,
            SyncCommand.class,
            RunCommand.class,
            StatusCommand.class,
            WaitCommand.class,
            TagCommand.class,
            CheckCommand.class,
            HistoryCommand.class,
            QueryCommand.class,
            ConnectCommand.class,
            VerifyCommand.class,
            ApproveCommand.class,
            ReonboardCommand.class,
            RestoreCommand.class,
            MaintainCommand.class,
            OffboardCommand.class,
            DoctorCommand.class,
            PluginCommand.class
        })
public final class Main {
    /** The exit code of a command that ran and found a problem, such as a held table. */
    static final int FINDING = 1;

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(run(Invocation.ofProcess(), arguments));
    }

    /** Runs one command in this JVM as if from the folder, and returns its exit code. Threads may call it at once. */
    public static int run(Path folder, OutputStream out, OutputStream error, String... arguments) {
        return run(Invocation.of(folder, out, error, () -> {}), arguments);
    }

    private static int run(Invocation invocation, String[] arguments) {
        CommandLine commandLine = new CommandLine(new Main())
                .setOut(new PrintWriter(invocation.out(), true, UTF_8))
                .setErr(new PrintWriter(invocation.error(), true, UTF_8))
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((mistake, given) -> {
                    // An argument in the wrong place may be a URL with its password.
                    String message = String.valueOf(mistake.getMessage()).replaceAll("(://[^:/@]*:).*@", "$1...@");
                    return Terminal.fail(AccreteException.usage(
                            message,
                            "see `" + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help`"));
                })
                .setExecutionExceptionHandler((failure, command, parsed) -> Terminal.fail(failure));
        return invocation.run(() -> commandLine.execute(arguments));
    }

    /** The tab-completion script for bash and zsh. */
    public static String completion() {
        return picocli.AutoComplete.bash("accrete", new CommandLine(new Main()));
    }

    /** The folder that the command was called from. */
    static Path folder() {
        return Invocation.current().folder();
    }

    static Project project() {
        return Project.open(folder());
    }

    /** The onboarded tables that the patterns match; all of them if there are none. */
    static List<ProjectTable> onboarded(List<String> patterns) {
        return withFiles(workspace -> TablePatterns.onboarded(workspace.project(), patterns));
    }

    /** Does the work while holding the lock on the project's files. */
    static <T> T withFiles(Function<Workspace, T> work) {
        return Workspace.locked(project().root(), work);
    }
}
