package dev.accrete.source.mysql;

import dev.accrete.core.schema.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** One real MySQL for this module's tests. It ends with their JVM. */
public final class TestServer {
    private static final AtomicInteger DATABASES = new AtomicInteger();
    private static final ScratchMySql SERVER = start();

    private TestServer() {}

    private static ScratchMySql start() {
        try {
            return ScratchMySql.start(Files.createTempDirectory(Path.of("target"), "mysql"), System.err::println);
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** In a new database of its own. */
    public static MySqlConnection connect() {
        MySqlConnection connection = new MySqlConnection(SERVER.endpoint());
        String database = "d" + DATABASES.incrementAndGet();
        connection.execute("CREATE DATABASE " + database);
        connection.execute("USE " + database);
        return connection;
    }

    public static TableName table(MySqlConnection connection, String name) {
        return new TableName(connection.string("SELECT DATABASE()"), name);
    }
}
