package dev.accrete.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A server's program, under a shell that stops it when this process ends in any way. */
public final class ServerProcess implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ServerProcess.class);
    /** The shell stops the server when its input closes, and ends when the server does. */
    private static final String GUARD = """
            exec 3<&0
            "$@" &
            server=$!
            (read -r line <&3; kill -s "$0" "$server") &
            wait "$server"
            """;

    private final Dialect dialect;
    private final Path log;
    private final List<String> command;
    private Process process;

    public ServerProcess(Dialect dialect, Path log, List<String> command) throws IOException {
        this.dialect = dialect;
        this.log = log;
        this.command = command;
        process = start();
    }

    private Process start() throws IOException {
        String signal = SourceConnector.of(dialect).stopSignal();
        return new ProcessBuilder(Stream.concat(Stream.of("sh", "-c", GUARD, signal), command.stream())
                        .toList())
                .directory(log.toAbsolutePath().toFile().getParentFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
    }

    /** Waits for a program that prepares the server's files, and fails if that does. */
    public void awaitSuccess() throws InterruptedException {
        int exitCode = process.waitFor();
        close();
        if (exitCode != 0) {
            throw failed();
        }
    }

    /** Stops the server, does something to its files, and waits until it is back. */
    public void restart(Endpoint endpoint, Runnable meanwhile) throws IOException, InterruptedException {
        close();
        meanwhile.run();
        process = start();
        awaitConnection(endpoint).close();
    }

    public SqlConnection awaitConnection(Endpoint endpoint) throws InterruptedException {
        Instant deadline = Instant.now().plusSeconds(120);
        while (true) {
            try {
                return SqlConnection.open(endpoint);
            } catch (AccreteException notYet) {
                LOG.debug("The server takes no connection yet: {}", notYet.getMessage());
                if (process.waitFor(100, TimeUnit.MILLISECONDS) || Instant.now().isAfter(deadline)) {
                    close();
                    throw failed();
                }
            }
        }
    }

    private AccreteException failed() {
        try (Stream<String> lines = Files.lines(log)) {
            String said = lines.filter(line -> line.matches("(?i).*(error|fatal|not found).*"))
                    .findFirst()
                    .orElse("it gave no reason");
            return AccreteException.broken(
                    dialect.product() + " did not start: " + said,
                    "check that it runs on this machine, and that the disk has room");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The programs of this name on the PATH, then in these folders. */
    public static Stream<Path> programs(String name, List<String> usualPlaces) {
        Stream<String> path =
                Arrays.stream(requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator, -1));
        return Stream.concat(path, usualPlaces.stream())
                .filter(folder -> !folder.isEmpty())
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable);
    }

    public static String output(String... command) {
        try {
            return new String(
                    new ProcessBuilder(command)
                            .redirectErrorStream(true)
                            .start()
                            .getInputStream()
                            .readAllBytes(),
                    UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            process.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        process.onExit().join();
    }
}
