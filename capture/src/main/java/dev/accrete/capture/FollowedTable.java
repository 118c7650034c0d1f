package dev.accrete.capture;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.event.Journal;
import dev.accrete.core.event.JournalEntry.Tail;
import dev.accrete.core.event.Layout;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.Redactor;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.event.RowEvent.Operation;
import dev.accrete.core.event.RowValues;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.generate.CaptureSettings;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Publishes one table's rows, and knows its shape at the stream's position and how far its topic is written. */
public final class FollowedTable {
    /** In a row's image, stands for a column that the log does not have. */
    public static final Object ABSENT = new Object();

    private final Publisher publisher;
    private final Redactor redactor;
    private final String maskKeyId;
    private final int partitions;
    private final Map<Integer, Tail.Last> tail;
    private final Map<Integer, Sent> unmarked = new HashMap<>();

    private CaptureSettings settings;
    private @Nullable Shape shape;
    private Layout layout = Layout.UNKNOWN;
    private @Nullable SchemaEvent latest;
    private boolean gone;
    private long nextNumber;
    private final Journal.TableLog initialLog;
    private Position lastPublished;
    private Position lastNumbered = Position.START;

    /** The start of the last schema event before which the shape was not provisional. */
    private Position lastCertain = Position.START;

    /** The last shape that was known, with its layout, so that masks outlast a statement that could not be followed. */
    private @Nullable SchemaEvent lastKnown;

    /** As the journal's {@link Tail} has them, and whether it has yet to get the latest. */
    private @Nullable List<Position> cascades;

    private boolean cascadesUnmarked;

    private record Sent(Position position, Future<RecordMetadata> receipt) {}

    FollowedTable(Publisher publisher, CaptureSettings settings, Journal.TableLog log, @Nullable String maskKey) {
        this.publisher = publisher;
        redactor = new Redactor(maskKey);
        maskKeyId = maskKey == null ? "" : redactor.keyId();
        partitions = publisher.partitions(settings.topic());
        tail = new HashMap<>(log.tail().partitions());
        lastPublished = log.tail().last();
        cascades = log.tail().cascades();
        nextNumber = log.nextNumber();
        initialLog = log;
        log.events().stream()
                .filter(event -> event.number() > log.detachedAfter())
                .forEach(this::adopt);
        this.settings = stillHiding(settings);
    }

    private CaptureSettings stillHiding(CaptureSettings wanted) {
        return Stream.concat(initialLog.events().stream(), Stream.ofNullable(lastKnown))
                .filter(event -> event.change().after() != null)
                .reduce((earlier, later) -> later)
                .map(last -> wanted.hidingAsAfter(last, !maskKeyId.isEmpty()))
                .orElse(wanted);
    }

    public TableName name() {
        return settings.table();
    }

    /** Null while it is not known, or there is no such table. */
    public @Nullable Shape shape() {
        return shape;
    }

    /** Until the catalog has given a first shape, the table's rows are not published. */
    boolean isAttached() {
        return latest != null;
    }

    boolean needsSighting() {
        return shape == null ? !gone : shape.provisional();
    }

    /** The part of the journal that is needed to follow the table again. All its rows must have been committed. */
    Journal.TableLog release() {
        return latest == null ? initialLog : new Journal.TableLog(List.of(latest), new Tail(name(), tail, cascades), 0);
    }

    /** Takes new settings, and returns whether they change what is published. */
    boolean reconfigure(CaptureSettings other, boolean mayUnmask) {
        settings = mayUnmask ? other : stillHiding(other);
        return shape != null && !layout.equals(settings.layout(shape, layout.inherited(), maskKeyId));
    }

    /** True after a restart inside a large transaction, whose first rows are in Kafka already. */
    boolean hasPublishedPast(Position boundary) {
        return lastPublished.isAfter(boundary);
    }

    boolean hasRowsInProvisionalShape() {
        return hasPublishedPast(lastCertain);
    }

    /** The columns that tell the lake's rows apart while the table has this shape. */
    public List<String> keyIn(Shape other) {
        return other.keyNamed(settings.key());
    }

    /** Moves to the shape after a change. The caller sets the event's end once the transaction has ended. */
    SchemaEvent apply(Change change, String statement, Position start, long startTime, long time) {
        SchemaEvent event = new SchemaEvent(
                name(), nextNumber++, start, start, startTime, time, statement, change, layoutAfter(change));
        adopt(event);
        if (cascades == null && hasCascades()) {
            cascades = List.of();
            cascadesUnmarked = true;
        }
        return event;
    }

    boolean hasCascades() {
        return shape != null && !shape.cascades().isEmpty() && !shape.isSharded();
    }

    boolean wasUnwatched() {
        return cascades == null && hasCascades();
    }

    /** Notes that a foreign key may have changed rows here. That replaces the last such place, unless a schema event lies between. */
    void cascade(Position at) {
        List<Position> places = new ArrayList<>(requireNonNullElse(cascades, List.of()));
        Position last = places.isEmpty() ? Position.START : places.get(places.size() - 1);
        if (at.isAfter(last)) {
            places.removeIf(place -> place.isAfter(requireNonNull(latest).start()));
            places.add(at);
            cascades = places;
            cascadesUnmarked = true;
        }
    }

    /** Publishes rows in the shape that a transaction has reached so far, before its one schema event is known. */
    public void preview(Change soFar) {
        shape = soFar.after();
        layout = layoutAfter(soFar);
    }

    private Layout layoutAfter(Change change) {
        Shape after = change.after();
        if (after == null) {
            return Layout.UNKNOWN;
        }
        Map<String, String> inherited = lastKnown == null
                ? Map.of()
                : lastKnown
                        .layout()
                        .inheritedAfter(
                                change, requireNonNull(lastKnown.change().after()), after);
        return settings.layout(after, inherited, maskKeyId);
    }

    public boolean needsValue(String column) {
        return layout.treatment(column).needsValue();
    }

    /** Whether any column may be masked or excluded, so that a value of an unidentified column must not be published. */
    public boolean withholds() {
        return settings.withholds();
    }

    private void adopt(SchemaEvent event) {
        Shape before = event.change().before();
        lastCertain = before != null && !before.provisional() ? event.start() : lastCertain;
        shape = event.change().after();
        layout = event.layout();
        latest = event;
        gone = event.change().has(Effect.Kind.TABLE_DROPPED) || event.change().has(Effect.Kind.TABLE_RENAMED);
        lastKnown = shape == null ? lastKnown : event;
    }

    /**
     * Publishes a change to one row. For each column of the shape, an image has a value, {@link #ABSENT} or
     * {@link RowEvent#UNCHANGED}.
     *
     * @return false if the row is too large for Kafka, and was published without its values
     */
    boolean publish(
            Position transaction,
            long time,
            @Nullable Object @Nullable [] before,
            @Nullable Object @Nullable [] after) {
        Position position = nextPosition(transaction);
        if (after == null || before == null) {
            Operation operation = after == null ? Operation.DELETE : Operation.INSERT;
            return send(
                    operation,
                    position,
                    time,
                    layout.fingerprint(),
                    row(requireNonNull(after == null ? before : after)),
                    Map.of());
        }
        RowValues row = row(after);
        RowValues old = row(before);
        RowValues changed = old.differingFrom(row);
        if (!Collections.disjoint(changed.keySet(), layout.key())) {
            boolean deleted = send(
                    Operation.DELETE, position.atRow(position.row() - 1), time, layout.fingerprint(), old, Map.of());
            return send(Operation.INSERT, position, time, layout.fingerprint(), row, Map.of()) && deleted;
        }
        return send(Operation.UPDATE, position, time, layout.fingerprint(), row, changed);
    }

    /** Publishes log bytes that cannot be read as rows. They are left out if they might hold a masked value. */
    void publishOpaque(Position transaction, long time, Operation operation, byte[] logged) {
        Map<String, @Nullable Object> row = settings.withholds()
                ? Map.of()
                : Map.of("@log", Base64.getEncoder().encodeToString(logged));
        send(operation, nextPosition(transaction), time, Layout.UNKNOWN.fingerprint(), row, Map.of());
    }

    /** Every row takes two numbers, as a change of key needs, so that a replay numbers rows alike under any key. */
    private Position nextPosition(Position transaction) {
        lastNumbered = transaction.atRow(lastNumbered.isAfter(transaction) ? lastNumbered.row() + 2 : 2);
        return lastNumbered;
    }

    private RowValues row(@Nullable Object[] image) {
        List<Column> columns = requireNonNull(shape).columns();
        RowValues row = new RowValues(image.length);
        for (int i = 0; i < image.length; i++) {
            if (!ABSENT.equals(image[i])) {
                row.add(columns.get(i).name(), image[i]);
            }
        }
        redactor.redact(row, layout);
        return row;
    }

    private boolean send(
            Operation operation,
            Position position,
            long time,
            String schema,
            Map<String, @Nullable Object> row,
            Map<String, @Nullable Object> old) {
        int partition = partitions == 1
                ? 0
                : Math.floorMod(layout.key().stream().map(row::get).toList().hashCode(), partitions);
        Sent sent = unmarked.get(partition);
        Tail.Last marked = tail.get(partition);
        Position previous = sent != null ? sent.position : marked != null ? marked.position() : Position.START;
        List<String> unchanged = List.of();
        if (row.containsValue(RowEvent.UNCHANGED)) {
            unchanged = row.keySet().stream()
                    .filter(column -> RowEvent.UNCHANGED.equals(row.get(column)))
                    .toList();
            unchanged.forEach(row::remove);
        }
        byte[] event = new RowEvent(operation, position, previous, time, schema, row, old, unchanged).encode();
        boolean fits = event.length <= publisher.largestEvent();
        // A replay after a restart skips the rows that Kafka has already.
        if (position.isAfter(lastPublished)) {
            byte[] value = fits
                    ? event
                    : new RowEvent(
                                    operation,
                                    position,
                                    previous,
                                    time,
                                    Layout.UNKNOWN.fingerprint(),
                                    Map.of(),
                                    Map.of())
                            .encode();
            unmarked.put(partition, new Sent(position, publisher.send(settings.topic(), partition, null, value)));
            lastPublished = position;
        }
        return fits;
    }

    /** Notes in the journal how far the topic is written. The publisher must have been flushed. */
    void markTail() {
        if (unmarked.isEmpty() && !cascadesUnmarked) {
            return;
        }
        try {
            for (Map.Entry<Integer, Sent> sent : unmarked.entrySet()) {
                tail.put(
                        sent.getKey(),
                        new Tail.Last(
                                sent.getValue().position,
                                sent.getValue().receipt.get().offset()));
            }
        } catch (ExecutionException | InterruptedException e) {
            throw new IllegalStateException("Kafka did not take the rows of " + name(), e);
        }
        unmarked.clear();
        cascadesUnmarked = false;
        publisher.send(new Tail(name(), tail, cascades));
    }
}
