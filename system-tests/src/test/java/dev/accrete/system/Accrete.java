package dev.accrete.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.accrete.cli.Main;
import dev.accrete.control.ControlRequests;
import dev.accrete.control.ControllerClient;
import dev.accrete.control.project.Onboarding;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.TextFiles;
import dev.accrete.control.project.Workspace;
import dev.accrete.control.status.TableStatus;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.engine.threads.Threads;
import dev.accrete.source.Folders;
import dev.accrete.source.ScratchServer;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A project in a temporary folder, and the commands that a test gives it. */
final class Accrete implements AutoCloseable {
    static final Path COMMAND = Path.of(System.getProperty("checkout", ".."), "accrete")
            .toAbsolutePath()
            .normalize();
    static final Duration PATIENCE = Duration.ofMinutes(10);

    /**
     * Tests end before the optimising compiler pays off, and parallel collectors waste cores that many JVMs share. Without that compiler the code cache would be too small for Spark.
     */
    static final String QUICK_ENGINES =
            "engines: {java-options: ['-XX:TieredStopAtLevel=1', '-XX:ReservedCodeCacheSize=240m',"
                    + " '-XX:-UseParallelGC', '-XX:+UseSerialGC', '-XX:-PrintWarnings']}\n";

    private static final Set<String> LONG_RUNNING = Set.of("run", "demo");

    /** These commands start engines of their own unless a controller is running. */
    private static final Set<String> NEED_ENGINES = Set.of("sync", "query", "verify", "maintain", "offboard");

    static {
        // Awaitility would otherwise fail a waiting test for an exception on a thread of any other test.
        Awaitility.doNotCatchUncaughtExceptionsByDefault();
    }

    final Path root;
    final Path log;
    volatile Process running;

    record Result(int exitCode, String out, String error) {}

    Accrete() {
        root = folder("project with space");
        log = root.resolveSibling("run.log");
    }

    /** Outside the checkout, whose repository a project would otherwise commit to. */
    static Path folder(String name) {
        try {
            Path parent = Files.createTempDirectory("accrete-test-");
            Cleanup.later(() -> Folders.delete(parent));
            return Files.createDirectory(parent.resolve(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Accrete on(ScratchServer server, String settings) {
        Accrete accrete = new Accrete();
        accrete.succeed("init", url(server.endpoint()));
        accrete.configure(settings + (settings.contains("engines:") ? "" : QUICK_ENGINES));
        return accrete;
    }

    /** Adds to accrete.yaml, in place of what `init` wrote for the same names. */
    void configure(String settings) {
        rewrite(
                "accrete.yaml",
                text -> text.lines()
                        .filter(line -> !line.matches("[a-z-]+: .*")
                                || !("\n" + settings).contains("\n" + line.substring(0, line.indexOf(' '))))
                        .collect(joining("\n", "", "\n" + settings)));
    }

    /** Waits for a condition that is costly to check, such as one that reads the lake, and so checks it less often. */
    static ConditionFactory eventually() {
        return await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofSeconds(1));
    }

    static String url(Endpoint endpoint) {
        return endpoint.toString().replaceFirst("@", ":" + endpoint.password() + "@");
    }

    static Result execute(Path folder, List<String> command) {
        try {
            Process process =
                    new ProcessBuilder(command).directory(folder.toFile()).start();
            process.getOutputStream().close();
            CompletableFuture<String> out = drain(process.getInputStream());
            CompletableFuture<String> error = drain(process.getErrorStream());
            if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                process.toHandle().destroyForcibly();
                throw new AssertionError(command + " did not end: " + error.join());
            }
            return new Result(process.exitValue(), out.join(), error.join());
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static CompletableFuture<String> drain(InputStream stream) {
        return CompletableFuture.supplyAsync(
                () -> new BufferedReader(new InputStreamReader(stream, UTF_8))
                        .lines()
                        .map(line -> line + "\n")
                        .collect(joining()),
                task -> Threads.start("drain", task));
    }

    /** Runs a command in this JVM, unless it would start engines. */
    Result call(String... arguments) {
        String command = arguments.length == 0 ? "" : arguments[0];
        boolean startsEngines = LONG_RUNNING.contains(command) || (NEED_ENGINES.contains(command) && !isRunning());
        if (startsEngines && !List.of(arguments).contains("--help")) {
            return callInNewProcess(arguments);
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream error = new ByteArrayOutputStream();
        CompletableFuture<Integer> exitCode = CompletableFuture.supplyAsync(
                () -> Main.run(root, out, error, arguments), task -> Threads.start(command, task));
        assertThat(exitCode).as(() -> command + ": " + error.toString(UTF_8)).succeedsWithin(PATIENCE);
        return new Result(exitCode.join(), out.toString(UTF_8), error.toString(UTF_8));
    }

    private boolean isRunning() {
        return running != null && running.isAlive();
    }

    /** Runs a command through the launcher. */
    Result callInNewProcess(String... arguments) {
        return execute(
                root,
                Stream.concat(Stream.of(COMMAND.toString()), Arrays.stream(arguments))
                        .toList());
    }

    String succeed(String... arguments) {
        Result result = call(arguments);
        assertThat(result.exitCode).as(result.toString()).isZero();
        return result.out;
    }

    String git(String... arguments) {
        return git(root, arguments);
    }

    /** It takes no optional lock, because `git status` would otherwise lock the index against a commit of the controller. */
    static String git(Path folder, String... arguments) {
        Result result = execute(
                folder,
                Stream.concat(
                                Stream.of(
                                        "git",
                                        "--no-optional-locks",
                                        "-c",
                                        "user.name=Test",
                                        "-c",
                                        "user.email=test@localhost"),
                                Arrays.stream(arguments))
                        .toList());
        assertThat(result.exitCode).as(result.toString()).isZero();
        return result.out;
    }

    /** Starts `accrete run`. */
    Process run() {
        launch();
        await().atMost(PATIENCE)
                .until(() -> !running.isAlive()
                        || read(".accrete/controller.json").contains("\"process\":" + running.pid() + ","));
        assertThat(running.isAlive()).as(() -> read(log.toString())).isTrue();
        return running;
    }

    /** Starts `accrete run`, without waiting for it to take the project. */
    void launch() {
        try {
            running = new ProcessBuilder(COMMAND.toString(), "run")
                    .directory(root.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Cleanup.later(this);
    }

    /** The running controller's engine of this name. */
    ProcessHandle engine(String name) {
        return await().atMost(PATIENCE)
                .until(
                        () -> running.children()
                                .filter(child ->
                                        child.info().commandLine().orElse("").contains("/.accrete/" + name + "/"))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    /** The running controller and its engines. */
    List<ProcessHandle> processes() {
        return Stream.concat(Stream.of(running.toHandle()), running.children()).toList();
    }

    void signal(ProcessHandle process, String signal) {
        assertThat(execute(root, List.of("sh", "-c", "kill -s " + signal + " " + process.pid())).exitCode)
                .isZero();
    }

    /** Waits for the running controller to bring these tables up to date, or all tables if none is named. */
    void sync(TableId... tables) {
        sync(PATIENCE, tables);
    }

    void sync(Duration patience, TableId... tables) {
        assertThat(running.isAlive()).isTrue();
        CompletableFuture<?> done = CompletableFuture.runAsync(
                () -> {
                    try {
                        ControllerClient.ask(Project.open(root), new ControlRequests.Sync(List.of(tables)), line -> {});
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                task -> Threads.start("sync", task));
        assertThat(done).as("a sync; see " + log).succeedsWithin(patience);
    }

    /** Syncs all tables, and tries again while the engines are still recovering. */
    void settle() {
        eventually().untilAsserted(() -> sync());
    }

    /** Copies the project as another machine would have it: its repository and its secrets. */
    Accrete cloned() {
        Accrete clone = new Accrete();
        clone.git("clone", root.toString(), ".");
        clone.rewrite(".env", none -> read(".env"));
        return clone;
    }

    /** A process that has ended has no command, even before something has reaped it. */
    static void awaitEnd(List<ProcessHandle> processes) {
        await().atMost(Duration.ofSeconds(30))
                .until(() -> processes.stream()
                        .allMatch(process -> process.info().command().isEmpty()));
    }

    /** Onboards the tables, and fails if any is refused. */
    void onboard(String pattern) {
        assertThat(Workspace.locked(root, workspace -> Onboarding.onboard(workspace, List.of(pattern)))
                        .refusals())
                .isEmpty();
    }

    /** Edits one of a table's own files and generates again, as one step, since other tests share the project. */
    void edit(TableId table, String file, UnaryOperator<String> edit) {
        Workspace.locked(root, workspace -> {
            rewrite(Project.tableFile(table, file), edit);
            return Onboarding.generate(workspace, workspace.project().tables());
        });
    }

    /**
     * Onboards an empty table that stays. Without one, offboarding a test's table could be offboarding the source's
     * last, which stops its capture and drops its slot while another test begins.
     */
    TableId onboardResident(Endpoint endpoint, String source) {
        try (Source resident = new Source(endpoint, this, source, "resident_" + source)) {
            onboard(resident.sql(OnSharedProject.TABLE).name);
            return resident.id;
        }
    }

    TableStatus status(TableId table) {
        Project project = Project.open(root);
        return TableStatus.of(project, List.of(project.table(Project.tableFile(table, Project.CONTRACT))))
                .get(0);
    }

    String read(String file) {
        return TextFiles.read(root, file).orElse("");
    }

    void rewrite(String file, UnaryOperator<String> edit) {
        TextFiles.write(root.resolve(file), edit.apply(read(file)), false);
    }

    @Override
    public void close() {
        if (running != null) {
            running.destroy();
            running.onExit().join();
        }
    }
}
