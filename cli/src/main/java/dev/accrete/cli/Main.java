package dev.accrete.cli;

import dev.accrete.control.project.Project;
import dev.accrete.control.project.TablePatterns;
import dev.accrete.control.project.Workspace;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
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
                "Keeps Iceberg copies of MySQL, PostgreSQL and TiDB tables up to date, and right when their schemas change.",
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
            CheckCommand.class,
            HistoryCommand.class,
            QueryCommand.class,
            VerifyCommand.class,
            ApproveCommand.class,
            ReonboardCommand.class,
            RestoreCommand.class,
            MaintainCommand.class,
            OffboardCommand.class
        })
public final class Main {
    static final int FINDING = 1;

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((mistake, given) -> {
                    // An argument in the wrong place may be a URL with its password.
                    String message = String.valueOf(mistake.getMessage()).replaceAll("(://[^:/@]*:).*@", "$1...@");
                    return Terminal.fail(AccreteException.usage(
                            message,
                            "see `" + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help`"));
                })
                .setExecutionExceptionHandler((failure, command, parsed) -> Terminal.fail(failure))
                .execute(arguments));
    }

    /** A script for bash and zsh. */
    public static String completion() {
        return picocli.AutoComplete.bash("accrete", new CommandLine(new Main()));
    }

    static Project project() {
        return Project.open(Path.of("").toAbsolutePath());
    }

    /** The onboarded tables that the patterns match; all of them if there are none. */
    static List<ProjectTable> onboarded(List<String> patterns) {
        return withFiles(workspace -> TablePatterns.onboarded(workspace.project(), patterns));
    }

    static <T> T withFiles(Function<Workspace, T> work) {
        return Workspace.locked(project().root(), work);
    }
}
