package dev.accrete.control.engines;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.generate.TopicSettings;
import dev.accrete.engine.BrokerRequests;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * A topic as Accrete would have it, and how far one may differ from that. Managed services refuse most settings, so
 * only those that keep events safe are insisted on.
 *
 * @param needed the settings that every service takes
 * @param optional for each other setting, its values from the best to the least good
 */
record WantedTopic(
        String name,
        int partitions,
        Optional<Short> replication,
        Map<String, String> needed,
        Map<String, List<String>> optional) {
    private static final String POLICY = TopicConfig.CLEANUP_POLICY_CONFIG;
    private static final String RETENTION = TopicConfig.RETENTION_MS_CONFIG;
    private static final String MESSAGE_BYTES = TopicConfig.MAX_MESSAGE_BYTES_CONFIG;

    /** Twice the size of capture's batches. */
    private static final int LEAST_MESSAGE_BYTES = 512 << 10;

    /** What MSK Serverless and Confluent Cloud allow. */
    private static final String MANAGED_MESSAGE_BYTES = String.valueOf(8 << 20);

    static WantedTopic journal(String source, @Nullable Integer replication) {
        return new WantedTopic(
                JournalEntry.topic(source),
                1,
                Optional.ofNullable(replication).map(Integer::shortValue),
                Map.of(POLICY, TopicConfig.CLEANUP_POLICY_COMPACT),
                Map.of(
                        // Small segments, since the open one is never compacted and each start reads it.
                        TopicConfig.SEGMENT_BYTES_CONFIG,
                        List.of(String.valueOf(16 << 20), String.valueOf(50 << 20)),
                        MESSAGE_BYTES,
                        List.of(MANAGED_MESSAGE_BYTES)));
    }

    static WantedTopic of(TopicSettings topic) {
        long retention = topic.retention().duration().toMillis();
        return new WantedTopic(
                topic.name(),
                topic.partitions(),
                Optional.ofNullable(topic.replication()).map(Integer::shortValue),
                Map.of(POLICY, TopicConfig.CLEANUP_POLICY_DELETE, RETENTION, String.valueOf(retention)),
                Map.of(
                        // Kafka deletes only whole segments.
                        TopicConfig.SEGMENT_MS_CONFIG,
                        List.of(String.valueOf(retention / 4)),
                        TopicConfig.FILE_DELETE_DELAY_MS_CONFIG,
                        List.of("1000"),
                        MESSAGE_BYTES,
                        List.of(String.valueOf(BrokerRequests.LARGEST_EVENT + (1 << 20)), MANAGED_MESSAGE_BYTES)));
    }

    /** The user's own settings count as needed, and an empty one takes Accrete's away. */
    WantedTopic with(Map<String, String> own) {
        Map<String, String> more = new HashMap<>(needed);
        more.putAll(own);
        more.values().removeIf(String::isEmpty);
        Map<String, List<String>> fewer = new HashMap<>(optional);
        fewer.keySet().removeAll(own.keySet());
        return new WantedTopic(name, partitions, replication, more, fewer);
    }

    /** Every setting, with the values to try in turn. */
    Map<String, List<String>> choices() {
        Map<String, List<String>> all = new TreeMap<>(optional);
        needed.forEach((setting, value) -> all.put(setting, List.of(value)));
        return all;
    }

    Map<String, String> best() {
        return choices().entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, choice -> choice.getValue().get(0)));
    }

    /** Fails if a topic with these settings would lose or refuse what capture writes. */
    void requireSafe(Map<String, String> actual) {
        String wanted = requireNonNull(needed.get(POLICY));
        String policy = actual.getOrDefault(POLICY, wanted);
        boolean keepsAll =
                "-1".equals(actual.get(RETENTION)) && "-1".equals(actual.get(TopicConfig.RETENTION_BYTES_CONFIG));
        if (!policy.equals(wanted) && !(keepsAll && wanted.equals(TopicConfig.CLEANUP_POLICY_COMPACT))) {
            throw unsafe(POLICY, policy, wanted);
        }
        if (messageBytes(actual) < LEAST_MESSAGE_BYTES) {
            throw unsafe(MESSAGE_BYTES, String.valueOf(messageBytes(actual)), MANAGED_MESSAGE_BYTES);
        }
    }

    private AccreteException unsafe(String setting, String value, String wanted) {
        return AccreteException.usage(
                "the topic " + name + " has " + setting + "=" + value
                        + ", which is unsafe, and Accrete could not change it",
                "have an administrator set " + setting + "=" + wanted);
    }

    /** What is worth telling about a topic with these settings, in words that are the same for all topics like it. */
    List<String> warnings(Map<String, String> actual, int replicas) {
        List<String> warnings = new ArrayList<>();
        needed.forEach((setting, value) -> {
            if (!value.equals(actual.getOrDefault(setting, value))) {
                warnings.add(setting + " is " + actual.get(setting) + ", and cannot be set to " + value);
            }
        });
        List<String> segment = optional.get(TopicConfig.SEGMENT_MS_CONFIG);
        if (segment != null && !segment.contains(actual.getOrDefault(TopicConfig.SEGMENT_MS_CONFIG, ""))) {
            warnings.add("segment.ms cannot be set, so events may outlast their retention and erase-within");
        }
        boolean hasRows = TopicConfig.CLEANUP_POLICY_DELETE.equals(needed.get(POLICY));
        if (hasRows && largestEvent(actual) < BrokerRequests.LARGEST_EVENT) {
            warnings.add(MESSAGE_BYTES + " is " + messageBytes(actual) + ", so a larger row holds its table");
        }
        if ("true".equals(actual.get(TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG))) {
            warnings.add(
                    "unclean.leader.election.enable is true, so a broker's failure can lose events and hold tables");
        }
        if (replicas > 2 && "1".equals(actual.get(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG))) {
            warnings.add("min.insync.replicas is 1, so a broker's failure can lose events and hold tables");
        }
        return warnings;
    }

    /** The size of the largest event that fits, with room for what Kafka puts around it. */
    static int largestEvent(Map<String, String> actual) {
        int limit = messageBytes(actual);
        return Math.min(BrokerRequests.LARGEST_EVENT, limit - limit / 128);
    }

    /** Kafka's own default stands in for a service that does not tell. */
    private static int messageBytes(Map<String, String> actual) {
        return Integer.parseInt(actual.getOrDefault(MESSAGE_BYTES, "1048588"));
    }
}
