package dev.accrete.capture.debezium;

import static dev.accrete.capture.InMemoryCapture.TABLE;
import static dev.accrete.capture.debezium.Sent.id;
import static dev.accrete.capture.debezium.Sent.insert;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.capture.InMemoryCapture;
import dev.accrete.capture.mysql.Statements;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Shape;
import dev.accrete.source.debezium.ConnectorSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class BatchPublisherTest {
    private static final TopicPartition PARTITION = new TopicPartition("rows", 0);

    /** MySQL's connector, with no server behind it. */
    private static final class Feed {
        final InMemoryCapture capture = InMemoryCapture.following(
                Shape.of(List.of(new Column("id", "int", false)), List.of("id")), Position.of(1, 1), Map.of());
        final List<String> lookups = new ArrayList<>();
        Map<List<Object>, String> stored = Map.of();
        Backlog backlog;
        Transactions transactions;
        BatchPublisher publisher;
        Set<?> unfinished;
        long rollbacks;

        Feed() {
            start(Progress.startingAt(Map.of()));
            publish(0, List.of(), 10);
        }

        void start(Progress progress) {
            Statements statements = new Statements(
                    capture.stream(), new Statements.Server(80_400, false, false, "UTC"), null, null, null);
            Values values = new MySqlConnectorValues(new ConnectValues(new ConnectorSettings(Map.of(), Map.of())));
            ReadBack readBack = new ReadBack(
                    (lookup, keys) -> {
                        lookups.add(lookup.column() + keys);
                        return stored;
                    },
                    values);
            MySqlChanges changes = new MySqlChanges(capture.stream(), statements, values, readBack);
            backlog = new Backlog();
            transactions = new Transactions(progress.passed());
            publisher = new BatchPublisher(capture.stream(), changes, progress);
        }

        void restart() {
            capture.mark();
            capture.restart();
            start(Progress.read(capture.stream().lastMark().state()));
        }

        /** A batch of the transactions at these offsets, each of which counts so many changes. */
        void publish(int changes, List<Event> events, long... offsets) {
            Batch batch = Batch.after(
                    publisher.passed(),
                    LongStream.of(offsets)
                            .boxed()
                            .flatMap(offset -> transactions.accept(Sent.end(id(offset), changes)).stream())
                            .toList());
            backlog.open(batch);
            events.forEach(event -> backlog.add(PARTITION, 0, event));
            unfinished = publisher.unfinished(batch, backlog);
            capture.stream()
                    .exclusively(() -> publisher.publish(batch, backlog, Map.of(), rollbacks, topic -> Set.of(TABLE)));
        }
    }

    private final Feed feed = new Feed();

    private static Event row(long transaction, int number) {
        return insert(transaction, number, number, "{'id': " + (transaction + number) + "}");
    }

    @Property(tries = 30, seed = "1")
    void inAnyOrderAndHoweverOftenChangesComeTheyGoOutOnceAndInCommitOrder(@ForAll long seed) {
        Feed own = new Feed();
        List<Event> events = new ArrayList<>();
        for (long transaction : List.of(20L, 30L, 40L, 20L, 30L)) {
            IntStream.rangeClosed(1, 3).forEach(number -> events.add(row(transaction, number)));
        }
        Collections.shuffle(events, new Random(seed));

        own.publish(3, events, 20);
        own.restart();
        own.publish(3, events, 20, 30);
        own.publish(3, List.of(), 40);

        assertThat(own.capture.rows())
                .map(row -> row.row().get("id"))
                .containsExactly(21L, 22L, 23L, 31L, 32L, 33L, 41L, 42L, 43L);
        assertThat(own.capture.effects()).isEmpty();
    }

    @Test
    void aStatementGoesBetweenItsTransactionsAndOnlyOnce() {
        List<Event> events = List.of(
                insert(40, 1, 0, "{'id': 2, 'n': 5}"), Sent.statement(30, "ALTER TABLE orders ADD n INT"), row(20, 1));

        feed.publish(1, events, 20, 40);
        feed.restart();
        feed.publish(0, events, 50);

        assertThat(feed.capture.changes()).containsExactly("insert {id=21}", "insert {id=2, n=5}");
        assertThat(feed.capture.schemaEvents()).hasSize(2);
        assertThat(feed.capture.effects()).isEmpty();
    }

    @Test
    void anAmbiguousValueIsReadBackOnceABatchAndOnBothSidesOfAnUpdate() {
        feed.stored = Map.of(List.of(1L), "5", List.of(2L), "0");
        feed.publish(
                2,
                List.of(
                        Sent.statement(15, "ALTER TABLE orders ADD flag BOOLEAN"),
                        insert(20, 1, 0, "{'id': 1, 'flag': true}"),
                        insert(20, 2, 1, "{'id': 2, 'flag': true}"),
                        insert(30, 1, 0, "{'id': 3, 'flag': false}"),
                        insert(30, 2, 1, "{'id': 4, 'flag': true}")),
                20,
                30);
        feed.stored = Map.of(List.of(1L), "7");
        feed.publish(1, List.of(Sent.update(40, "{'id': 1, 'flag': true}", "{'id': 1, 'flag': true}")), 40);

        assertThat(feed.capture.rows()).map(row -> row.row().get("flag")).containsExactly(5L, 1L, 0L, 1L, 7L);
        assertThat(feed.capture.rows().get(4).old()).isEmpty();
        assertThat(feed.lookups).containsExactly("flag[[1], [2], [4]]", "flag[[1]]");
    }

    @Test
    void aMissingChangeIsWaitedForAndThenHolds() {
        feed.publish(2, List.of(row(20, 2)), 20);

        assertThat(feed.unfinished).hasSize(1);
        assertThat(feed.capture.effects()).containsExactly(Kind.LOG_INCOMPLETE);
    }

    @Test
    void aConnectorThatCountsFromOneAgainAfterARestartHolds() {
        feed.publish(1, List.of(insert(20, 1, 0, "{'id': 1}"), insert(20, 1, 1, "{'id': 2}")), 20);

        assertThat(feed.capture.effects()).containsExactly(Kind.LOG_INCOMPLETE);
    }

    @Test
    void aTruncateCountsOnceAndHoldsIfItComesLate() {
        feed.publish(0, List.of(Sent.truncate(5), Sent.truncate(15)), 20, 30);
        feed.publish(0, List.of(Sent.truncate(15)), 40);
        assertThat(feed.capture.effects()).containsExactly(Kind.TABLE_EMPTIED);

        feed.publish(0, List.of(Sent.truncate(25)), 50);
        assertThat(feed.capture.effects()).containsExactly(Kind.TABLE_EMPTIED, Kind.LOG_INCOMPLETE);
    }

    @Test
    void ddlThatComesLateHolds() {
        feed.publish(0, List.of(), 30);
        feed.publish(0, List.of(Sent.statement(20, "ALTER TABLE orders MODIFY id BIGINT")), 40);

        assertThat(feed.capture.effects()).contains(Kind.LOG_INCOMPLETE);
    }

    @Test
    void aFlattenedMessageHoldsAndASnapshotHasTheTableCompared() {
        assertThat(Event.of(Sent.message("{'op': 'r', 'source': {'snapshot': 'incremental'}}")))
                .isEmpty();

        feed.publish(0, List.of(Sent.event("{'op': 'r', 'source': {'snapshot': 'first'}}")), 20);
        feed.publish(0, List.of(Sent.event("{'id': 1}")), 30);

        assertThat(feed.capture.effects()).containsExactly(Kind.TABLE_REWRITTEN, Kind.LOG_INCOMPLETE);
    }

    @Test
    void aComparisonComesAfterTheBatchAndNoTwoSchemaEventsShareATransaction() {
        feed.publish(0, List.of(), 30);
        feed.rollbacks = 1;
        feed.publish(1, List.of(Sent.statement(20, "ALTER TABLE orders MODIFY id BIGINT"), row(40, 1)), 40);

        List<SchemaEvent> events = feed.capture.schemaEvents();
        assertThat(events).hasSize(4).extracting(SchemaEvent::end).doesNotHaveDuplicates();
        assertThat(events.get(3).change().has(Kind.TABLE_REWRITTEN)).isTrue();
        assertThat(events.get(3).start())
                .isGreaterThan(feed.capture.rows().get(0).position());
    }

    @Test
    void aValueThatCannotBeReadHoldsWithoutBeingQuoted() {
        feed.publish(1, List.of(insert(20, 1, 0, "{'id': 'secret'}")), 20);

        assertThat(feed.capture.effects()).containsExactly(Kind.LOG_INCOMPLETE);
        assertThat(feed.capture.schemaEvents().toString()).doesNotContain("secret");
        assertThat(feed.capture.rows()).hasSize(1);
    }
}
