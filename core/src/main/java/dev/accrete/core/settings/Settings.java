package dev.accrete.core.settings;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.text.Names;
import dev.accrete.core.text.Span;
import dev.accrete.core.text.YamlReader;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A project's accrete.yaml. Secrets stay here as ${NAME}, to be looked up only when they are needed. */
public record Settings(
        Integer version,
        String name,
        String id,
        Map<String, Source> sources,
        Clusters clusters,
        Integer buckets,
        Upkeep upkeep,
        Monitoring monitoring,
        Span mergeInterval,
        MergeEngine mergeEngine,
        Boolean initialDefaults,
        Span commitInterval,
        Span driftScanInterval,
        @Nullable Span verifyInterval,
        Follow follow,
        Policy policy,
        Keyless keyless,
        List<TagSchedule> tags,
        Rollout rollout,
        Review review,
        Read read,
        Sensitive sensitive,
        @Nullable String maskKey,
        Topics topics,
        Engines engines,
        Scheduling controller,
        Logging log) {
    public static final Pattern SOURCE_NAME = Pattern.compile("[a-z][a-z0-9_]{0,31}");

    /**
     * A source server. Rows are read from its replica, if it names one, to spare the primary.
     *
     * @param slot the name of PostgreSQL's replication slot, publication and DDL trigger
     * @param servers in place of the URL: those of several servers that are shards, by their names
     * @param databases for each database of the lake, the pattern of those that are its shards
     */
    public record Source(
            @Nullable String url,
            @Nullable String password,
            @Nullable String passwordFile,
            @Nullable String passwordCommand,
            @Nullable String replica,
            @Nullable String slot,
            Map<String, String> servers,
            Map<String, String> databases,
            @Nullable Changefeed changefeed,
            @Nullable Debezium debezium) {
        public Source {
            servers = Map.copyOf(requireNonNullElse(servers, Map.of()));
            databases = Map.copyOf(requireNonNullElse(databases, Map.of()));
            servers.keySet().forEach(name -> checkName(name, "shard"));
            if (changefeed != null) {
                changefeed.properties().forEach(Settings::checkNoSecret);
            }
            debezium = debezium == null ? null : debezium.withoutSecrets();
            if (servers.isEmpty()) {
                YamlReader.required(url, "url");
            } else if (url != null) {
                throw AccreteException.usage(
                        "url and servers cannot be combined", "list every shard's server under servers");
            }
            if (replica != null && !(servers.isEmpty() && databases.isEmpty())) {
                throw AccreteException.usage("shards cannot be read from a replica", "remove replica");
            }
            if (slot != null && !slot.matches("accrete[a-z0-9_]{0,40}")) {
                throw AccreteException.usage(
                        "slot is '" + slot + "'", "use accrete, followed by up to 40 small letters, digits and _");
            }
            if (Stream.of(password, passwordFile, passwordCommand)
                            .filter(Objects::nonNull)
                            .count()
                    > 1) {
                throw AccreteException.usage(
                        "only one of password, password-file and password-command can be set", "keep one of them");
            }
            if (password != null && !password.matches("\\$\\{\\w+}")) {
                throw AccreteException.usage(
                        "password is written out in a file that git tracks",
                        "put NAME=the-password in .env, and write password: ${NAME} here");
            }
        }
    }

    /**
     * The topic that TiCDC writes for a TiDB source.
     *
     * @param kafka its bootstrap servers
     * @param timeZone that of TiCDC's servers
     * @param properties for the Kafka client, such as those of SASL and TLS
     */
    public record Changefeed(String kafka, String topic, String timeZone, Map<String, String> properties) {
        public Changefeed {
            timeZone = requireNonNullElse(timeZone, "UTC");
            properties = Map.copyOf(requireNonNullElse(properties, Map.of()));
            if (!YamlReader.required(kafka, "kafka").matches("[\\w.:,\\[\\]-]+")
                    || !YamlReader.required(topic, "topic").matches("[\\w.-]+")) {
                throw AccreteException.usage(
                        "kafka or topic cannot be read",
                        "write kafka as host:port,host:port, and give one topic's name");
            }
            if (!ZoneId.getAvailableZoneIds().contains(timeZone)) {
                throw AccreteException.usage(
                        "time-zone is '" + timeZone + "'", "use a name such as UTC or Asia/Shanghai");
            }
        }

        /** Without the properties, which have secrets once they are filled in. */
        @Override
        public String toString() {
            return topic + " at " + kafka;
        }
    }

    /** Returns the value. */
    static String checkNoSecret(String property, String value) {
        if ((property.matches("(?i).*(password|secret|token|credential|secret-access-key|\\.key)")
                        // MSK's IAM login is a JAAS configuration with no secret in it.
                        || (property.endsWith("jaas.config")
                                && value.matches("(?is).*(password|secret|token)\\w*\\s*=.*"))
                        || value.matches("(?is).*password=.*"))
                && !value.contains("${")) {
            throw AccreteException.usage(
                    property + " is written out in a file that git tracks",
                    "put the secret in .env as NAME, and write ${NAME} here");
        }
        return value;
    }

    public enum Rollout {
        AUTO,
        /** As {@link #AUTO}, and the branch is kept level with its remote. */
        PUSH,
        REVIEW;

        /** Whether commits go to the project's git remote, and come from it. */
        public boolean usesRemote() {
            return this != AUTO;
        }

        @JsonCreator
        public static Rollout parse(String label) {
            return Names.constant(Rollout.class, label);
        }
    }

    /** The command opens a pull request, once {branch}, {base}, {title} and {body-file} in it are filled in. */
    public record Review(String remote, List<String> command, Span pollInterval) {
        static final Review DEFAULT = new Review(
                "origin",
                List.of(
                        "gh",
                        "pr",
                        "create",
                        "--head",
                        "{branch}",
                        "--base",
                        "{base}",
                        "--title",
                        "{title}",
                        "--body-file",
                        "{body-file}"),
                Span.parse("1m"));

        @JsonCreator
        static Review read(
                @JsonProperty("remote") @Nullable String remote,
                @JsonProperty("command") @Nullable List<String> command,
                @JsonProperty("poll-interval") @Nullable Span pollInterval) {
            if (command != null && command.isEmpty()) {
                throw AccreteException.usage("command is empty", "list the program and its arguments");
            }
            return new Review(
                    requireNonNullElse(remote, DEFAULT.remote),
                    requireNonNullElse(command, DEFAULT.command),
                    requireNonNullElse(pollInterval, DEFAULT.pollInterval));
        }
    }

    /** How the source is read. The rate is for each table, and zero is no limit. */
    public record Read(Integer parallelism, Integer chunkRows, Integer rowsPerSecond) {
        public Read {
            parallelism = YamlReader.between(parallelism, 4, 1, 256, "parallelism");
            chunkRows = YamlReader.between(chunkRows, 100_000, 1, 100_000_000, "chunk-rows");
            rowsPerSecond = YamlReader.between(rowsPerSecond, 0, 0, Integer.MAX_VALUE, "rows-per-second");
        }
    }

    /** No {@code replication} means the brokers' own default. */
    public record Topics(
            Integer partitions, Span retention, @Nullable Integer replication) {
        public static final Topics DEFAULT = new Topics(1, Span.parse("7d"), null);

        public Topics {
            YamlReader.between(replication, 1, 1, 32, "replication");
            partitions = YamlReader.between(partitions, 1, 1, 1024, "partitions");
            retention = requireNonNullElse(retention, Span.parse("7d"));
        }
    }

    /** The heap of each embedded engine in MiB, how long Flink and Spark stay up without work, and more options for all their JVMs. */
    public record Engines(
            Integer kafkaMemory,
            Integer captureMemory,
            Integer flinkMemory,
            Integer mergeMemory,
            Integer sparkMemory,
            Span idle,
            List<String> javaOptions) {
        public static final Engines DEFAULT = new Engines(512, 1024, 1536, 1536, 2048, Span.parse("5m"), List.of());

        public Engines {
            javaOptions = List.copyOf(requireNonNullElse(javaOptions, List.of()));
            javaOptions.stream().filter(option -> !option.startsWith("-")).forEach(option -> {
                throw AccreteException.usage(
                        "java-options has '" + option + "'",
                        "list options of the JVM, such as -XX:StartFlightRecording");
            });
            kafkaMemory = YamlReader.between(kafkaMemory, 512, 256, 1 << 20, "kafka-memory");
            captureMemory = YamlReader.between(captureMemory, 1024, 256, 1 << 20, "capture-memory");
            flinkMemory = YamlReader.between(flinkMemory, 1536, 512, 1 << 20, "flink-memory");
            mergeMemory = YamlReader.between(mergeMemory, 1536, 256, 1 << 20, "merge-memory");
            idle = requireNonNullElse(idle, Span.parse("5m"));
            sparkMemory = YamlReader.between(sparkMemory, 2048, 512, 1 << 20, "spark-memory");
        }
    }

    public Settings {
        version = YamlReader.version(version);
        name = requireNonNullElse(name, "main");
        checkName(name, "project");
        id = requireNonNullElse(id, name);
        checkName(id, "project");
        clusters = requireNonNullElse(clusters, Clusters.EMBEDDED).withValues(Settings::checkNoSecret);
        buckets = Sink.checkedBuckets(buckets);
        upkeep = requireNonNullElse(upkeep, Upkeep.DEFAULT);
        monitoring = requireNonNullElse(monitoring, Monitoring.DEFAULT);
        sources = Collections.unmodifiableMap(new TreeMap<>(YamlReader.required(sources, "sources")));
        sources.keySet().forEach(Settings::checkSourceName);
        mergeInterval = requireNonNullElse(mergeInterval, Span.parse("15m"));
        mergeEngine = requireNonNullElse(mergeEngine, MergeEngine.AUTO);
        initialDefaults = requireNonNullElse(initialDefaults, true);
        commitInterval = requireNonNullElse(commitInterval, Span.parse("1m"));
        driftScanInterval = requireNonNullElse(driftScanInterval, Span.parse("1h"));
        follow = requireNonNullElse(follow, Follow.NONE);
        follow.requireSources(sources.keySet());
        policy = requireNonNullElse(policy, Policy.NONE);
        keyless = requireNonNullElse(keyless, Keyless.REFUSE);
        tags = List.copyOf(requireNonNullElse(tags, List.of()));
        rollout = requireNonNullElse(rollout, Rollout.AUTO);
        review = requireNonNullElse(review, Review.DEFAULT);
        read = requireNonNullElse(read, new Read(4, 100_000, 0));
        sensitive = requireNonNullElse(sensitive, Sensitive.NONE);
        topics = requireNonNullElse(topics, Topics.DEFAULT);
        engines = requireNonNullElse(engines, Engines.DEFAULT);
        controller = requireNonNullElse(controller, Scheduling.DEFAULT);
        log = requireNonNullElse(log, Logging.DEFAULT);
        if (maskKey != null && !maskKey.matches("\\$\\{\\w+}")) {
            throw AccreteException.usage(
                    "mask-key is written out in a file that git tracks",
                    "put NAME=the-key in .env, and write mask-key: ${NAME} here");
        }
    }

    public static void checkSourceName(String name) {
        checkName(name, "source");
    }

    public static void checkName(String name, String what) {
        if (!SOURCE_NAME.matcher(name).matches()) {
            throw AccreteException.usage(
                    "'" + name + "' cannot name a " + what,
                    "use up to 32 small letters, digits and _, starting with a letter");
        }
    }

    /** A table's name on the command line, which needs its source only when there are several. */
    public String label(TableId table) {
        return sources.size() > 1 ? table.toString() : table.name().toString();
    }
}
