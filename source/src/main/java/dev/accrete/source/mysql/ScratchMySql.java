package dev.accrete.source.mysql;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A real MySQL server on loopback, in a folder of its own. It ends with this process, even if that is killed. */
public final class ScratchMySql implements AutoCloseable {
    /** The shell stops the server when its input closes, and ends when the server does. */
    private static final String GUARD = """
            exec 3<&0
            "$@" &
            server=$!
            (read -r line <&3; kill "$server") &
            wait "$server"
            """;

    private final Process process;
    private final Endpoint endpoint;

    private ScratchMySql(Process process, Endpoint endpoint) {
        this.process = process;
        this.endpoint = endpoint;
    }

    public static ScratchMySql start(Path folder, Consumer<String> progress, String... options)
            throws IOException, InterruptedException {
        Files.createDirectories(folder);
        Path log = folder.resolve("mysqld.log");
        List<String> server = new ArrayList<>(List.of(
                MySqlInstallation.server(progress).toString(),
                "--no-defaults",
                "--datadir=" + folder.resolve("data").toAbsolutePath(),
                "--user=" + System.getProperty("user.name"),
                "--innodb-redo-log-capacity=32M",
                "--innodb-flush-log-at-trx-commit=2"));
        Process initialize = start(server, log, List.of("--initialize-insecure"));
        int exitCode = initialize.waitFor();
        initialize.getOutputStream().close();
        if (exitCode != 0) {
            throw failed(log);
        }
        int port = Loopback.freePort();
        server.addAll(List.of(
                "--port=" + port,
                "--bind-address=" + Loopback.HOST,
                "--socket=mysql.sock",
                "--mysqlx=OFF",
                "--sync-binlog=0",
                "--performance-schema=OFF",
                "--secure-file-priv=NULL",
                "--character-set-server=utf8mb4"));
        Endpoint open = new Endpoint(Dialect.MYSQL, Loopback.HOST, port, "root", "");
        ScratchMySql started = new ScratchMySql(
                start(server, log, List.of(options)),
                open.withPassword(UUID.randomUUID().toString().replace("-", "")));
        try (MySqlConnection connection = started.awaitConnection(open, log)) {
            connection.execute("ALTER USER root@localhost IDENTIFIED BY '" + started.endpoint.password() + "'");
        }
        return started;
    }

    private static Process start(List<String> server, Path log, List<String> more) throws IOException {
        return new ProcessBuilder(Stream.of(List.of("sh", "-c", GUARD, "mysqld"), server, more)
                        .flatMap(List::stream)
                        .toList())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
    }

    private MySqlConnection awaitConnection(Endpoint open, Path log) throws InterruptedException {
        Instant deadline = Instant.now().plusSeconds(120);
        while (true) {
            try {
                return new MySqlConnection(open);
            } catch (AccreteException notYet) {
                if (process.waitFor(100, TimeUnit.MILLISECONDS) || Instant.now().isAfter(deadline)) {
                    close();
                    throw failed(log);
                }
            }
        }
    }

    private static AccreteException failed(Path log) {
        try (Stream<String> lines = Files.lines(log)) {
            String said =
                    lines.filter(line -> line.contains("ERROR")).findFirst().orElse("it gave no reason");
            return AccreteException.broken(
                    "MySQL did not start: " + said,
                    "check that mysqld runs on this machine, and that the disk has room");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** With the root account. */
    public Endpoint endpoint() {
        return endpoint;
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
