package dev.accrete.source.mysql;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.Loopback;
import dev.accrete.source.ScratchServer;
import dev.accrete.source.ServerProcess;
import dev.accrete.source.SqlConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A MySQL server in a folder of its own. */
public final class ScratchMySql implements ScratchServer {
    private final ServerProcess process;
    private final Endpoint endpoint;

    private ScratchMySql(ServerProcess process, Endpoint endpoint) {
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
        start(server, log, List.of("--initialize-insecure")).awaitSuccess();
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
        try (SqlConnection connection = started.process.awaitConnection(open)) {
            connection.execute("ALTER USER root@localhost IDENTIFIED BY '" + started.endpoint.password() + "'");
        }
        return started;
    }

    private static ServerProcess start(List<String> server, Path log, List<String> more) throws IOException {
        return new ServerProcess(
                Dialect.MYSQL,
                log,
                Stream.concat(server.stream(), more.stream()).toList());
    }

    /** Whether a MySQL server is installed, or can be. */
    public static boolean isAvailable() {
        return MySqlInstallation.isAvailable();
    }

    @Override
    public Endpoint endpoint() {
        return endpoint;
    }

    @Override
    public void restart(Runnable meanwhile) throws IOException, InterruptedException {
        process.restart(endpoint, meanwhile);
    }

    @Override
    public void close() {
        process.close();
    }
}
