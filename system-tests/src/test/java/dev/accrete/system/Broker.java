package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.control.project.TextFiles;
import dev.accrete.source.Loopback;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A Kafka broker that no controller owns. Its data is in the folder, and outlasts each run of it. */
final class Broker {
    private static final String SETTINGS = """
            node.id=1
            process.roles=broker,controller
            log.dirs=kafka
            listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@%2$s
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            broker.session.timeout.ms=3000
            broker.heartbeat.interval.ms=300
            """;

    final String address = "127.0.0.1:" + Loopback.freePort();
    final Path folder;
    private final List<String> options;

    Broker(Path folder, String... options) {
        this.folder = folder;
        this.options = List.of(options);
        TextFiles.write(
                folder.resolve("kafka.properties"),
                SETTINGS.formatted(address, "127.0.0.1:" + Loopback.freePort()),
                false);
        assertThat(run(
                                "kafka.tools.StorageTool",
                                "format",
                                "--cluster-id",
                                "YWNjcmV0ZS1jbHVzdGVyMQ",
                                "--config",
                                "kafka.properties")
                        .onExit()
                        .join()
                        .exitValue())
                .isZero();
        assertThat(Accrete.execute(folder, List.of("sync", "kafka/bootstrap.checkpoint"))
                        .exitCode())
                .isZero();
    }

    Process start() {
        return run("kafka.Kafka", "kafka.properties");
    }

    /** The setting is name=value. */
    Process start(String setting) {
        return run("kafka.Kafka", "kafka.properties", "--override", setting);
    }

    private Process run(String mainClass, String... arguments) {
        return Jvm.start(folder, "broker", mainClass, Map.of(), options, arguments);
    }
}
