package dev.accrete.capture.postgres;

import static dev.accrete.capture.InMemoryCapture.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.capture.InMemoryCapture;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Relation;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.postgres.LogMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WalTransactionsTest {
    private static final long OID = 16_400;
    private static final String TRIGGER = "trigger";
    private static final String NO_TRIGGER = "";

    private final InMemoryCapture capture = InMemoryCapture.following(shape("note"), at(10), Map.of());
    private final List<String> emitted = new ArrayList<>();
    private Shape inCatalog = shape("note");
    private String triggerInCatalog = NO_TRIGGER;
    private Runnable whileEmitting = () -> {};
    private final CatalogSnapshots snapshots =
            new CatalogSnapshots(tables -> Map.of(TABLE, inCatalog), () -> triggerInCatalog, id -> {
                emitted.add(id);
                whileEmitting.run();
            });
    private final WalTransactions transactions = new WalTransactions(capture.stream(), "slot", snapshots, null);

    private static Position at(long address) {
        return Position.of(1, address);
    }

    private static Shape shape(String text) {
        Relation relation = new Relation(
                OID,
                Map.of(
                        "id",
                        new Relation.Attribute(1, "23/-1", false, Map.of()),
                        text,
                        new Relation.Attribute(2, "25/-1", false, Map.of())),
                List.of(),
                List.of(new Relation.Leaf(OID, "orders", "file", "columns", true, false, List.of("id"), null)),
                List.of(),
                false,
                "member");
        return new Shape(
                List.of(new Column("id", "integer", false), new Column(text, "text", true)),
                List.of(new Shape.UniqueKey(Shape.PRIMARY, List.of("id"))),
                List.of(),
                "",
                relation,
                List.of());
    }

    private void start(String trigger) {
        triggerInCatalog = trigger;
        transactions.resume(1, trigger);
        transactions.accept(new LogMessage.Columns(
                OID, List.of(new LogMessage.Field("id", true, 23, -1), new LogMessage.Field("note", false, 25, -1))));
    }

    /** A transaction whose commit record takes the five bytes from this address. */
    private void transaction(long commit, LogMessage... messages) {
        capture.stream().exclusively(() -> {
            transactions.accept(new LogMessage.Begin(commit, 0));
            List.of(messages).forEach(transactions::accept);
            transactions.accept(new LogMessage.Commit(commit + 5));
        });
    }

    private static LogMessage insert(String id) {
        return new LogMessage.Row(OID, false, null, List.of(id, "a"));
    }

    private CompletableFuture<Optional<Position>> snapshotAt(long commit, Set<TableName> tables) {
        CompletableFuture<Optional<Position>> reached = snapshots.create(tables, Set.of());
        transaction(commit, new LogMessage.Note(CatalogSnapshots.PREFIX, emitted.get(emitted.size() - 1)));
        return reached;
    }

    @Test
    void underATriggerEveryCommitAndKeepaliveIsABoundary() {
        start(TRIGGER);
        transaction(20, insert("1"));
        assertThat(capture.stream().position()).isEqualTo(at(25));
        transactions.idle(40);
        assertThat(capture.stream().position()).isEqualTo(at(40));
        assertThat(capture.rows()).extracting(RowEvent::position).containsExactly(at(20).atRow(2));
    }

    @Test
    void withoutATriggerOnlyASnapshotIsABoundary() {
        start(NO_TRIGGER);
        transaction(20, insert("1"));
        transaction(30, insert("2"));
        transactions.idle(40);
        assertThat(capture.stream().position()).isEqualTo(at(10));

        assertThat(snapshotAt(50, Set.of(TABLE))).isCompletedWithValue(Optional.of(at(55)));
        assertThat(capture.stream().position()).isEqualTo(at(55));
        assertThat(capture.rows()).extracting(RowEvent::position).containsExactly(at(10).atRow(2), at(10).atRow(4));
        assertThat(capture.effects()).isEmpty();
    }

    @Test
    void aSnapshotShowsDdlThatNoTriggerReported() {
        start(NO_TRIGGER);
        transaction(20, insert("1"));
        inCatalog = shape("remark");

        assertThat(snapshotAt(30, Set.of(TABLE))).isCompletedWithValue(Optional.of(at(35)));
        assertThat(capture.effects()).containsExactly(Kind.COLUMN_RENAMED, Kind.WITH_ROWS);
    }

    @Test
    void aSnapshotIsOfNoUseIfItIsPartialUnsteadyOrAnotherProcesses() {
        start(NO_TRIGGER);
        assertThat(snapshotAt(20, Set.of())).isCompletedWithValue(Optional.empty());
        whileEmitting = () -> inCatalog = shape("remark");
        assertThat(snapshotAt(30, Set.of(TABLE))).isCompletedWithValue(Optional.empty());
        transaction(40, new LogMessage.Note(CatalogSnapshots.PREFIX, "another id"));

        assertThat(capture.stream().position()).isEqualTo(at(10));
    }

    @Test
    void aTriggerWhoseReportCannotBeReadIsNotTrustedUntilTheNextSnapshot() {
        start(TRIGGER);
        transaction(20, new LogMessage.Note("slot", "not JSON"));
        assertThat(transactions.trustsTrigger(TRIGGER)).isFalse();
        assertThat(capture.stream().position()).isEqualTo(at(20));

        assertThat(snapshotAt(30, Set.of(TABLE))).isCompletedWithValue(Optional.of(at(35)));
        assertThat(transactions.trustsTrigger(TRIGGER)).isTrue();
    }

    @Test
    void anOldImageHasOnlyTheKeyAndAChangeOfKeyKeepsAnUnloggedValue() {
        start(TRIGGER);
        transaction(
                20,
                new LogMessage.Row(OID, true, null, List.of("1", "b")),
                new LogMessage.Row(OID, true, Arrays.asList("1", null), List.of("2", RowEvent.UNCHANGED)),
                new LogMessage.Row(OID, false, Arrays.asList("2", null), null));

        assertThat(capture.changes())
                .containsExactly("update {id=1, note=b}", "delete {id=1}", "insert {id=2}", "delete {id=2}");
        assertThat(capture.rows().get(2).unchanged()).containsExactly("note");
    }

    @Test
    void aDroppedRelationIsForgottenAndTheOthersAreStillRead() {
        start(TRIGGER);
        transactions.accept(new LogMessage.Columns(OID + 1, List.of()));
        transactions.rows().forgetRelations(List.of(OID + 1));
        transaction(20, insert("1"));

        assertThat(transactions.rows().relations()).containsExactly(OID);
        assertThat(capture.changes()).containsExactly("insert {id=1, note=a}");
    }

    @Test
    void rowsThatWereChangedUnderAnotherReplicaIdentityNeedAProofOrARebuild() {
        start(TRIGGER);
        LogMessage byNote = new LogMessage.Columns(
                OID, List.of(new LogMessage.Field("id", false, 23, -1), new LogMessage.Field("note", true, 25, -1)));
        transaction(20, byNote, insert("1"));
        assertThat(capture.effects()).isEmpty();
        transaction(30, byNote, new LogMessage.Row(OID, true, null, List.of("2", "a")));
        assertThat(capture.effects()).containsExactly(Kind.TABLE_REWRITTEN, Kind.WITH_ROWS);
        transaction(40, byNote, new LogMessage.Row(OID, false, Arrays.asList(null, "a"), null));
        assertThat(capture.effects()).endsWith(Kind.LOG_INCOMPLETE, Kind.WITH_ROWS);
    }
}
