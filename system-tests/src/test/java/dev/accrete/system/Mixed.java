package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.accrete.source.postgres.PostgresConnection;
import dev.accrete.source.postgres.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One project with every other kind of source at once, and `accrete run` up. Tests add the sources that they spoil. */
final class Mixed {
    /** A certificate for 127.0.0.1 that is its own authority. */
    static final Path CERTIFICATE = certificate();

    static final ScratchPostgres POSTGRES = postgres();
    static final Accrete PROJECT = start();

    private Mixed() {}

    private static Path certificate() {
        Path folder = Accrete.folder("tls");
        Accrete.Result made = Accrete.execute(
                folder,
                List.of(
                        "openssl",
                        "req",
                        "-x509",
                        "-newkey",
                        "rsa:2048",
                        "-nodes",
                        "-subj",
                        "/CN=127.0.0.1",
                        "-addext",
                        "subjectAltName=IP:127.0.0.1",
                        "-keyout",
                        "key.pem",
                        "-out",
                        "cert.pem"));
        assertThat(made.exitCode()).as(made.toString()).isZero();
        return folder.resolve("cert.pem");
    }

    static String tls() {
        return "?sslmode=verify-full&sslrootcert=" + CERTIFICATE;
    }

    /** It takes only TLS. The server itself writes its files, since it may run as another user. */
    private static ScratchPostgres postgres() {
        try {
            ScratchPostgres server =
                    Cleanup.later(ScratchPostgres.start("timezone=Asia/Kolkata", "max_connections=200"));
            try (PostgresConnection admin = new PostgresConnection(server.endpoint())) {
                Map.of(
                                "server.crt",
                                Files.readString(CERTIFICATE),
                                "server.key",
                                Files.readString(CERTIFICATE.resolveSibling("key.pem")),
                                "pg_hba.conf",
                                "hostssl all all 127.0.0.1/32 scram-sha-256")
                        .forEach((file, text) -> admin.execute("COPY (SELECT regexp_split_to_table('" + text
                                + "', E'\\n')) TO PROGRAM 'umask 077; cat > " + file + "'"));
                admin.execute("ALTER SYSTEM SET ssl = on");
                admin.execute("SELECT pg_reload_conf()");
                await().pollInSameThread().until(() -> admin.string("SHOW ssl").equals("on"));
            }
            return server;
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Accrete start() {
        Accrete accrete = new Accrete();
        accrete.succeed("init", Accrete.url(POSTGRES.endpoint()) + tls(), "--name", "pg");
        accrete.succeed("init", Accrete.url(Shared.MYSQL.endpoint()), "--name", "my");
        accrete.rewrite("accrete.yaml", text -> text + Accrete.QUICK_ENGINES);
        accrete.onboardResident(POSTGRES.endpoint(), "pg");
        accrete.run();
        return accrete;
    }
}
