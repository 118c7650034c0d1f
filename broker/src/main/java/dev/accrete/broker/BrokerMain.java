package dev.accrete.broker;

import dev.accrete.engine.BrokerRequests;
import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.threads.Threads;
import java.io.IOException;
import java.io.StringReader;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;
import org.apache.kafka.server.metrics.KafkaYammerMetrics;

/** A Kafka broker that is its own controller, on loopback. */
public final class BrokerMain {
    private static final String CLUSTER_ID = new Uuid(0x6163637265746521L, 1).toString();

    private BrokerMain() {}

    public static void main(String[] arguments) throws IOException {
        EngineProcess.serve(server -> server.onCommand(BrokerRequests.Start.class, BrokerMain::start));
    }

    private static void start(BrokerRequests.Start request) throws Exception {
        String data = EngineProcess.folder().resolve("data").toString();
        new Formatter()
                .setPrintStream(System.err)
                .setNodeId(1)
                .setClusterId(CLUSTER_ID)
                .setDirectories(List.of(data))
                .setMetadataLogDirectory(data)
                .setControllerListenerName("CONTROLLER")
                .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                .setIgnoreFormatted(true)
                .run();
        // The formatter does not flush this file, and no broker starts on an empty one.
        try (FileChannel formatted = FileChannel.open(Path.of(data, "bootstrap.checkpoint"))) {
            formatted.force(true);
        }
        String controller = request.host() + ":" + request.controllerPort();
        Properties settings = new Properties();
        settings.load(new StringReader("""
                node.id=1
                process.roles=broker,controller
                controller.listener.names=CONTROLLER
                auto.create.topics.enable=false
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=1
                log.retention.check.interval.ms=10000
                # There is no replica, so only the disk can keep what the source has been told that it may forget.
                log.flush.interval.messages=1
                num.network.threads=1
                metadata.max.idle.interval.ms=0
                num.io.threads=2
                group.coordinator.threads=1
                log.cleaner.dedupe.buffer.size=16777216
                # A restart waits this long for the session of the broker that was killed.
                broker.session.timeout.ms=3000
                broker.heartbeat.interval.ms=1000
                """));
        settings.put("log.dirs", data);
        settings.put(
                "listeners", "PLAINTEXT://" + request.host() + ":" + request.port() + ",CONTROLLER://" + controller);
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.put("socket.request.max.bytes", String.valueOf(2 * BrokerRequests.LARGEST_EVENT));
        new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM).startup();
        dropRates();
    }

    /** Nobody reads this broker's metrics, and ticking the rates of each topic would be half of what it does when idle. */
    private static void dropRates() {
        if (KafkaYammerMetrics.defaultRegistry().newScheduledThreadPool(1, "meter-tick")
                instanceof ScheduledThreadPoolExecutor ticks) {
            EngineProcess.repeat("rates", () -> {
                ticks.getQueue().clear();
                Threads.pause(Duration.ofSeconds(30));
            });
        }
    }
}
