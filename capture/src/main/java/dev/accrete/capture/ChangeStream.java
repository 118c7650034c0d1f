package dev.accrete.capture;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.capture.SourceLog.Sighting;
import dev.accrete.core.event.Journal;
import dev.accrete.core.event.JournalEntry.Mark;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Witness;
import dev.accrete.core.generate.CaptureSettings;
import dev.accrete.core.rules.Drift;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.engine.CaptureRequests;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns a source's transactions, in commit order, into row events, schema events and marks. A mark is the
 * journal's checkpoint: it commits all that was published before it, and says where to resume. The log's thread, a
 * timer and the controller's requests all use the stream, each {@link #exclusively}.
 */
public final class ChangeStream implements ChangeSink {
    // How often a mark is written, by what the stream is doing.
    private static final Duration MARK_WITH_ROWS = Duration.ofMillis(250);
    private static final Duration MARK_IN_BACKLOG = Duration.ofSeconds(2);
    private static final Duration MARK_WITHOUT_ROWS = Duration.ofSeconds(5);
    private static final Duration MARK_INSIDE_TRANSACTION = Duration.ofSeconds(5);

    /** The stream has a backlog when it is this far behind the source's clock. */
    private static final Duration BACKLOG = Duration.ofSeconds(10);

    private final ReentrantLock lock = new ReentrantLock(true);
    private final Condition atBoundary = lock.newCondition();
    private final Publisher publisher;
    private final FollowedTables tables;
    private final List<SchemaEvent> pendingSchemaEvents = new ArrayList<>();
    private final Set<TableName> touched = new HashSet<>();
    private final List<Sighting> sightings = new ArrayList<>();
    private final List<Map.Entry<Position, CompletableFuture<Long>>> markRequests = new ArrayList<>();

    private CaptureRequests.@Nullable Follow pendingSettings;
    private @Nullable Set<TableName> cascading;
    private volatile Mark mark;
    private long markedAt = System.nanoTime();
    private String server;
    private Supplier<@Nullable String> state;
    private @Nullable Witness witness;
    private Position position;
    private Position resume;

    /** The source's clock at the last boundary, and at the commit that is being read. */
    private long boundaryTime;

    private long time;
    private boolean inTransaction;

    ChangeStream(Publisher publisher, Journal journal, List<CaptureSettings> settings, @Nullable String maskKey) {
        this.publisher = publisher;
        tables = new FollowedTables(publisher, journal, maskKey);
        mark = requireNonNullElse(journal.mark(), Mark.NONE);
        server = mark.server();
        state = mark::state;
        witness = mark.witness();
        position = mark.position();
        resume = mark.resume();
        boundaryTime = mark.time();
        time = boundaryTime;
        follow(new CaptureRequests.Follow(settings, Set.of()));
        // An earlier release did not note cascades, so any may have come before this.
        tables.attached().stream().filter(FollowedTable::wasUnwatched).forEach(table -> table.cascade(position));
    }

    @Override
    public void exclusively(Runnable work) {
        when(() -> true, work);
    }

    /** Runs the work under the stream's lock once the condition holds, which is checked again after each transaction. */
    public void when(BooleanSupplier condition, Runnable work) {
        lock.lock();
        try {
            while (!condition.getAsBoolean()) {
                atBoundary.awaitUninterruptibly();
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
    public boolean mayHaveRowsInProvisionalShape(TableName table) {
        return requireNonNull(tables.get(table)).hasRowsInProvisionalShape();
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
        witness = null;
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
        witness = null;
        abandonTransaction();
        end(start, start);
    }

    /** Holds the tables of a half-published transaction, whose rows cannot be matched with those in another log. */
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

    @Override
    public void witness(Witness last) {
        witness = last;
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
                    "a row is larger than " + Math.round(publisher.largestEvent() / (double) (1 << 20))
                            + " MiB as an event; exclude its large column");
        }
        // A Kafka transaction has a time limit, so a long source transaction is committed to Kafka in parts.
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
    public Set<TableName> cascading() {
        if (cascading == null) {
            cascading = tables.attached().stream()
                    .filter(FollowedTable::hasCascades)
                    .map(FollowedTable::name)
                    .collect(Collectors.toUnmodifiableSet());
        }
        return cascading;
    }

    @Override
    public void cascade(TableName table) {
        requireNonNull(tables.get(table)).cascade(position.atRow(1));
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
        } else if (pendingSchemaEvents.stream()
                .noneMatch(event -> event.table().equals(name) && event.change().equals(change))) {
            apply(table, change, statement);
        }
    }

    private void apply(FollowedTable table, Change change, String statement) {
        pendingSchemaEvents.add(table.apply(change, statement, position, boundaryTime, time));
    }

    @Override
    public void end(Position reached, Position resumeAt) {
        position = reached;
        resume = resumeAt;
        boundaryTime = time;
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
        if (!inTransaction) {
            time = System.currentTimeMillis();
            boundaryTime = time;
        }
    }

    void follow(CaptureRequests.Follow settings) {
        settings.tables().forEach(tables::add);
        pendingSettings = settings;
    }

    /** The tables whose shapes have to be read from the catalog. */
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

    /** Completes the future with the serial of the first mark at or past the target. */
    void markAt(Position target, CompletableFuture<Long> serial) {
        markRequests.add(Map.entry(target, serial));
    }

    /** Between transactions: publishes schema events, applies new settings and sightings, and writes a mark if due. */
    public void settle() {
        if (inTransaction) {
            return;
        }
        atBoundary.signalAll();
        publishSchemaEvents();
        if (pendingSettings != null
                && tables.all().values().stream().noneMatch(table -> table.hasPublishedPast(position))) {
            reconfigure(pendingSettings);
            pendingSettings = null;
        }
        sightings.stream()
                .filter(sighting -> !sighting.position().isAfter(position))
                .forEach(this::compare);
        sightings.removeIf(sighting -> !sighting.position().isAfter(position));
        publishSchemaEvents();

        boolean awaited =
                markRequests.stream().anyMatch(request -> !request.getKey().isAfter(position));
        boolean moved = !position.equals(mark.position()) || time != mark.time();
        if (awaited
                || (publisher.hasUnmarked()
                        ? sinceMark().compareTo(isBehind() ? MARK_IN_BACKLOG : MARK_WITH_ROWS) > 0
                        : moved && sinceMark().compareTo(MARK_WITHOUT_ROWS) > 0)) {
            mark();
            markRequests.removeIf(request ->
                    !request.getKey().isAfter(position) && request.getValue().complete(mark.serial()));
        }
    }

    /** Marks are rarer in a backlog, since each costs Kafka as much as thousands of rows. */
    private boolean isBehind() {
        return System.currentTimeMillis() - time > BACKLOG.toMillis();
    }

    private void publishSchemaEvents() {
        cascading = pendingSchemaEvents.isEmpty() ? cascading : null;
        pendingSchemaEvents.forEach(event -> publisher.send(event.endingAt(position)));
        pendingSchemaEvents.clear();
    }

    private void reconfigure(CaptureRequests.Follow settings) {
        if (publisher.hasUnmarked()) {
            mark();
        }
        cascading = null;
        tables.keepOnly(settings.tables().stream().map(CaptureSettings::table).collect(Collectors.toSet()));
        for (CaptureSettings next : settings.tables()) {
            FollowedTable table = requireNonNull(tables.all().get(next.table()));
            if (table.reconfigure(next, settings.unmasked().contains(next.table()))) {
                apply(table, new Change(table.shape(), table.shape(), List.of()), "(new capture settings)");
            }
        }
    }

    private void compare(Sighting sighting) {
        FollowedTable table = tables.all().get(sighting.table());
        if (table != null) {
            Drift.between(table.shape(), sighting.shape(), table.needsSighting())
                    .ifPresent(change -> apply(table, change, SchemaEvent.READ_FROM_CATALOG));
            tables.shadow(table.name(), null);
        } else if (!Objects.equals(tables.shapeOf(sighting.table()), sighting.shape())) {
            tables.shadow(sighting.table(), sighting.shape());
        }
    }

    /** Commits all that was published, with a mark at the last boundary. */
    void mark() {
        publisher.flush();
        tables.all().values().forEach(FollowedTable::markTail);
        mark = new Mark(mark.serial() + 1, position, resume, server, boundaryTime, state.get(), witness);
        publisher.commit(mark);
        markedAt = System.nanoTime();
    }

    private Duration sinceMark() {
        return Duration.ofNanos(System.nanoTime() - markedAt);
    }
}
