package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** An earlier release of Accrete, which is built once from this repository's history and kept in ~/.cache/accrete. */
record Release(Path command) {
    /** Skips the test in a copy of the source that lacks the commit, such as a shallow clone. */
    static Release of(String commit) throws IOException {
        Path checkout = Accrete.COMMAND.getParent();
        Path folder = Path.of(System.getProperty("user.home"), ".cache", "accrete", "release-" + commit);
        Path unpacked = folder.resolve("unpacked");
        if (!Files.exists(unpacked)) {
            assumeTrue(
                    Accrete.execute(checkout, List.of("git", "cat-file", "-e", commit))
                                    .exitCode()
                            == 0,
                    "git's history does not reach " + commit + "; run `git fetch --unshallow`");
            Path archive = Files.createDirectories(folder).resolve("source.tar");
            Accrete.git(checkout, "archive", "--output", archive.toString(), commit);
            assertThat(Accrete.execute(folder, List.of("tar", "-xf", archive.toString()))
                            .exitCode())
                    .isZero();
            Files.delete(archive);
            Files.createFile(unpacked);
        }
        // The release's launcher builds it on first use.
        Release release = new Release(folder.resolve("accrete"));
        release.expect(0, folder, "--version");
        return release;
    }

    /** Runs a command in a folder, checks its exit code and returns its output. */
    String expect(int exitCode, Path folder, String... arguments) {
        Accrete.Result result = Accrete.execute(
                folder,
                Stream.concat(Stream.of(command.toString()), Stream.of(arguments))
                        .toList());
        assertThat(result.exitCode()).as(result.toString()).isEqualTo(exitCode);
        return result.out();
    }

    /** Starts this release's `accrete run` as the project's controller. */
    void run(Accrete project) throws IOException {
        project.running = new ProcessBuilder(command.toString(), "run")
                .directory(project.root.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(project.log.toFile()))
                .start();
        Cleanup.later(project);
        await().atMost(Accrete.PATIENCE)
                .until(() -> !project.running.isAlive()
                        || !project.read(".accrete/controller.json").isEmpty());
        assertThat(project.running.isAlive())
                .as(() -> project.read(project.log.toString()))
                .isTrue();
    }
}
