package dev.accrete.source.mysql;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.ScratchServer;
import dev.accrete.source.SourceConnector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** One real MySQL and one real MariaDB for this module's tests, each started when it is first wanted. They end with the JVM. */
public final class TestServer {
    private static final AtomicInteger DATABASES = new AtomicInteger();
    private static final Map<Dialect, ScratchServer> SERVERS = new ConcurrentHashMap<>();

    private TestServer() {}

    private static ScratchServer start(Dialect kind) {
        try {
            return SourceConnector.of(kind)
                    .startScratchServer(Files.createTempDirectory(Path.of("target"), "mysql"), System.err::println);
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** In a new database of its own. */
    public static MySqlConnection connect() {
        return connect(Dialect.MYSQL);
    }

    public static MySqlConnection connect(Dialect kind) {
        MySqlConnection connection = new MySqlConnection(
                SERVERS.computeIfAbsent(kind, TestServer::start).endpoint());
        String database = "d" + DATABASES.incrementAndGet();
        connection.execute("CREATE DATABASE " + database);
        connection.execute("USE " + database);
        return connection;
    }

    public static TableName table(MySqlConnection connection, String name) {
        return new TableName(connection.string("SELECT DATABASE()"), name);
    }
}
