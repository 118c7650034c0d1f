package dev.accrete.capture.debezium;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.SourceLog;
import dev.accrete.capture.debezium.Transactions.Transaction;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.JournalEntry.Mark;
import dev.accrete.core.event.Position;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Debezium;
import dev.accrete.core.settings.Servers;
import dev.accrete.engine.CaptureRequests.Unreadable;
import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.threads.Threads;
import dev.accrete.source.debezium.ConnectorSettings;
import dev.accrete.source.debezium.Messages;
import dev.accrete.source.debezium.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;

/**
 * The topics of a Debezium connector. The transaction topic gives the order, and counts each transaction's changes, which
 * are then gathered from the tables' topics.
 */
public final class DebeziumLog implements SourceLog {
    private static final Duration BETWEEN_PROBES = Duration.ofSeconds(15);

    /** An idle MySQL gives its connector a cause for a heartbeat only every 48 seconds, by default. */
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(2);

    /** How long counted changes may stay away while the connector sends later transactions. */
    private static final Duration LONGEST_DELAY = Duration.ofSeconds(30);

    private final ChangeStream stream;
    private final Connector connector;
    private final Topics topics;
    private final Catalog catalog;
    private final Changes changes;
    private final boolean sendsDdl;
    private final Backlog backlog = new Backlog();
    private final TransactionTopic transactions;
    private final Partitions partitions;
    private final Looks looks;
    private final Rollbacks rollbacks;

    /** The tables whose changes have been waited for in vain. They are not waited for again until some have come. */
    private final Set<TableName> lacking = new HashSet<>();

    private volatile Instant advancedAt = Instant.now();
    private Instant probedAt = Instant.now();
    private String identity = "";

    /** The source's time at the end of the last batch that ended in a boundary. */
    private long passedTime;

    public static DebeziumLog ofMySql(Servers servers, ChangeStream stream) {
        ConnectorSettings settings = ConnectorSettings.of(requireNonNull(servers.debezium()));
        MySqlServer server = new MySqlServer(servers.primary());
        Values values = new MySqlConnectorValues(new ConnectValues(settings));
        Changes changes = new MySqlChanges(stream, server.statements(stream), values, server.readBack(values));
        return new DebeziumLog(servers, stream, settings, server, changes, true);
    }

    public static DebeziumLog ofPostgres(Servers servers, ChangeStream stream) {
        ConnectorSettings settings = ConnectorSettings.of(requireNonNull(servers.debezium()));
        PostgresServer server = new PostgresServer(servers.primary(), settings.publication());
        return new DebeziumLog(servers, stream, settings, server, new PostgresChanges(stream, server, settings), false);
    }

    private DebeziumLog(
            Servers servers,
            ChangeStream stream,
            ConnectorSettings settings,
            Catalog catalog,
            Changes changes,
            boolean sendsDdl) {
        this.stream = stream;
        this.catalog = catalog;
        this.changes = changes;
        this.sendsDdl = sendsDdl;
        Debezium debezium = requireNonNull(servers.debezium());
        topics = new Topics(debezium);
        Admin admin = Admin.create(topics.clientSettings());
        connector = new Connector(stream, servers.primary(), topics, admin, settings);
        Messages messages = new Messages(debezium);
        transactions = new TransactionTopic(topics.consumer(), topics.transactions(), messages);
        partitions = new Partitions(admin, topics.consumer(), messages, backlog);
        looks = new Looks(stream, catalog);
        rollbacks = new Rollbacks(catalog);
    }

    @Override
    public void start() {
        connector.check();
        identity = connector.identity();
        Mark mark = stream.lastMark();
        Optional<Progress> marked = Optional.ofNullable(mark.state())
                .filter(state -> identity.equals(mark.server()))
                .map(Progress::read)
                .filter(progress -> transactions.has(offsetIn(progress)));
        if (marked.isPresent()) {
            partitions.resume(topicsOf(stream.published()), marked.get().offsets());
        } else {
            partitions.watch(topicsOf(stream.published()));
        }
        Progress progress = marked.orElseGet(() -> Progress.startingAt(offsets(transactions.end())));
        transactions.seek(offsetIn(progress), progress.passed());
        BatchPublisher publisher = new BatchPublisher(stream, changes, progress);
        if (marked.isEmpty()) {
            String why = identity.equals(mark.server())
                    ? "Debezium's transaction topic dropped messages that had not been read"
                    : "Debezium's transaction topic is another one now";
            stream.exclusively(() -> stream.startOver(identity, Position.of(mark.nextEpoch(Instant.now()), 1), why));
        }
        EngineProcess.repeat("debezium", () -> step(publisher));
    }

    private long offsetIn(Progress progress) {
        return requireNonNull(progress.offsets().get(transactions.key()));
    }

    private Map<String, Long> offsets(long ofTransactions) {
        Map<String, Long> offsets = partitions.offsets();
        offsets.put(transactions.key(), ofTransactions);
        return offsets;
    }

    private Set<String> topicsOf(Collection<TableName> some) {
        return Stream.concat(some.stream().map(topics::of), sendsDdl ? Stream.of(topics.statements()) : Stream.of())
                .collect(toSet());
    }

    private Set<TableName> tablesIn(String topic) {
        return stream.published().stream()
                .filter(table -> topic.equals(topics.statements()) || topic.equals(topics.of(table)))
                .collect(toSet());
    }

    private void step(BatchPublisher publisher) {
        List<Transaction> next = transactions.next();
        stream.exclusively(() -> {
            Set<TableName> wanted = Set.copyOf(stream.tables().wanted());
            partitions.watch(topicsOf(wanted));
            looks.watching(wanted);
        });
        // A poll of a frozen broker merely returns nothing, whereas describing a topic fails.
        boolean probing = probedAt.plus(BETWEEN_PROBES).isBefore(Instant.now());
        if (probing) {
            if (!connector.identity().equals(identity)) {
                throw new IllegalStateException(
                        "Debezium's transaction topic is another one now, so capture starts over");
            }
            connector.check();
            stream.exclusively(connector::letGoOfUncaptured);
            probedAt = Instant.now();
        }
        if (probing || !next.isEmpty()) {
            partitions.discover(probing);
        }
        if (next.isEmpty()) {
            return;
        }
        Batch batch = Batch.after(publisher.passed(), next);
        backlog.open(batch);
        gather(batch, publisher);
        stream.exclusively(() -> {
            long count = rollbacks.asOf(batch.time(), publisher.rollbacks());
            publisher.publish(batch, backlog, offsets(transactions.resumeAt()), count, this::tablesIn);
            if (!stream.isInTransaction()) {
                passedTime = Math.max(passedTime, Math.min(batch.time(), rollbacks.knownThrough()));
                looks.reached(batch.time());
            }
        });
        advancedAt = Instant.now();
    }

    /** A killed connector may have sent a transaction's end without its changes, which then come when it runs again. */
    private void gather(Batch batch, BatchPublisher publisher) {
        long end = -1;
        Instant deadline = Instant.MAX;
        while (true) {
            partitions.read();
            Set<TableName> unfinished = stream.reading(() -> publisher.unfinished(batch, backlog));
            backlog.signs().stream()
                    .filter(sign -> sign.event() instanceof Event.Unreadable)
                    .forEach(sign -> lacking.addAll(stream.reading(() -> tablesIn(sign.topic()))));
            if (lacking.containsAll(unfinished)) {
                batch.transactions().forEach(transaction -> lacking.removeAll(backlog.tablesOf(transaction)));
                lacking.addAll(unfinished);
                return;
            }
            long now = transactions.end();
            if (end >= 0 && now > end) {
                if (deadline.isBefore(Instant.now())) {
                    lacking.addAll(unfinished);
                }
                deadline = deadline.equals(Instant.MAX) ? Instant.now().plus(LONGEST_DELAY) : deadline;
            }
            end = now;
            Threads.pause(Duration.ofMillis(200));
            partitions.discover(true);
        }
    }

    /** A transaction that began after now, or on PostgreSQL committed after now, comes after all that are committed now. */
    @Override
    public Position end() {
        long now = stream.reading(() -> EngineProcess.orDie(catalog::now));
        Set<TableName> looked = new HashSet<>(stream.reading(looks::tables));
        Instant asked = Instant.now();
        while (true) {
            Optional<Position> end = stream.reading(() -> {
                looked.retainAll(looks.tables());
                return Optional.of(stream.position()).filter(reached -> passedTime > now && looked.isEmpty());
            });
            if (end.isPresent()) {
                return end.get();
            }
            if (Stream.of(asked, advancedAt)
                    .allMatch(since -> since.plus(LONGEST_SILENCE).isBefore(Instant.now()))) {
                throw AccreteException.broken(
                        topics.transactions() + " has had no new transaction that is whole for two minutes",
                        "check that the connector runs, and that its heartbeat.action.query writes to a table which it captures");
            }
            Threads.pause(Duration.ofMillis(50));
        }
    }

    @Override
    public List<Unreadable> sight(List<TableName> wanted) {
        List<Unreadable> unreadable = new ArrayList<>();
        for (TableName table : wanted) {
            try {
                connector.requireCaptured(table);
                looks.begin(table);
            } catch (RuntimeException e) {
                unreadable.add(SourceLog.unreadable(table, e));
            }
        }
        return unreadable;
    }
}
