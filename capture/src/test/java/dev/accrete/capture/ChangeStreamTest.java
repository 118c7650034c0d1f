package dev.accrete.capture;

import static dev.accrete.capture.InMemoryCapture.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Treatment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeStreamTest {
    private static final Shape SHAPE = shape("note");

    /** One transaction: an insert, an update, a change of key and a delete. */
    private static final List<Consumer<ChangeStream>> WRITES = List.of(
            stream -> stream.row(TABLE, null, image(1, "a")),
            stream -> stream.row(TABLE, image(1, "a"), image(1, "b")),
            stream -> stream.row(TABLE, image(1, "b"), image(2, "b")),
            stream -> stream.row(TABLE, image(2, "b"), null));

    private InMemoryCapture capture = InMemoryCapture.following(SHAPE, at(10), Map.of());

    private static Shape shape(String text) {
        return Shape.of(List.of(new Column("id", "int", false), new Column(text, "text", true)), List.of("id"));
    }

    private static Object[] image(long id, Object text) {
        return new Object[] {id, text};
    }

    private static Position at(long number) {
        return Position.of(1, number);
    }

    private void transaction(long end, Consumer<ChangeStream> work) {
        ChangeStream stream = capture.stream();
        stream.exclusively(() -> {
            stream.begin(0);
            work.accept(stream);
            stream.end(at(end), at(end));
        });
    }

    private void writeAll() {
        transaction(20, stream -> WRITES.forEach(write -> write.accept(stream)));
    }

    private void writePartAndRestart(int rows) {
        capture.stream().begin(0);
        WRITES.subList(0, rows).forEach(write -> write.accept(capture.stream()));
        capture.mark();
        capture.restart();
    }

    @Test
    void rowsAreNumberedWithinTheirTransactionAndAChangeOfKeyIsADeleteAndAnInsert() {
        writeAll();
        transaction(30, WRITES.get(0));

        assertThat(capture.changes())
                .containsExactly(
                        "insert {id=1, note=a}",
                        "update {id=1, note=b}",
                        "delete {id=1, note=b}",
                        "insert {id=2, note=b}",
                        "delete {id=2, note=b}",
                        "insert {id=1, note=a}");
        List<RowEvent> rows = capture.rows();
        assertThat(rows)
                .extracting(RowEvent::position)
                .containsExactly(
                        at(10).atRow(2),
                        at(10).atRow(4),
                        at(10).atRow(5),
                        at(10).atRow(6),
                        at(10).atRow(8),
                        at(20).atRow(2));
        assertThat(rows.get(1).old()).isEqualTo(Map.of("note", "a"));
        for (int i = 0; i < rows.size(); i++) {
            assertThat(rows.get(i).previous())
                    .isEqualTo(i == 0 ? Position.START : rows.get(i - 1).position());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void aReplayAfterARestartInsideATransactionGivesTheSameEvents(int committedRows) {
        writeAll();
        List<RowEvent> undisturbed = capture.rows();

        capture = InMemoryCapture.following(SHAPE, at(10), Map.of());
        writePartAndRestart(committedRows);
        assertThat(capture.stream().lastMark().resume()).isEqualTo(at(10));
        writeAll();

        assertThat(capture.rows()).isEqualTo(undisturbed);
    }

    @Test
    void aFailoverHoldsATableOnlyIfItsTransactionWasHalfPublished() {
        Position promoted = Position.of(2, 0);
        capture.stream().exclusively(() -> capture.stream().failOver("replica", promoted));
        assertThat(capture.effects()).isEmpty();

        capture = InMemoryCapture.following(SHAPE, at(10), Map.of());
        writePartAndRestart(1);
        capture.stream().exclusively(() -> capture.stream().failOver("replica", promoted));
        assertThat(capture.effects()).containsExactly(Kind.LOG_INCOMPLETE);
    }

    @Test
    void valuesThatTheLogLacksAreLeftOutAndNotTakenForNull() {
        transaction(20, stream -> {
            stream.row(TABLE, image(1, FollowedTable.ABSENT), image(1, RowEvent.UNCHANGED));
            stream.row(TABLE, image(1, FollowedTable.ABSENT), null);
        });

        assertThat(capture.changes()).containsExactly("update {id=1}", "delete {id=1}");
        assertThat(capture.rows().get(0).unchanged()).containsExactly("note");
    }

    @Test
    void aMaskFollowsItsColumnThroughRenamesAndARestart() {
        capture = InMemoryCapture.following(SHAPE, at(10), Map.of("note", Treatment.HASH));
        Consumer<ChangeStream> insert = stream -> stream.row(TABLE, null, image(1, "secret"));
        transaction(20, insert);
        transaction(30, rename("note", "remark"));
        capture.mark();
        capture.restart();
        transaction(40, rename("remark", "comment"));
        transaction(50, insert);

        List<RowEvent> rows = capture.rows();
        assertThat(rows.get(0).row().get("note")).asString().matches("[0-9a-f]{64}");
        assertThat(rows.get(1).row().get("comment")).isEqualTo(rows.get(0).row().get("note"));
    }

    @ParameterizedTest
    @EnumSource(names = {"EXCLUDE", "NULL", "HASH"})
    void aColumnStaysHiddenUntilItsUnmaskingIsAccepted(Treatment treatment) {
        capture = InMemoryCapture.following(SHAPE, at(10), Map.of("note", treatment));
        Consumer<ChangeStream> insert = stream -> stream.row(TABLE, null, image(1, "secret"));
        capture.removeMasks(false);
        transaction(20, insert);
        transaction(30, rename("note", "remark"));
        capture.mark();
        capture.restart();
        transaction(40, insert);
        assertThat(capture.changes()).hasSize(2).noneMatch(change -> change.contains("secret"));

        capture.removeMasks(true);
        transaction(50, insert);
        assertThat(capture.changes()).last().isEqualTo("insert {id=1, remark=secret}");
    }

    private static Consumer<ChangeStream> rename(String from, String to) {
        return stream -> stream.change(
                TABLE, new Change(shape(from), shape(to), List.of(new Effect(Kind.COLUMN_RENAMED, from, to))), "ALTER");
    }

    @Test
    void aMaskedValueStaysOutWhenItsColumnChangesUnseen() {
        capture = InMemoryCapture.following(SHAPE, at(10), Map.of("note", Treatment.NULL));
        transaction(20, stream -> {
            stream.change(TABLE, new Change(SHAPE, null, List.of(Effect.onTable(Kind.UNKNOWN, "unparsed"))), "ALTER");
            stream.opaque(TABLE, RowEvent.Operation.INSERT, new byte[] {1, 2, 3});
            stream.expect(new SourceLog.Sighting(TABLE, at(20), shape("remark")));
        });
        transaction(30, stream -> stream.row(TABLE, null, image(1, "secret")));

        assertThat(capture.changes()).containsExactly("insert {}", "insert {id=1}");
    }

    @Test
    void aSightingIsComparedOnlyOnceTheLogHasReachedIt() {
        capture.stream().expect(new SourceLog.Sighting(TABLE, at(30), shape("remark")));
        transaction(20, WRITES.get(0));
        transaction(30, rename("note", "remark"));

        assertThat(capture.effects()).containsExactly(Kind.COLUMN_RENAMED);
        SchemaEvent renamed = capture.schemaEvents().get(1);
        assertThat(List.of(renamed.start(), renamed.end())).containsExactly(at(20), at(30));
    }

    @Test
    void untilTheNextBoundaryMarksAndUnloggedChangesHaveTheTimeOfTheLast() {
        ChangeStream stream = capture.stream();
        stream.exclusively(() -> {
            stream.begin(1000);
            stream.end(at(20), at(20));
            stream.begin(2000);
            stream.mark();
            assertThat(stream.lastMark().time()).isEqualTo(1000);
            stream.incomplete(TABLE, "a gap");
            rename("note", "remark").accept(stream);
            stream.end(at(30), at(30));
            stream.mark();
        });

        assertThat(stream.lastMark().time()).isEqualTo(2000);
        assertThat(capture.schemaEvents()).map(SchemaEvent::unchangedUntil).endsWith(1000L, 2000L);
    }

    @Test
    void aRequestForAMarkIsAnsweredOnlyOnceItsPositionIsCommitted() {
        CompletableFuture<Long> serial = capture.markAt(at(25));
        transaction(20, WRITES.get(0));
        assertThat(serial).isNotDone();

        transaction(30, WRITES.get(1));
        assertThat(serial).isCompletedWithValue(capture.journal().mark().serial());
        assertThat(capture.journal().mark().position()).isEqualTo(at(30));
    }
}
