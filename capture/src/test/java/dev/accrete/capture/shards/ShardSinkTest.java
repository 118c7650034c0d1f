package dev.accrete.capture.shards;

import static dev.accrete.capture.InMemoryCapture.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.accrete.capture.InMemoryCapture;
import dev.accrete.capture.SourceLog;
import dev.accrete.core.event.Position;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.Servers;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ShardSinkTest {
    private static final Column ID = new Column("id", "int", false);
    private static final Column NOTE = new Column("note", "text", true);
    private static final Shape EAST = Shape.of(List.of(ID, NOTE), List.of("id"));
    private static final Shape WEST = Shape.of(List.of(NOTE, ID), List.of("id"));
    private static final Endpoint UNUSED = Endpoint.parse("mysql://user@127.0.0.1");
    private static final Servers SERVERS = new Servers(Map.of("east", UNUSED, "west", UNUSED), null, Map.of(), null);

    private final InMemoryCapture capture = new InMemoryCapture(Map.of());
    private ShardedTables tables;
    private ShardTurns turns;
    private ShardSink east;
    private ShardSink west;

    private static Position at(long offset) {
        return new Position(1, 1, offset, 0);
    }

    private void connect() {
        tables = new ShardedTables(SERVERS, capture.stream());
        turns = new ShardTurns(capture.stream(), SERVERS.all().keySet());
        east = new ShardSink("east", capture.stream(), tables, turns);
        west = new ShardSink("west", capture.stream(), tables, turns);
    }

    @BeforeEach
    void followBothShards() {
        connect();
        capture.stream().exclusively(() -> {
            east.startOver("east-id", at(10), "the first start");
            west.startOver("west-id", at(500), "the first start");
            east.expect(new SourceLog.Sighting(TABLE, at(10), EAST));
            west.expect(new SourceLog.Sighting(TABLE, at(500), WEST));
            tables.sightJoinedShape(TABLE);
            capture.stream().settle();
        });
    }

    private static void insert(ShardSink shard, Object... image) {
        shard.exclusively(() -> {
            shard.begin(0);
            shard.row(TABLE, null, image);
        });
    }

    private static void end(ShardSink shard, long offset) {
        shard.exclusively(() -> shard.end(at(offset), at(offset)));
    }

    @Test
    void aServerWaitsForAnothersTransactionAndItsColumnsAreMatchedByName() throws InterruptedException {
        insert(east, 1L, "a");
        Thread other = new Thread(() -> {
            insert(west, "c", 1L);
            end(west, 510);
        });
        other.start();
        await().until(() -> other.getState() == Thread.State.WAITING);
        insert(east, 2L, "b");
        end(east, 20);
        other.join();

        assertThat(capture.changes())
                .containsExactly(
                        "insert {id=1, note=a, _accrete_shard=east}",
                        "insert {id=2, note=b, _accrete_shard=east}",
                        "insert {id=1, note=c, _accrete_shard=west}");
        assertThat(capture.rows()).extracting(row -> row.position().row()).containsExactly(2L, 4L, 2L);
    }

    @Test
    void aHalfPublishedTransactionKeepsItsTurnAcrossARestart() {
        insert(east, 1L, "a");
        capture.mark();
        capture.restart();
        connect();
        assertThat(east.lastMark().resume()).isEqualTo(at(10));
        assertThat(west.lastMark().resume()).isEqualTo(at(500));

        // The log first comes up to the transaction's start again, which must not end the turn.
        end(east, 10);
        assertThat(turns.isTurnOf("east")).isTrue();
        insert(east, 1L, "a");
        insert(east, 2L, "b");
        end(east, 20);

        assertThat(turns.isTurnOf("east")).isFalse();
        assertThat(capture.rows()).extracting(row -> row.row().get("id")).containsExactly(1L, 2L);
    }

    @Test
    void theLossOfOneShardRemovesRowsAndKeepsTheTable() {
        west.exclusively(() -> west.change(
                TABLE, new Change(WEST, null, List.of(Effect.onTable(Effect.Kind.TABLE_DROPPED, ""))), "DROP"));
        end(west, 510);

        assertThat(capture.effects()).containsExactly(Effect.Kind.ROWS_REMOVED);
        assertThat(west.publishes(TABLE)).isFalse();
        assertThat(east.publishes(TABLE)).isTrue();
    }
}
