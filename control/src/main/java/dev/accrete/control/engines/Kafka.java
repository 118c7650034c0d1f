package dev.accrete.control.engines;

import static java.util.Objects.requireNonNull;

import dev.accrete.control.project.Project;
import dev.accrete.control.project.TextFiles;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.generate.TopicSettings;
import dev.accrete.core.settings.Clusters;
import dev.accrete.engine.BrokerRequests;
import dev.accrete.engine.threads.Threads;
import dev.accrete.source.Loopback;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The Kafka that a project uses, and its topics. The engines know it only by {@link #clientSettings()}. */
public final class Kafka implements AutoCloseable {
    private static final Map<String, String> JOURNAL = Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT,
            // Small segments, since the open one is never compacted and each start reads it.
            TopicConfig.SEGMENT_BYTES_CONFIG, String.valueOf(16 << 20),
            TopicConfig.MAX_MESSAGE_BYTES_CONFIG, String.valueOf(8 << 20));

    private final Optional<Supervisor> broker;
    private final Map<String, String> client = new ConcurrentHashMap<>(Map.of("enable.metrics.push", "false"));
    private volatile int port;
    private volatile boolean portIsKnown;
    private @Nullable Admin admin;

    /** A topic as it exists. Its id tells it from an earlier one of its name. */
    public record Topic(String id, int partitions) {}

    public Kafka(Project project, Consumer<String> progress) {
        Clusters.Kafka existing = project.clusters().kafka();
        if (existing != null) {
            client.putAll(existing.properties());
            client.put("bootstrap.servers", existing.servers());
            broker = Optional.empty();
            return;
        }
        broker = Optional.of(new Supervisor(Engine.KAFKA, "kafka", project, progress, process -> {
            // Once clients have the port, a broker that is started again must keep it.
            port = portIsKnown ? port : Loopback.freePort();
            process.call(new BrokerRequests.Start(Loopback.HOST, port, Loopback.freePort()));
            portIsKnown = true;
            client.put("bootstrap.servers", Loopback.HOST + ":" + port);
            TextFiles.write(project.state().resolve("kafka/address"), Loopback.HOST + ":" + port + "\n", false);
        }));
    }

    /** Waits until the embedded broker is up. */
    public Map<String, String> clientSettings() {
        broker.ifPresent(Supervisor::awaitClient);
        return Map.copyOf(client);
    }

    public Optional<AccreteException> trouble(Instant since) {
        return broker.flatMap(embedded -> embedded.trouble(since));
    }

    /** Creates what is missing, and brings the rest to its settings. Partitions are added but never removed. */
    void ensure(String source, List<TopicSettings> topics) {
        Map<String, NewTopic> wanted = new HashMap<>();
        String journal = JournalEntry.topic(source);
        wanted.put(
                journal,
                new NewTopic(
                                journal,
                                Optional.of(1),
                                topics.stream().findFirst().flatMap(Kafka::replication))
                        .configs(JOURNAL));
        for (TopicSettings topic : topics) {
            wanted.put(
                    topic.name(),
                    new NewTopic(topic.name(), Optional.of(topic.partitions()), replication(topic))
                            .configs(Map.of(
                                    TopicConfig.RETENTION_MS_CONFIG,
                                    String.valueOf(topic.retention().duration().toMillis()),
                                    // Kafka deletes only whole segments.
                                    TopicConfig.SEGMENT_MS_CONFIG,
                                    String.valueOf(topic.retention()
                                            .duration()
                                            .dividedBy(4)
                                            .toMillis()),
                                    TopicConfig.FILE_DELETE_DELAY_MS_CONFIG,
                                    "1000",
                                    TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
                                    String.valueOf(BrokerRequests.LARGEST_EVENT + (1 << 20)))));
        }
        Map<String, Topic> existing = describe(wanted.keySet());
        Map<ConfigResource, Collection<AlterConfigOp>> settings = new HashMap<>();
        Map<String, NewPartitions> grown = new HashMap<>();
        existing.forEach((name, found) -> {
            NewTopic topic = requireNonNull(wanted.remove(name));
            settings.put(
                    new ConfigResource(ConfigResource.Type.TOPIC, name),
                    topic.configs().entrySet().stream()
                            .map(setting -> new AlterConfigOp(
                                    new ConfigEntry(setting.getKey(), setting.getValue()), AlterConfigOp.OpType.SET))
                            .toList());
            if (found.partitions < topic.numPartitions()) {
                grown.put(name, NewPartitions.increaseTo(topic.numPartitions()));
            }
        });
        result(admin().createTopics(wanted.values()).all());
        result(admin().incrementalAlterConfigs(settings).all());
        result(admin().createPartitions(grown).all());
    }

    private static Optional<Short> replication(TopicSettings topic) {
        return Optional.ofNullable(topic.replication()).map(Integer::shortValue);
    }

    /** Those of the topics that exist. */
    Map<String, Topic> describe(Collection<String> names) {
        Map<String, Topic> topics = new HashMap<>();
        admin().describeTopics(names).topicNameValues().forEach((name, described) -> {
            try {
                TopicDescription topic = result(described);
                topics.put(
                        name,
                        new Topic(topic.topicId().toString(), topic.partitions().size()));
            } catch (UnknownTopicOrPartitionException absent) {
                LoggerFactory.getLogger(Kafka.class).debug("there is no topic {}", name);
            }
        });
        return topics;
    }

    /** Whether the record at this offset is still there. */
    public boolean retains(String topic, int partition, long offset) {
        TopicPartition which = new TopicPartition(topic, partition);
        Function<OffsetSpec, Long> bound =
                end -> result(admin().listOffsets(Map.of(which, end)).partitionResult(which))
                        .offset();
        return bound.apply(OffsetSpec.earliest()) <= offset && offset < bound.apply(OffsetSpec.latest());
    }

    public void delete(Collection<String> topics) {
        result(admin().deleteTopics(describe(topics).keySet()).all());
    }

    private Admin admin() {
        Map<String, String> settings = clientSettings();
        synchronized (this) {
            if (admin == null) {
                admin = Admin.create(new HashMap<String, Object>(settings));
            }
            return admin;
        }
    }

    /** Never waits for long: the admin client fails each call after its default.api.timeout.ms, a minute by default. */
    private static <T> T result(KafkaFuture<T> future) {
        return Threads.join(future.toCompletionStage().toCompletableFuture());
    }

    @Override
    public void close() {
        broker.ifPresent(Supervisor::close);
        synchronized (this) {
            if (admin != null) {
                admin.close(Duration.ZERO);
            }
        }
    }
}
