package dev.accrete.capture.mysql;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import dev.accrete.capture.SilenceTimer;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.threads.Threads;
import dev.accrete.source.KeyStores;
import dev.accrete.source.Passwords;
import dev.accrete.source.mysql.Binlog;
import dev.accrete.source.mysql.binlog.TlsBinlogClient;
import dev.accrete.source.mysql.binlog.UndecodedEvents;
import io.debezium.config.Configuration;
import io.debezium.connector.base.ChangeEventQueue;
import io.debezium.connector.base.DefaultQueueProvider;
import io.debezium.connector.binlog.BinlogEventMetadataProvider;
import io.debezium.connector.mysql.MySqlConnector;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import io.debezium.connector.mysql.MySqlDatabaseSchema;
import io.debezium.connector.mysql.MySqlOffsetContext;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.connector.mysql.MySqlStreamingChangeEventSource;
import io.debezium.connector.mysql.MySqlStreamingChangeEventSourceMetrics;
import io.debezium.connector.mysql.MySqlTaskContext;
import io.debezium.connector.mysql.jdbc.MySqlConnection;
import io.debezium.connector.mysql.jdbc.MySqlConnectionConfiguration;
import io.debezium.connector.mysql.jdbc.MySqlFieldReaderResolver;
import io.debezium.connector.mysql.jdbc.MySqlValueConverters;
import io.debezium.pipeline.DataChangeEvent;
import io.debezium.pipeline.ErrorHandler;
import io.debezium.relational.CustomConverterRegistry;
import io.debezium.util.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/**
 * Debezium's streaming source for MySQL, which connects, authenticates and reads the log. Its events are taken over
 * before it turns them into records: by then it has dropped zero dates, XA outcomes and statement-logged writes, and
 * one table's DDL or partial row can have stopped them all.
 */
final class DebeziumBinlog extends MySqlStreamingChangeEventSource {
    private final Consumer<Event> events;
    private final CountDownLatch connected = new CountDownLatch(1);
    private final SilenceTimer silence;

    private DebeziumBinlog(
            MySqlConnectorConfig config,
            MySqlTaskContext task,
            BinaryLogClient client,
            SilenceTimer silence,
            Consumer<Event> events) {
        super(
                config,
                new MySqlConnection(
                        new MySqlConnectionConfiguration(config.getConfig()), MySqlFieldReaderResolver.resolve(config)),
                null,
                new ExitOnError(config),
                Clock.system(),
                task,
                emptySchema(config, task),
                new MySqlStreamingChangeEventSourceMetrics(
                        task, emptyQueue(), new BinlogEventMetadataProvider(), List::of, client),
                null,
                client);
        this.silence = silence;
        this.events = events;
    }

    static void start(String source, Endpoint endpoint, Binlog.Place from, Consumer<Event> events)
            throws InterruptedException {
        // The timer covers Debezium's logins too, which have no time limit.
        SilenceTimer silence = new SilenceTimer(SilenceTimer.LOG_LIMIT);
        silence.restart();
        silence.endCaptureOnExpiry(endpoint + " has sent nothing of its binary log for a minute, not even a heartbeat");
        Configuration.Builder secured = Configuration.create()
                .with("database.ssl.mode", endpoint.tls().mode().mySqlName().toLowerCase(Locale.ROOT));
        KeyStores.authorities(endpoint.tls())
                .ifPresent(store -> secured.with("database.ssl.truststore", store.toString())
                        .with("database.ssl.truststore.password", KeyStores.PASSWORD));
        KeyStores.identity(endpoint.tls())
                .ifPresent(store -> secured.with("database.ssl.keystore", store.toString())
                        .with("database.ssl.keystore.password", KeyStores.PASSWORD));
        Configuration settings = secured.with("topic.prefix", source)
                .with("database.hostname", endpoint.host())
                .with("database.port", endpoint.port())
                .with("database.user", endpoint.user())
                .with("database.password", Passwords.current(endpoint))
                .with("database.connectionTimeZone", "UTC")
                .with("database.openTelemetry", "DISABLED")
                // The server drops an older reader with the same id, which may be another project's.
                .with("database.server.id", ThreadLocalRandom.current().nextLong(1L << 30, 1L << 31))
                // A reconnection in the middle of a transaction is not safe. The process starts again instead.
                .with("connect.keep.alive", false)
                // Debezium asks for a heartbeat at four fifths of this interval, so each second.
                .with("connect.keep.alive.interval.ms", 1250)
                .with("gtid.ignore.on.recovery", true)
                .with("binlog.net.write.timeout", 600)
                .with("schema.history.internal", "io.debezium.relational.history.MemorySchemaHistory")
                .build();
        MySqlConnectorConfig config = new MySqlConnectorConfig(settings);
        BinaryLogClient client = new TlsBinlogClient(endpoint);
        DebeziumBinlog binlog =
                new DebeziumBinlog(config, new MySqlTaskContext(settings, config), client, silence, events);
        client.setEventDeserializer(UndecodedEvents.deserializer(endpoint.dialect() == Dialect.MARIADB));
        MySqlOffsetContext offset = MySqlOffsetContext.initial(config);
        offset.setBinlogStartPoint(from.file(), from.offset());
        binlog.init(offset);
        Threads.start("binlog", () -> {
            try {
                binlog.execute(binlog.new WhileConnected(), new MySqlPartition(source, ""), offset);
                throw new IllegalStateException("the connection to " + endpoint + " was lost");
            } catch (InterruptedException | RuntimeException e) {
                EngineProcess.die(e);
            }
        });
        binlog.connected.await();
    }

    @Override
    protected boolean shouldRecoverUsingGtid() {
        return false;
    }

    @Override
    protected void setEventTimestamp(Event event, long milliseconds) {
        eventTimestamp = Instant.ofEpochMilli(milliseconds);
    }

    @Override
    protected void handleEvent(
            MySqlPartition partition, MySqlOffsetContext offset, ChangeEventSourceContext context, Event event) {
        silence.stop();
        try {
            events.accept(event);
        } catch (RuntimeException e) {
            // The client would log it and go on to the next event.
            EngineProcess.die(e);
        }
        silence.restart();
        connected.countDown();
    }

    private static MySqlDatabaseSchema emptySchema(MySqlConnectorConfig config, MySqlTaskContext task) {
        MySqlValueConverters converters = new MySqlValueConverters(
                config.getDecimalMode(),
                config.getTemporalPrecisionMode(),
                config.getBigIntUnsignedHandlingMode().asBigIntUnsignedMode(),
                config.binaryHandlingMode(),
                temporal -> temporal,
                config.getEventConvertingFailureHandlingMode(),
                config.getServiceRegistry(),
                config.getUnavailableValuePlaceholder());
        return new MySqlDatabaseSchema(
                config,
                converters,
                config.getTopicNamingStrategy(MySqlConnectorConfig.TOPIC_NAMING_STRATEGY),
                config.schemaNameAdjuster(),
                false,
                new CustomConverterRegistry(List.of()),
                task);
    }

    private static ChangeEventQueue<DataChangeEvent> emptyQueue() {
        return new ChangeEventQueue.Builder<DataChangeEvent>()
                .pollInterval(Duration.ofSeconds(1))
                .queueProvider(new DefaultQueueProvider<>())
                .build();
    }

    private static final class ExitOnError extends ErrorHandler {
        ExitOnError(MySqlConnectorConfig config) {
            super(MySqlConnector.class, config, emptyQueue(), null);
        }

        @Override
        public void setProducerThrowable(Throwable failure) {
            EngineProcess.die(failure);
        }
    }

    private final class WhileConnected implements ChangeEventSourceContext {
        @Override
        public boolean isRunning() {
            return connected.getCount() > 0 || getBinaryLogClient().isConnected();
        }

        @Override
        public boolean isPaused() {
            return false;
        }

        // The rest serve Debezium's own snapshots, which are not used.

        @Override
        public void resumeStreaming() {}

        @Override
        public void waitSnapshotCompletion() {}

        @Override
        public void streamingPaused() {}

        @Override
        public void waitStreamingPaused() {}
    }
}
