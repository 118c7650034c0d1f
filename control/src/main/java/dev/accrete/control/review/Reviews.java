package dev.accrete.control.review;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.accrete.control.project.Edit;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.Repository;
import dev.accrete.control.project.TextFiles;
import dev.accrete.control.project.Workspace;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** With {@code rollout: review}: proposes each table's change on a branch, and takes in what is merged upstream. */
public final class Reviews {
    private static final Duration LONGEST_COMMAND = Duration.ofMinutes(2);

    private Reviews() {}

    public static String branch(TableId table) {
        return "accrete/" + table.folder();
    }

    /** Merges the remote's copy of the current branch into the working tree. */
    public static void pull(Project project) {
        String remote = project.settings().review().remote();
        run(project, List.of("git", "fetch", "--quiet", "--prune", "--", remote));
        Workspace.locked(project.root(), workspace -> {
            try (Repository repository = Repository.open(project.root())) {
                String upstream = "refs/remotes/" + remote + "/" + repository.branch();
                if (repository.has(upstream)) {
                    merge(project, upstream);
                }
                return upstream;
            }
        });
    }

    private static void merge(Project project, String upstream) {
        try {
            run(
                    project,
                    List.of(
                            "git",
                            "-c",
                            "user.name=Accrete",
                            "-c",
                            "user.email=accrete@localhost",
                            "merge",
                            "--quiet",
                            "--no-edit",
                            upstream));
        } catch (AccreteException conflict) {
            try (Repository repository = Repository.open(project.root())) {
                if (repository.has("MERGE_HEAD")) {
                    run(project, List.of("git", "merge", "--abort"));
                }
            }
            throw conflict;
        }
    }

    /** Pushes the table's new files, unless its branch has them, and opens a pull request, unless one is open. */
    public static synchronized void propose(Project project, ProjectTable table, String title, String description) {
        Settings.Review review = project.settings().review();
        String branch = branch(table.id());
        String pushed = "refs/remotes/" + review.remote() + "/" + branch;
        String opened = "refs/accrete/opened/" + table.id().folder();
        String contract = Project.tableFile(table.id(), Project.CONTRACT);
        try (Repository repository = Repository.open(project.root())) {
            // A branch whose contract the project has is merged, even if it was squashed.
            boolean open = repository.has(pushed)
                    && !repository.read(pushed, contract).equals(repository.read("HEAD", contract));
            if (!open && repository.has(opened)) {
                run(project, List.of("git", "update-ref", "-d", opened));
            }
            Map<String, @Nullable String> files = Edit.filesOf(project, table);
            // Reviewers may have added a sink.yaml and generated again, which must not be undone.
            if (!open || !repository.read(pushed, contract).equals(Optional.ofNullable(files.get(contract)))) {
                repository
                        .draft(open ? pushed : "HEAD", files, title + "\n\n" + description)
                        .ifPresent(commit -> run(
                                project,
                                List.of(
                                        "git",
                                        "push",
                                        "--quiet",
                                        "--force-with-lease",
                                        "--",
                                        review.remote(),
                                        commit + ":refs/heads/" + branch)));
            }
            if (!repository.has(opened)) {
                Path body = project.state().resolve("review.md");
                TextFiles.write(body, description, false);
                open(
                        project,
                        Map.of(
                                "branch",
                                branch,
                                "base",
                                repository.branch(),
                                "title",
                                title,
                                "body-file",
                                body.toString()));
                run(project, List.of("git", "update-ref", opened, "HEAD"));
            }
        }
    }

    private static void open(Project project, Map<String, String> values) {
        Pattern placeholder = Pattern.compile("\\{(" + String.join("|", values.keySet()) + ")}");
        try {
            run(
                    project,
                    project.settings().review().command().stream()
                            .map(word -> placeholder
                                    .matcher(word)
                                    .replaceAll(found ->
                                            Matcher.quoteReplacement(requireNonNull(values.get(found.group(1))))))
                            .toList());
        } catch (AccreteException e) {
            // Another controller, or this one before it was killed, got there first.
            if (!e.getMessage().contains("already exists")) {
                throw e;
            }
        }
    }

    /** The git program, not JGit, talks to the remote, so that the user's keys and credential helpers work. */
    private static void run(Project project, List<String> command) {
        String help = "run it in the project's folder to see why, or change `review` in accrete.yaml";
        String name = "`" + String.join(" ", command.subList(0, Math.min(3, command.size()))) + "`";
        try {
            Path output = Files.createTempFile(project.state(), "command", ".log");
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(project.root().toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile());
            builder.environment().put("GIT_TERMINAL_PROMPT", "0");
            try {
                Process process = builder.start();
                process.getOutputStream().close();
                if (!process.waitFor(LONGEST_COMMAND.toSeconds(), TimeUnit.SECONDS) || process.exitValue() != 0) {
                    process.destroyForcibly();
                    String said = new String(Files.readAllBytes(output), UTF_8)
                            .strip()
                            .replaceAll("://[^/@\\s]*@", "://");
                    throw AccreteException.broken(name + " failed: " + said, help);
                }
            } finally {
                Files.delete(output);
            }
        } catch (IOException | InterruptedException e) {
            throw AccreteException.broken(name + " could not be run: " + e.getMessage(), help);
        }
    }
}
