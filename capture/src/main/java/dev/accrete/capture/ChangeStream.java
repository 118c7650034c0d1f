package dev.accrete.capture;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.capture.SourceLog.Sighting;
import dev.accrete.core.event.Journal;
import dev.accrete.core.event.JournalEntry.Mark;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.generate.CaptureSettings;
import dev.accrete.core.rules.Drift;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.engine.BrokerRequests;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns a source's transactions, in commit order, into row events, schema events and marks. The log's thread, a
 * timer and the controller's requests all work on it, each {@link #exclusively}.
 */
public final class ChangeStream implements Feed {
    private static final Duration MARK_WITH_ROWS = Duration.ofMillis(100);
    private static final Duration MARK_IN_BACKLOG = Duration.ofSeconds(2);
    private static final Duration BACKLOG = Duration.ofSeconds(10);
    private static final Duration MARK_WITHOUT_ROWS = Duration.ofSeconds(2);
    private static final Duration MARK_INSIDE_TRANSACTION = Duration.ofSeconds(5);

    private final ReentrantLock lock = new ReentrantLock(true);
    private final Condition boundary = lock.newCondition();
    private final Publisher publisher;
    private final FollowedTables tables;
    private final List<SchemaEvent> unended = new ArrayList<>();
    private final Set<TableName> touched = new HashSet<>();
    private final List<Sighting> sightings = new ArrayList<>();
    private final List<Map.Entry<Position, CompletableFuture<Long>>> waiting = new ArrayList<>();

    private @Nullable List<CaptureSettings> newSettings;
    private volatile Mark mark;
    private long markedAt = System.nanoTime();
    private String server;
    private Supplier<@Nullable String> state;
    private Position position;
    private Position resume;
    private long time;
    private boolean inTransaction;

    ChangeStream(Publisher publisher, Journal journal, List<CaptureSettings> settings, @Nullable String maskKey) {
        this.publisher = publisher;
        tables = new FollowedTables(publisher, journal, maskKey);
        mark = requireNonNullElse(journal.mark(), Mark.NONE);
        server = mark.server();
        state = mark::state;
        position = mark.position();
        resume = mark.resume();
        time = mark.time();
        newSettings = settings;
        settings.forEach(tables::add);
    }

    @Override
    public void exclusively(Runnable work) {
        when(() -> true, work);
    }

    /** Waits for a condition that the end of a transaction brings about, and works on the stream while it holds. */
    public void when(BooleanSupplier condition, Runnable work) {
        lock.lock();
        try {
            while (!condition.getAsBoolean()) {
                boundary.awaitUninterruptibly();
            }
            work.run();
        } finally {
            lock.unlock();
        }
    }

    public Position position() {
        return position;
    }

    @Override
    public Set<TableName> published() {
        return tables.attached().stream().map(FollowedTable::name).collect(Collectors.toSet());
    }

    @Override
    public boolean publishes(TableName table) {
        return tables.get(table) != null;
    }

    @Override
    public Set<TableName> known() {
        return tables.known();
    }

    @Override
    public @Nullable Shape shapeOf(TableName table) {
        return tables.shapeOf(table);
    }

    @Override
    public Mark lastMark() {
        return mark;
    }

    public FollowedTables tables() {
        return tables;
    }

    @Override
    public void startOver(String newServer, Position start, String why) {
        server = newServer;
        begin(System.currentTimeMillis());
        Effect effect = Effect.onTable(Kind.LOG_INCOMPLETE, why);
        tables.attached()
                .forEach(table ->
                        change(table.name(), new Change(table.shape(), null, List.of(effect)), "(a gap in the log)"));
        tables.forgetShadows();
        end(start, start);
    }

    @Override
    public void failOver(String newServer, Position start) {
        server = newServer;
        abandonTransaction();
        end(start, start);
    }

    /** The rows of a transaction that is half published cannot be matched with those in another log. */
    public void abandonTransaction() {
        tables.attached().stream()
                .filter(table -> table.hasPublishedPast(position))
                .forEach(table ->
                        incomplete(table.name(), "the server failed over in the middle of a large transaction"));
    }

    @Override
    public void remember(Supplier<@Nullable String> newState) {
        state = newState;
    }

    public boolean isInTransaction() {
        return inTransaction;
    }

    @Override
    public void begin(long sourceTime) {
        inTransaction = true;
        time = sourceTime;
    }

    @Override
    public void row(TableName table, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
        touched.add(table);
        if (!requireNonNull(tables.get(table)).publish(position, time, before, after)) {
            incomplete(
                    table,
                    "a row is larger than " + (BrokerRequests.LARGEST_EVENT >> 20)
                            + " MiB as an event; exclude its large column");
        }
        // Kafka's transactions have a time limit, which the source's do not.
        if (sinceMark().compareTo(MARK_INSIDE_TRANSACTION) > 0) {
            mark();
        }
    }

    @Override
    public void opaque(TableName table, RowEvent.Operation operation, byte[] logged) {
        touched.add(table);
        requireNonNull(tables.get(table)).publishOpaque(position, time, operation, logged);
    }

    @Override
    public Set<TableName> touched() {
        return touched;
    }

    @Override
    public void change(TableName name, Change change, String statement) {
        FollowedTable table = tables.get(name);
        if (table == null) {
            tables.shadow(name, change.after());
        } else if (unended.stream()
                .noneMatch(event -> event.table().equals(name) && event.change().equals(change))) {
            unended.add(table.apply(change, statement, position, time));
        }
    }

    @Override
    public void end(Position reached, Position resumeAt) {
        position = reached;
        resume = resumeAt;
        inTransaction = false;
        touched.clear();
        settle();
    }

    /** Moves up to where the next transaction starts, or over a part of the log that has none. */
    public void skipTo(Position reached) {
        position = position.max(reached);
        resume = position;
    }

    @Override
    public void idle() {
        time = inTransaction ? time : System.currentTimeMillis();
    }

    void follow(List<CaptureSettings> settings) {
        settings.forEach(tables::add);
        newSettings = settings;
    }

    public List<TableName> unknownTables() {
        List<TableName> unknown = new ArrayList<>();
        exclusively(() -> {
            tables.all().values().stream()
                    .filter(FollowedTable::needsSighting)
                    .forEach(table -> unknown.add(table.name()));
            sightings.forEach(sighting -> unknown.remove(sighting.table()));
        });
        return unknown;
    }

    @Override
    public void expect(Sighting sighting) {
        sightings.add(sighting);
    }

    void markAt(Position target, CompletableFuture<Long> serial) {
        waiting.add(Map.entry(target, serial));
    }

    /** Does what has to wait for a boundary. */
    public void settle() {
        if (inTransaction) {
            return;
        }
        boundary.signalAll();
        publishSchemaEvents();
        if (newSettings != null
                && tables.all().values().stream().noneMatch(table -> table.hasPublishedPast(position))) {
            reconfigure(newSettings);
            newSettings = null;
        }
        sightings.stream()
                .filter(sighting -> !sighting.position().isAfter(position))
                .forEach(this::compare);
        sightings.removeIf(sighting -> !sighting.position().isAfter(position));
        publishSchemaEvents();

        boolean awaited = waiting.stream().anyMatch(waiter -> !waiter.getKey().isAfter(position));
        boolean moved = !position.equals(mark.position()) || time != mark.time();
        if (awaited
                || (publisher.hasUnmarked()
                        ? sinceMark().compareTo(isBehind() ? MARK_IN_BACKLOG : MARK_WITH_ROWS) > 0
                        : moved && sinceMark().compareTo(MARK_WITHOUT_ROWS) > 0)) {
            mark();
            waiting.removeIf(waiter ->
                    !waiter.getKey().isAfter(position) && waiter.getValue().complete(mark.serial()));
        }
    }

    /** A mark costs Kafka as much as thousands of rows, and brings little while the rows are old anyway. */
    private boolean isBehind() {
        return System.currentTimeMillis() - time > BACKLOG.toMillis();
    }

    private void publishSchemaEvents() {
        unended.forEach(event -> publisher.send(event.endingAt(position)));
        unended.clear();
    }

    private void reconfigure(List<CaptureSettings> settings) {
        if (publisher.hasUnmarked()) {
            mark();
        }
        tables.keepOnly(settings.stream().map(CaptureSettings::table).collect(Collectors.toSet()));
        for (CaptureSettings next : settings) {
            FollowedTable table = requireNonNull(tables.all().get(next.table()));
            if (table.reconfigure(next)) {
                unended.add(table.apply(
                        new Change(table.shape(), table.shape(), List.of()), "(new capture settings)", position, time));
            }
        }
    }

    private void compare(Sighting sighting) {
        FollowedTable table = tables.all().get(sighting.table());
        if (table != null) {
            Drift.between(table.shape(), sighting.shape(), table.needsSighting())
                    .ifPresent(change -> unended.add(table.apply(change, "(read from the catalog)", position, time)));
            tables.shadow(table.name(), null);
        }
    }

    private void mark() {
        publisher.flush();
        tables.all().values().forEach(FollowedTable::markTail);
        mark = new Mark(mark.serial() + 1, position, resume, server, time, state.get());
        publisher.commit(mark);
        markedAt = System.nanoTime();
    }

    private Duration sinceMark() {
        return Duration.ofNanos(System.nanoTime() - markedAt);
    }
}
