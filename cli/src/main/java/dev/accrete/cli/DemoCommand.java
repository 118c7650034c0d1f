package dev.accrete.cli;

import dev.accrete.control.Lease;
import dev.accrete.control.project.Project;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.Folders;
import dev.accrete.source.ScratchServer;
import dev.accrete.source.SourceConnector;
import dev.accrete.source.SqlConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        description = {
            "Tells the whole story on a sample shop, with a real database, Kafka, Flink and Spark on this machine.",
            "Exits 0 only if the lake equalled the source at every step."
        },
        footer = "  accrete demo --keep")
final class DemoCommand implements Callable<Integer> {
    @Option(names = "--keep", description = "Leave the project and its lake to explore.")
    boolean keep;

    @Option(
            names = "--database",
            paramLabel = "mysql|postgres|mariadb",
            description = "The default is MySQL if one is installed or can be, and else PostgreSQL.")
    @Nullable
    String database;

    private final Deque<AutoCloseable> running = new ArrayDeque<>();

    @Override
    public Integer call() throws Exception {
        Dialect dialect = database != null
                ? Dialect.parse(database).sql()
                : Dialect.withOwnSql().stream()
                        .filter(kind -> SourceConnector.of(kind).canStartScratchServer())
                        .findFirst()
                        .orElseThrow();
        Path folder = Files.createTempDirectory("accrete-demo-");
        Path root = Files.createDirectory(folder.resolve("project"));
        Path serverFolder = folder.resolve(dialect.toString());
        started(() -> Folders.delete(keep ? serverFolder : folder));
        Runtime.getRuntime().addShutdownHook(new Thread(this::cleanUp));

        Terminal.progress("Starting " + dialect.product());
        ScratchServer server = SourceConnector.of(dialect).startScratchServer(serverFolder, Terminal::progress);
        Endpoint source = started(server).endpoint();
        Demo demo = new Demo(root, started(SqlConnection.open(source)));
        demo.onboard(source);
        boolean equal =
                demo.play(started(Lease.take(Project.open(root)).orElseThrow()).start(Terminal::progress));

        cleanUp();
        Terminal.result(equal ? "\nThe lake equalled the source at every step." : "\nThe demo FAILED: see above.");
        if (keep) {
            Terminal.result("\nThe project is in " + root
                    + ". Its database is gone; there, try:\n  git log -p\n  accrete status\n"
                    + "  accrete history shop.orders\n  accrete query 'SELECT * FROM shop_cdc.orders'");
        }
        return equal ? 0 : Main.FINDING;
    }

    private synchronized <T extends AutoCloseable> T started(T thing) {
        running.push(thing);
        return thing;
    }

    private synchronized void cleanUp() {
        while (!running.isEmpty()) {
            try {
                running.pop().close();
            } catch (Exception e) {
                Terminal.progress("warning: could not clean up: " + e.getMessage());
            }
        }
    }
}
