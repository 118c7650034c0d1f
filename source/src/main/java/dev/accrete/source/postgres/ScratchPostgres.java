package dev.accrete.source.postgres;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.Folders;
import dev.accrete.source.Loopback;
import dev.accrete.source.ScratchServer;
import dev.accrete.source.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A PostgreSQL server with logical decoding, in a temporary folder that goes with it. */
public final class ScratchPostgres implements ScratchServer {
    /** The server refuses to run as root. */
    private static final String UNPRIVILEGED = "nobody";

    private final Path folder;
    private final ServerProcess process;
    private final Endpoint endpoint;

    private ScratchPostgres(Path folder, ServerProcess process, Endpoint endpoint) {
        this.folder = folder;
        this.process = process;
        this.endpoint = endpoint;
    }

    /** Each setting is name=value. */
    public static ScratchPostgres start(String... settings) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("accrete-postgres-");
        return start(folder, PostgresInstallation.programs(folder.resolve("programs")), settings);
    }

    static ScratchPostgres start(Path folder, Path programs, String... settings)
            throws IOException, InterruptedException {
        Endpoint endpoint = new Endpoint(
                        Dialect.POSTGRES,
                        Loopback.HOST,
                        Loopback.freePort(),
                        "postgres",
                        UUID.randomUUID().toString())
                .withDatabase("postgres");
        Path password = Files.writeString(folder.resolve("password"), endpoint.password());
        List<String> prefix = List.of();
        if (System.getProperty("user.name").equals("root")) {
            UserPrincipal owner =
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(UNPRIVILEGED);
            Files.setOwner(folder, owner);
            Files.setOwner(password, owner);
            prefix = List.of("setpriv", "--reuid=" + UNPRIVILEGED, "--regid=65534", "--clear-groups");
        }
        Path log = folder.resolve("postgres.log");
        String data = folder.resolve("data").toString();
        List<String> initialize = new ArrayList<>(prefix);
        initialize.addAll(List.of(
                programs.resolve("initdb").toString(),
                "-D",
                data,
                "-U",
                endpoint.user(),
                "--pwfile=" + password,
                "-A",
                "scram-sha-256",
                "-E",
                "UTF8",
                "--locale=C",
                "--no-sync"));
        new ServerProcess(Dialect.POSTGRES, log, initialize).awaitSuccess();

        List<String> server = new ArrayList<>(prefix);
        server.addAll(List.of(
                programs.resolve("postgres").toString(),
                "-D",
                data,
                "-h",
                Loopback.HOST,
                "-p",
                String.valueOf(endpoint.port()),
                "-k",
                ""));
        Stream.concat(Stream.of("wal_level=logical", "fsync=off"), Arrays.stream(settings))
                .forEach(setting -> server.add("--" + setting));
        ServerProcess process = new ServerProcess(Dialect.POSTGRES, log, server);
        process.awaitConnection(endpoint).close();
        return new ScratchPostgres(folder, process, endpoint);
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
        Folders.discard(folder);
    }
}
