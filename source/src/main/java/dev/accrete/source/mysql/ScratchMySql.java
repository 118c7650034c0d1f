package dev.accrete.source.mysql;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.text.Names;
import dev.accrete.source.Loopback;
import dev.accrete.source.ScratchServer;
import dev.accrete.source.ServerProcess;
import dev.accrete.source.SqlConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A MySQL or MariaDB server in a folder of its own. */
public final class ScratchMySql implements ScratchServer {
    private final ServerProcess process;
    private final Endpoint endpoint;

    private ScratchMySql(ServerProcess process, Endpoint endpoint) {
        this.process = process;
        this.endpoint = endpoint;
    }

    public static ScratchMySql start(Path folder, Consumer<String> progress, String... options)
            throws IOException, InterruptedException {
        String program = MySqlInstallation.server(progress).toString();
        String redoLog = "--innodb-redo-log-capacity=32M";
        run(Dialect.MYSQL, folder, program, Stream.of(redoLog, "--initialize-insecure"))
                .awaitSuccess();
        return serve(
                Dialect.MYSQL,
                folder,
                program,
                Stream.concat(Stream.of(redoLog, "--mysqlx=OFF", "--secure-file-priv=NULL"), Stream.of(options)));
    }

    /** With the binary log that capture needs, which MariaDB does not have by default. */
    public static ScratchMySql startMariaDb(Path folder, String... options) throws IOException, InterruptedException {
        // A server that starts deletes the temporary tables' files of any other in the same folder.
        String temporary = "--tmpdir=" + folder.toAbsolutePath();
        String redoLog = "--innodb-log-file-size=32M";
        run(
                        Dialect.MARIADB,
                        folder,
                        MariaDbInstallation.program("mariadb-install-db").toString(),
                        Stream.of(
                                temporary,
                                redoLog,
                                "--auth-root-authentication-method=normal",
                                "--skip-test-db",
                                "--skip-name-resolve"))
                .awaitSuccess();
        return serve(
                Dialect.MARIADB,
                folder,
                MariaDbInstallation.program("mariadbd").toString(),
                Stream.concat(
                        Stream.of(
                                temporary,
                                redoLog,
                                "--secure-file-priv="
                                        + Files.createDirectories(folder.resolve("files"))
                                                .toAbsolutePath(),
                                "--log-bin=binlog",
                                "--log-slave-updates",
                                "--server-id=1",
                                "--binlog-format=ROW",
                                "--binlog-row-metadata=FULL"),
                        Stream.of(options)));
    }

    private static ScratchMySql serve(Dialect kind, Path folder, String program, Stream<String> options)
            throws IOException, InterruptedException {
        int port = Loopback.freePort();
        Stream<String> usual = Stream.of(
                "--port=" + port,
                "--bind-address=" + Loopback.HOST,
                "--socket=mysql.sock",
                "--sync-binlog=0",
                "--performance-schema=OFF",
                "--character-set-server=utf8mb4");
        Endpoint open = new Endpoint(kind, Loopback.HOST, port, "root", "");
        ScratchMySql started = new ScratchMySql(
                run(kind, folder, program, Stream.concat(usual, options)),
                open.withPassword(UUID.randomUUID().toString().replace("-", "")));
        try (SqlConnection connection = started.process.awaitConnection(open)) {
            for (String host : connection.strings("SELECT host FROM mysql.user WHERE user = 'root'")) {
                connection.execute("ALTER USER root@" + Names.backticks(host) + " IDENTIFIED BY '"
                        + started.endpoint.password() + "'");
            }
        }
        return started;
    }

    private static ServerProcess run(Dialect kind, Path folder, String program, Stream<String> options)
            throws IOException {
        Stream<String> usual = Stream.of(
                program,
                "--no-defaults",
                "--datadir=" + folder.resolve("data").toAbsolutePath(),
                "--user=" + System.getProperty("user.name"),
                "--innodb-flush-log-at-trx-commit=2");
        return new ServerProcess(
                kind,
                Files.createDirectories(folder).resolve("mysqld.log"),
                Stream.concat(usual, options).toList());
    }

    public static boolean isMariaDbAvailable() {
        return MariaDbInstallation.isAvailable();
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
