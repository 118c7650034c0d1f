package dev.accrete.source.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.source.Folders;
import dev.accrete.source.ServerProcess;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds a MySQL server program, or installs conda-forge's in the user's cache. */
final class MySqlInstallation {
    static final List<String> USUAL_PLACES =
            List.of("/usr/sbin", "/usr/local/mysql/bin", "/opt/homebrew/bin", "/usr/local/bin");

    private MySqlInstallation() {}

    static boolean isAvailable() {
        return installed().isPresent()
                || Files.exists(cache().resolve("mysql-8.4.ready"))
                || installer().isPresent();
    }

    /** MariaDB installs itself under the same name. */
    private static Optional<Path> installed() {
        return ServerProcess.programs("mysqld", USUAL_PLACES)
                .filter(program -> ServerProcess.output(program.toString(), "--no-defaults", "--version")
                        .matches("(?s)(?!.*MariaDB).* Ver ([89]|\\d\\d)\\..*"))
                .findFirst();
    }

    private static Optional<Path> installer() {
        return Stream.of("micromamba", "mamba", "conda")
                .flatMap(name -> ServerProcess.programs(name, List.of()))
                .findFirst();
    }

    private static Path cache() {
        return Path.of(
                requireNonNullElse(System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache"),
                "accrete");
    }

    static Path server(Consumer<String> progress) throws IOException, InterruptedException {
        Optional<Path> installed = installed();
        if (installed.isPresent()) {
            return installed.get();
        }
        Path cache = cache();
        Path prefix = cache.resolve("mysql-8.4");
        Path ready = cache.resolve("mysql-8.4.ready");
        Files.createDirectories(cache);
        try (FileChannel channel =
                FileChannel.open(cache.resolve("install.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            channel.lock();
            if (!Files.exists(ready) || !Files.exists(prefix)) {
                install(prefix, cache.resolve("install.log"), progress);
                Files.writeString(ready, "");
            }
        }
        return prefix.resolve("bin/mysqld");
    }

    private static void install(Path prefix, Path log, Consumer<String> progress)
            throws IOException, InterruptedException {
        Path installer = installer()
                .orElseThrow(
                        () -> AccreteException.broken(
                                "there is no MySQL server on this machine, and nothing to install one with",
                                "install MySQL 8.0 or later, so that mysqld is on the PATH; or install micromamba or conda, and Accrete fetches one"));
        progress.accept("Installing MySQL 8.4 from conda-forge into " + prefix + " (once)");
        Folders.delete(prefix);
        Process process = new ProcessBuilder(
                        installer.toString(),
                        "create",
                        "-y",
                        "-p",
                        prefix.toString(),
                        "--override-channels",
                        "-c",
                        "conda-forge",
                        "mysql-server=8.4")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        if (process.waitFor() != 0) {
            throw AccreteException.broken(
                    installer.getFileName() + " could not install MySQL",
                    "see " + log + ", or install MySQL 8.0 or later yourself");
        }
    }
}
