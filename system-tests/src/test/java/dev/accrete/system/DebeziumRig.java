package dev.accrete.system;

import static dev.accrete.system.KafkaConnect.BARE;

import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.postgres.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * What the tests of Debezium's topics share: for each database, a connector for JSON with schemas, one for JSON without,
 * and one for Avro, and a running project that reads them all with accounts that may only read. Each source is named as
 * its connector, and captures the databases whose names start so.
 */
final class DebeziumRig {
    static final Endpoint MYSQL = Shared.MYSQL.endpoint();
    static final Endpoint MYSQL_WITH_GTIDS = Shared.mysql(Shared.GTIDS).endpoint();
    static final Endpoint POSTGRES = postgres();
    static final KafkaConnect CONNECT = new KafkaConnect();
    static final List<String> SOURCES = List.of("myjson", "mybare", "myavro", "pgjson", "pgbare", "pgavro");
    static final Accrete PROJECT = start();

    private static final String AVRO = """
            value.converter=io.apicurio.registry.utils.converter.AvroConverter
            value.converter.apicurio.registry.url=%s/apis/registry/v2
            value.converter.apicurio.registry.auto-register=true
            value.converter.apicurio.registry.as-confluent=true
            value.converter.apicurio.registry.use-id=contentId
            value.converter.apicurio.registry.headers.enabled=false
            schema.name.adjustment.mode=avro
            """;

    private DebeziumRig() {}

    static Endpoint server(String source) {
        return source.startsWith("pg") ? POSTGRES : source.equals("mybare") ? MYSQL_WITH_GTIDS : MYSQL;
    }

    static String url(String source) {
        return KafkaConnect.readerUrl(server(source));
    }

    static Source database(String source, String name) {
        return new Source(server(source), PROJECT, source, source + "_" + name);
    }

    private static Endpoint postgres() {
        try {
            return Cleanup.later(ScratchPostgres.start("timezone=Asia/Kolkata", "max_connections=200"))
                    .endpoint();
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Accrete start() {
        String registry = CONNECT.startRegistry(Path.of(System.getenv("REGISTRY_RUNNER")));
        for (String source : SOURCES) {
            CONNECT.add(
                    source,
                    server(source),
                    source + "_.*",
                    switch (source) {
                        case "mybare" -> BARE + "decimal.handling.mode=string\nbinary.handling.mode=hex\n";
                        case "pgbare" -> BARE;
                        case "pgjson" -> "decimal.handling.mode=string\n";
                        case "myavro", "pgavro" -> AVRO.formatted(registry);
                        default -> "";
                    });
        }
        CONNECT.start();
        Accrete accrete = new Accrete();
        for (String source : SOURCES) {
            String[] more = source.endsWith("avro")
                    ? new String[] {"--registry", registry + "/apis/ccompat/v6"}
                    : new String[0];
            CONNECT.init(accrete, source, server(source), more);
        }
        accrete.configure(Accrete.QUICK_ENGINES);
        accrete.run();
        return accrete;
    }
}
