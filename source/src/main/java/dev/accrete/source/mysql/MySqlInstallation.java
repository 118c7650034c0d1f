package dev.accrete.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.source.Folders;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds a MySQL server program, or installs conda-forge's in the user's cache. */
final class MySqlInstallation {
    private static final List<String> USUAL_PLACES =
            List.of("/usr/sbin", "/usr/local/mysql/bin", "/opt/homebrew/bin", "/usr/local/bin");

    private MySqlInstallation() {}

    static Path server(Consumer<String> progress) throws IOException, InterruptedException {
        for (Path candidate : programs("mysqld").toList()) {
            if (isMySql(candidate)) {
                return candidate;
            }
        }
        Path cache = Path.of(
                requireNonNullElse(System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache"),
                "accrete");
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
        Path installer = Stream.of("micromamba", "mamba", "conda")
                .flatMap(MySqlInstallation::programs)
                .findFirst()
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

    private static Stream<Path> programs(String name) {
        Stream<String> path =
                Arrays.stream(requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator, -1));
        return Stream.concat(path, name.equals("mysqld") ? USUAL_PLACES.stream() : Stream.empty())
                .filter(folder -> !folder.isEmpty())
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable);
    }

    /** MariaDB installs itself under the same name. */
    private static boolean isMySql(Path program) throws IOException {
        Process process = new ProcessBuilder(program.toString(), "--no-defaults", "--version")
                .redirectErrorStream(true)
                .start();
        String version = new String(process.getInputStream().readAllBytes(), UTF_8);
        return version.matches("(?s).* Ver ([89]|\\d\\d)\\..*") && !version.contains("MariaDB");
    }
}
