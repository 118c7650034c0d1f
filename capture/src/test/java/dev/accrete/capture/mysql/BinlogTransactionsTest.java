package dev.accrete.capture.mysql;

import static dev.accrete.capture.mysql.BinlogEvents.SERVER;
import static dev.accrete.capture.mysql.BinlogEvents.UNICODE_ONLY;
import static dev.accrete.capture.mysql.BinlogEvents.event;
import static dev.accrete.capture.mysql.BinlogEvents.gtid;
import static dev.accrete.capture.mysql.BinlogEvents.insert;
import static dev.accrete.capture.mysql.BinlogEvents.map;
import static dev.accrete.capture.mysql.BinlogEvents.query;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import com.github.shyiko.mysql.binlog.event.XAPrepareEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.InMemoryCapture;
import dev.accrete.capture.SourceLog;
import dev.accrete.core.event.JournalEntry.Mark;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Each event here is ten bytes long. */
class BinlogTransactionsTest {
    private static final long TABLE_ID = 7;

    private final InMemoryCapture capture = InMemoryCapture.following(BinlogEvents.shape("int"), at(0), Map.of());
    private BinlogTransactions transactions;
    private long offset;
    private Shape inCatalog;

    BinlogTransactionsTest() {
        resume(SERVER + ":1-5");
    }

    private static Position at(long offset) {
        return new Position(1, 1, offset, 0);
    }

    private void resume(String gtids) {
        ChangeStream stream = capture.stream();
        Mark mark = stream.lastMark();
        offset = mark.resume().offset();
        transactions = new BinlogTransactions(
                stream,
                new Statements(
                        stream,
                        new Statements.Server(80_400, false, false, "UTC"),
                        null,
                        UNICODE_ONLY,
                        table -> new SourceLog.Sighting(table, at(10_000), inCatalog)),
                new RowEvents(stream, UNICODE_ONLY),
                new Cascades(stream, null, UNICODE_ONLY),
                new MySqlGtidTracker(gtids),
                mark.resume(),
                mark.position());
    }

    private void log(Event... events) {
        for (Event event : events) {
            offset += 10;
            event.<EventHeaderV4>getHeader().setNextPosition(offset & 0xFFFF_FFFFL);
            capture.stream().exclusively(() -> transactions.accept(event));
        }
    }

    private void begin(long number) {
        log(gtid(number), query("BEGIN"), map(TABLE_ID, ColumnType.LONG));
    }

    private void commit() {
        log(event(EventType.XID, null));
    }

    /** Inserts the row whose id is the transaction's number. */
    private void transaction(int number) {
        begin(number);
        log(insert(TABLE_ID, number));
        commit();
    }

    private void prepare(int number, boolean onePhase) {
        XAPrepareEventData prepare = new XAPrepareEventData();
        prepare.setOnePhase(onePhase);
        log(
                gtid(number),
                query("XA START x"),
                map(TABLE_ID, ColumnType.LONG),
                insert(TABLE_ID, number),
                query("XA END x"),
                event(EventType.XA_PREPARE, prepare));
    }

    private Mark mark() {
        capture.mark();
        return capture.stream().lastMark();
    }

    @Test
    void aFileThatEndsInsideATransactionHoldsItsTables() {
        RotateEventData next = new RotateEventData();
        next.setBinlogFilename("binlog.000002");
        next.setBinlogPosition(4);
        begin(6);

        log(insert(TABLE_ID, 6), event(EventType.ROTATE, next));

        assertThat(capture.effects()).containsExactly(Effect.Kind.LOG_INCOMPLETE);
        assertThat(mark().position()).isEqualTo(new Position(1, 2, 4, 0));
    }

    @Test
    void thePositionAndTheGtidsMoveOnlyAtACommit() {
        begin(6);
        log(insert(TABLE_ID, 6), query("SAVEPOINT a"));
        assertThat(mark().position()).isEqualTo(at(0));

        commit();
        assertThat(mark().position()).isEqualTo(at(60));
        begin(7);
        assertThat(mark().state()).isEqualTo(SERVER + ":1-6");
        assertThat(capture.rows()).extracting(RowEvent::position).containsExactly(at(0).atRow(2));
    }

    @Test
    void aStatementWithoutBeginIsATransactionOfItsOwn() {
        log(gtid(6), query("FLUSH TABLES"));
        assertThat(mark().position()).isEqualTo(at(20));
    }

    @Test
    void aPositionGoesOnPastFourGigabytesAndIntoTheNextFile() {
        offset = 0xFFFF_FFF0L;
        transaction(6);
        assertThat(mark().position()).isEqualTo(at(0xFFFF_FFF0L + 50));

        RotateEventData next = new RotateEventData();
        next.setBinlogFilename("binlog.000002");
        next.setBinlogPosition(4);
        log(event(EventType.ROTATE, next));
        assertThat(mark().position()).isEqualTo(new Position(1, 2, 4, 0));
    }

    @Test
    void aTransactionThatWasReadOnAnotherServerIsSkipped() {
        transaction(5);
        transaction(8);
        transaction(6);

        assertThat(capture.changes()).containsExactly("insert {id=8}", "insert {id=6}");
        assertThat(mark().state()).isEqualTo(SERVER + ":1-6:8-8");
    }

    @Test
    void anAnonymousTransactionMakesTheGtidsUnknown() {
        log(event(EventType.ANONYMOUS_GTID, null), query("BEGIN"), query("COMMIT"));
        transaction(5);

        assertThat(capture.changes()).containsExactly("insert {id=5}");
        assertThat(mark().state()).isNull();
    }

    @Test
    void xaRowsCountAtTheirCommitEvenAcrossARestart() {
        prepare(6, false);
        transaction(7);
        assertThat(capture.changes()).containsExactly("insert {id=7}");
        assertThat(mark().resume()).isEqualTo(at(0));

        capture.restart();
        resume(null);
        prepare(6, false);
        transaction(7);
        log(gtid(8), query("XA COMMIT x"));

        assertThat(capture.changes()).containsExactly("insert {id=7}", "insert {id=6}");
        assertThat(capture.rows().get(1).position()).isEqualTo(at(110).atRow(2));
        assertThat(mark().resume()).isEqualTo(at(130));
        assertThat(capture.effects()).isEmpty();
    }

    @Test
    void anXaRollbackDropsItsRowsAndAOnePhaseCommitDoesNotWait() {
        prepare(6, false);
        log(gtid(7), query("XA ROLLBACK x"));
        prepare(8, true);

        assertThat(capture.changes()).containsExactly("insert {id=8}");
        assertThat(mark().resume()).isEqualTo(at(offset));
    }

    @Test
    void theCommitOfAnUnseenXaTransactionHoldsTheTable() {
        log(gtid(6), query("XA COMMIT x"));
        assertThat(capture.effects()).containsExactly(Kind.LOG_INCOMPLETE);
    }

    @Test
    void rowsThatWereLoggedAndRolledBackHoldTheTable() {
        begin(6);
        log(insert(TABLE_ID, 6), query("ROLLBACK TO a"));
        assertThat(mark().position()).isEqualTo(at(0));
        commit();
        assertThat(capture.effects()).containsExactly(Kind.LOG_INCOMPLETE);
    }

    @Test
    void aPartialRowIsKeptAsBytesAndHoldsTheTable() {
        begin(6);
        log(insert(TABLE_ID, 6, false));
        commit();

        assertThat(capture.rows())
                .singleElement()
                .satisfies(event -> assertThat(event.row()).containsOnlyKeys("@log"));
        assertThat(capture.effects()).containsExactly(Kind.LOG_INCOMPLETE);
    }

    @Test
    void rowsOfAnotherShapeAreNotDecoded() {
        log(gtid(6), query("BEGIN"), map(TABLE_ID, ColumnType.FLOAT), insert(TABLE_ID, 6));
        commit();

        assertThat(capture.rows())
                .singleElement()
                .satisfies(event -> assertThat(event.row()).containsOnlyKeys("@log"));
        assertThat(capture.effects()).containsExactly(Kind.UNKNOWN);
    }

    @Test
    void aTableIdIsForgottenWithItsTransaction() {
        transaction(6);
        log(gtid(7), query("BEGIN"), insert(TABLE_ID, 0), map(TABLE_ID + 1, ColumnType.LONG), insert(TABLE_ID + 1, 7));
        commit();

        assertThat(capture.changes()).containsExactly("insert {id=6}", "insert {id=7}");
    }

    private void unreadable(int number) {
        inCatalog = BinlogEvents.shape("int");
        log(gtid(number), query("ALTER TABLE shop.orders FOLD"));
    }

    @Test
    void theCatalogStandsInForAnUnreadableStatementUntilTheLogReachesIt() {
        unreadable(6);
        unreadable(7);
        transaction(8);
        capture.mark();
        capture.restart();
        assertThat(capture.stream().unknownTables()).containsExactly(InMemoryCapture.TABLE);
        capture.stream().expect(new SourceLog.Sighting(InMemoryCapture.TABLE, at(0), inCatalog));
        capture.stream().exclusively(capture.stream()::settle);

        assertThat(capture.stream().shapeOf(InMemoryCapture.TABLE)).isEqualTo(inCatalog);
        assertThat(capture.changes()).containsExactly("insert {id=8}");
        assertThat(capture.effects()).containsExactly(Kind.TABLE_REWRITTEN, Kind.TABLE_REWRITTEN);
    }

    @Test
    void rowsBetweenAnUnreadableStatementAndTheNextMayHaveHadOtherColumns() {
        unreadable(6);
        transaction(7);
        log(gtid(8), query("ALTER TABLE shop.orders COMMENT 'no column'"));
        assertThat(capture.effects()).containsExactly(Kind.TABLE_REWRITTEN);
        log(gtid(9), query("ALTER TABLE shop.orders MODIFY id INT FIRST"));
        assertThat(capture.effects()).containsExactly(Kind.TABLE_REWRITTEN, Kind.UNKNOWN);
    }

    @Test
    void aNewTableGetsItsDatabasesCharacterSetOfThatTimeEvenAfterARestart() {
        log(gtid(6), query("ALTER DATABASE shop CHARACTER SET latin1"));
        capture.mark();
        capture.restart();
        resume(SERVER + ":1-6");
        log(gtid(7), query("CREATE TABLE shop.shadow (v TEXT)"), gtid(8), query("ALTER DATABASE shop CHARSET utf8mb4"));
        assertThat(capture.stream()
                        .shapeOf(new TableName("shop", "shadow"))
                        .columns()
                        .get(0)
                        .type())
                .isEqualTo("text character set latin1");
    }
}
