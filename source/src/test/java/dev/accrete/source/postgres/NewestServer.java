package dev.accrete.source.postgres;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The server that comes from Maven, which is a newer one than most machines have. */
final class NewestServer {
    private NewestServer() {}

    static ScratchPostgres start(String... settings) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("accrete-postgres-");
        return ScratchPostgres.start(folder, PostgresInstallation.unpack(folder.resolve("programs")), settings);
    }

    /** Takes all that the connection's slot has. */
    static List<LogMessage> readLog(PostgresConnection server) {
        String slot = server.endpoint().slot();
        return server
                .query(
                        "SELECT data FROM pg_logical_slot_get_binary_changes(?, NULL, NULL, 'proto_version', '1', 'publication_names', ?, 'messages', 'true')",
                        row -> LogMessage.read(ByteBuffer.wrap(row.getBytes(1))),
                        slot,
                        slot)
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }
}
