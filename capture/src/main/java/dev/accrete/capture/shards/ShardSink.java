package dev.accrete.capture.shards;

import dev.accrete.capture.ChangeSink;
import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.SourceLog;
import dev.accrete.core.event.JournalEntry.Mark;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.event.Witness;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes one server's log, under its own names and positions, into the stream that all of a source's shards share. */
final class ShardSink implements ChangeSink {
    private final String server;
    private final ChangeStream stream;
    private final ShardedTables tables;
    private final ShardTurns turns;
    private final Set<TableName> touched = new HashSet<>();
    private final List<SourceLog.Sighting> sightings = new ArrayList<>();
    private final Mark resumed;
    private Supplier<@Nullable String> state;
    private @Nullable Witness witness;
    private String identity;
    private Position position;
    private Position resume;

    ShardSink(String server, ChangeStream stream, ShardedTables tables, ShardTurns turns) {
        this.server = server;
        this.stream = stream;
        this.tables = tables;
        this.turns = turns;
        resumed = turns.last(server);
        identity = resumed.server();
        position = resumed.position();
        resume = resumed.resume();
        state = resumed::state;
        witness = resumed.witness();
        turns.register(server, () -> new Mark(0, position, resume, identity, 0, state.get(), witness));
    }

    String server() {
        return server;
    }

    boolean hasReached(Position end) {
        return !end.isAfter(position)
                && sightings.stream().allMatch(sighting -> sighting.position().isAfter(end));
    }

    @Override
    public void exclusively(Runnable work) {
        turns.inTurn(server, work);
    }

    @Override
    public Mark lastMark() {
        return resumed;
    }

    @Override
    public void remember(Supplier<@Nullable String> newState) {
        state = newState;
    }

    @Override
    public void witness(Witness last) {
        witness = last;
    }

    @Override
    public Set<TableName> published() {
        return known().stream().filter(this::publishes).collect(Collectors.toSet());
    }

    @Override
    public boolean publishes(TableName table) {
        return tables.has(server, table) && stream.publishes(tables.whole(table));
    }

    @Override
    public Set<TableName> known() {
        return tables.on(server);
    }

    @Override
    public @Nullable Shape shapeOf(TableName table) {
        return tables.shapeOf(server, table);
    }

    @Override
    public void startOver(String newIdentity, Position start, String why) {
        begin(System.currentTimeMillis());
        for (TableName table : known()) {
            change(
                    table,
                    new Change(shapeOf(table), null, List.of(Effect.onTable(Effect.Kind.LOG_INCOMPLETE, why))),
                    "(a gap in the log)");
        }
        identity = newIdentity;
        witness = null;
        end(start, start);
    }

    @Override
    public void failOver(String newIdentity, Position start) {
        if (turns.isTurnOf(server)) {
            stream.abandonTransaction();
        }
        identity = newIdentity;
        witness = null;
        end(start, start);
    }

    @Override
    public void begin(long sourceTime) {
        turns.begin(server, sourceTime);
    }

    @Override
    public void row(TableName table, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
        touched.add(table);
        tables.row(server, table, before, after);
    }

    @Override
    public void opaque(TableName table, RowEvent.Operation operation, byte[] logged) {
        touched.add(table);
        stream.opaque(tables.whole(table), operation, logged);
    }

    @Override
    public Set<TableName> touched() {
        return touched;
    }

    @Override
    public void change(TableName table, Change change, String statement) {
        // An incident is logged outside any transaction.
        if (!turns.isTurnOf(server)) {
            begin(System.currentTimeMillis());
        }
        tables.change(server, table, change, statement);
    }

    @Override
    public void end(Position boundary, Position resumeAt) {
        boolean moved = !boundary.equals(position);
        position = boundary;
        resume = resumeAt;
        // After a restart inside a transaction, the log first comes up to its start again.
        if (moved && turns.isTurnOf(server)) {
            touched.clear();
            turns.end();
        }
        compareSightings();
    }

    @Override
    public void idle() {
        turns.idle(server);
    }

    @Override
    public void expect(SourceLog.Sighting sighting) {
        sightings.add(sighting);
        compareSightings();
    }

    private void compareSightings() {
        List<SourceLog.Sighting> due = sightings.stream()
                .filter(sighting -> !sighting.position().isAfter(position))
                .toList();
        if (!due.isEmpty() && !turns.isTurnOf(server)) {
            sightings.removeAll(due);
            begin(System.currentTimeMillis());
            due.forEach(sighting -> tables.compare(server, sighting.table(), sighting.shape()));
            turns.end();
        }
    }
}
