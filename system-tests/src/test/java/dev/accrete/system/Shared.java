package dev.accrete.system;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.accrete.core.text.Json;
import dev.accrete.source.mysql.ScratchMySql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The MySQL server, and the project with `accrete run` up, that most tests share. Each has a database of its own. */
final class Shared {
    static final ScratchMySql MYSQL = mysql("--default-time-zone=+05:30", "--max-connections=500");

    /** MySQL's options for GTIDs. */
    static final String[] GTIDS = {"--gtid-mode=ON", "--enforce-gtid-consistency=ON"};

    /** What the project's webhook was told. */
    static final List<JsonNode> ALERTS = new CopyOnWriteArrayList<>();

    private Shared() {}

    private static String webhook() {
        try {
            HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
            server.createContext("/", exchange -> {
                ALERTS.add(Json.MAPPER.readTree(exchange.getRequestBody()));
                exchange.sendResponseHeaders(204, -1);
                exchange.close();
            });
            server.start();
            return "http://127.0.0.1:" + server.getAddress().getPort() + "/alerts";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static final class Running {
        static final Accrete PROJECT = start();

        private static Accrete start() {
            Accrete accrete = Accrete.on(MYSQL, """
                    mask-key: ${MASK_KEY}
                    sensitive: {names: ['*_ssn'], comment-marker: '@private'}
                    topics: {partitions: 2}
                    monitoring: {webhook: '${WEBHOOK}', convergence-deadline: 10s}
                    """);
            accrete.rewrite(".env", text -> text + "MASK_KEY=a key for the tests alone\nWEBHOOK=" + webhook() + "\n");
            accrete.onboardResident(MYSQL.endpoint(), "main");
            accrete.run();
            return accrete;
        }
    }

    static Source source() {
        return new Source(MYSQL, Running.PROJECT);
    }

    static ScratchMySql mariaDb(String... options) {
        try {
            return Cleanup.later(ScratchMySql.startMariaDb(Accrete.folder("mariadb"), options));
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static ScratchMySql mysql(String... options) {
        try {
            return Cleanup.later(ScratchMySql.start(Accrete.folder("mysql"), System.err::println, options));
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
