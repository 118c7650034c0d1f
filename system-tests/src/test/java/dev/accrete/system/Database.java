package dev.accrete.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.ScratchServer;
import dev.accrete.source.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** A source's server, which Accrete reaches through a cable, and what can go wrong with it. */
record Database(String name, Endpoint endpoint, Cable cable) {
    Database(String name, ScratchServer server) {
        this(name, server.endpoint(), new Cable(server.endpoint().port()));
    }

    boolean isPostgres() {
        return endpoint.dialect() == Dialect.POSTGRES;
    }

    String url() {
        return Accrete.url(endpoint).replace("1:" + endpoint.port(), "1:" + cable.port());
    }

    Endpoint overCable() {
        return Endpoint.parse(url());
    }

    /** The shell that the server runs under. */
    private ProcessHandle guard() {
        return ProcessHandle.current()
                .children()
                .filter(child -> Stream.of("--port=" + endpoint.port(), String.valueOf(endpoint.port()))
                        .anyMatch(arguments(child)::contains))
                .findFirst()
                .orElseThrow();
    }

    List<ProcessHandle> processes() {
        return guard().descendants().toList();
    }

    /** Kills every process of the server, and starts it again on the files that they left. */
    void crash() {
        ProcessHandle guard = guard();
        try {
            List<String> arguments = arguments(guard);
            Path log = Path.of("/proc/" + guard.pid() + "/cwd").toRealPath().resolve("restarted.log");
            List<ProcessHandle> processes = guard.descendants().toList();
            assertThat(processes).isNotEmpty().allSatisfy(ProcessHandle::destroyForcibly);
            Accrete.awaitEnd(processes);
            // The server's own come after the four of the shell that guards it.
            Cleanup.later(new ServerProcess(endpoint.dialect(), log, arguments.subList(4, arguments.size() - 1)))
                    .awaitConnection(endpoint)
                    .close();
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The JDK's own list ends at an empty argument. */
    private static List<String> arguments(ProcessHandle process) {
        try {
            return List.of(new String(Files.readAllBytes(Path.of("/proc/" + process.pid() + "/cmdline")), UTF_8)
                    .split("\0", -1));
        } catch (IOException ended) {
            return List.of();
        }
    }

    /** Takes away the log of this statement before Accrete can read it. */
    void loseLog(Source source, String statement) {
        assertThat(cable.cut()).isPositive();
        source.sql(statement);
        if (isPostgres()) {
            await().atMost(Accrete.PATIENCE)
                    .until(() -> source.server
                            .strings("SELECT 1 FROM pg_replication_slots WHERE active")
                            .isEmpty());
            assertThat(source.server.strings("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots"))
                    .isNotEmpty();
        } else {
            List<String> written = source.server.strings("SHOW BINARY LOGS");
            // A file stays while the server still thinks that it is being read.
            await().atMost(Accrete.PATIENCE).until(() -> {
                List<String> files = source.sql("FLUSH BINARY LOGS").server.strings("SHOW BINARY LOGS");
                source.sql("PURGE BINARY LOGS TO '" + files.get(files.size() - 1) + "'");
                return Collections.disjoint(written, source.server.strings("SHOW BINARY LOGS"));
            });
        }
        cable.mend();
    }
}
