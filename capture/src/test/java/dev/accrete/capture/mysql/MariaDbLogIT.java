package dev.accrete.capture.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.InMemoryCapture;
import dev.accrete.capture.SourceLog;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.mysql.Binlog;
import dev.accrete.source.mysql.MySqlCatalog;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.ScratchMySql;
import dev.accrete.source.mysql.binlog.BinlogReader;
import dev.accrete.source.mysql.binlog.TextDecoders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads a real MariaDB's log, and requires that its events lead to the rows that a query gives. */
class MariaDbLogIT {
    private static final TableName TABLE = InMemoryCapture.TABLE;
    private static ScratchMySql mariaDb;

    private final MySqlConnection server = new MySqlConnection(mariaDb.endpoint());
    private final MySqlCatalog catalog = new MySqlCatalog(server);
    private final Binlog binlog = new Binlog(server, catalog);
    private InMemoryCapture capture;
    private Binlog.Place from;

    @BeforeAll
    static void start() throws IOException, InterruptedException {
        mariaDb = ScratchMySql.startMariaDb(Files.createTempDirectory(Path.of("target"), "mariadb"));
    }

    @AfterAll
    static void stop() {
        mariaDb.close();
    }

    @AfterEach
    void disconnect() {
        server.execute("SET GLOBAL log_bin_compress = OFF, GLOBAL binlog_row_metadata = FULL");
        server.close();
    }

    /** The last statement creates the table. */
    private void follow(String... setUp) {
        sql("CREATE OR REPLACE DATABASE shop", "USE shop");
        sql(setUp);
        from = binlog.end();
        capture = InMemoryCapture.following(catalog.describe(TABLE).orElseThrow(), from.in(1), Map.of());
    }

    private void sql(String... statements) {
        List.of(statements).forEach(server::execute);
    }

    private void read() {
        read("", event -> {});
    }

    private void read(String gtids, Consumer<Event> edit) {
        ChangeStream stream = capture.stream();
        TextDecoders texts = new TextDecoders(server);
        BinlogTransactions transactions = new BinlogTransactions(
                stream,
                new Statements(
                        stream,
                        Statements.Server.of(server, server.version()),
                        catalog,
                        texts,
                        table -> new SourceLog.Sighting(
                                table,
                                binlog.end().in(1),
                                catalog.describe(table).orElse(null))),
                new RowEvents(stream, texts),
                new Cascades(stream, catalog, texts),
                new MariaDbGtidTracker(gtids),
                from.in(1),
                from.in(1));
        List<Event> events = new ArrayList<>();
        new BinlogReader(server, from).readWhile(events::add);
        events.forEach(edit.andThen(event -> stream.exclusively(() -> transactions.accept(event))));
        assertThat(stream.position()).isEqualTo(binlog.end().in(1));
    }

    private void assertEventsGiveTheRows() {
        Map<Object, Map<String, Object>> replayed = new HashMap<>();
        for (RowEvent event : capture.rows()) {
            Object id = event.row().get("id");
            Map<String, Object> before = new HashMap<>(event.row());
            before.putAll(event.old());
            assertThat(replayed.remove(id)).isEqualTo(event.operation() == RowEvent.Operation.INSERT ? null : before);
            if (event.operation() != RowEvent.Operation.DELETE) {
                replayed.put(id, new HashMap<>(event.row()));
            }
        }
        Shape shape = catalog.describe(TABLE).orElseThrow();
        String select = shape.columns().stream()
                .map(column -> Dialect.MARIADB.types().select(column.name(), column.type()))
                .collect(joining(", ", "SELECT ", " FROM shop.orders "));
        Map<Object, Map<String, Object>> selected = new HashMap<>();
        try (SourceDatabase source = SourceDatabase.open(mariaDb.endpoint())) {
            source.reader(TABLE, shape)
                    .read(select, List.of("id"), List.of(), List.of())
                    .forEachRemaining(row -> selected.put(row.get("id"), new HashMap<>(row)));
        }
        assertThat(replayed).isNotEmpty().isEqualTo(selected);
        assertThat(capture.effects()).doesNotContain(Effect.Kind.UNKNOWN, Effect.Kind.LOG_INCOMPLETE);
    }

    @Test
    void identifiersAreSpelledAsTheServerSpellsThem() {
        follow(
                "CREATE TABLE orders (id INT PRIMARY KEY, u UUID, v4 INET4, v6 INET6, note VARCHAR(5) CHARSET latin1, j JSON)");
        // Each address has zeros in another choice of its eight groups.
        for (int id = 0; id < 512; id++) {
            int zeros = id;
            String hex = IntStream.range(0, 8)
                    .mapToObj(group -> (zeros >> group & 1) == 0 ? "0000" : zeros < 256 ? "ffff" : "1a0" + group)
                    .collect(joining());
            server.execute("INSERT INTO orders VALUES (%d, x'%s', x'%s', x'%s', 'é', '{\"b\":  1}')"
                    .formatted(
                            id, hex.replace("ffff", "1b9c").replace("1b9c1b9c", "11ee80ab"), hex.substring(24), hex));
        }
        read();

        assertEventsGiveTheRows();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ") WITH SYSTEM VERSIONING",
                ", UNIQUE (note)) WITH SYSTEM VERSIONING",
                ", s TIMESTAMP(6) AS ROW START, e TIMESTAMP(6) AS ROW END INVISIBLE, PERIOD FOR SYSTEM_TIME (s, e)) WITH SYSTEM VERSIONING",
                ", UNIQUE (note), twice INT AS (id * 2), half TEXT AS (LEFT(note, 2)), later INT AS (id + 1) PERSISTENT)"
            })
    void hiddenColumnsAndPastVersionsAreLeftOut(String rest) {
        follow("CREATE TABLE orders (id INT PRIMARY KEY, note TEXT" + rest);
        sql(
                "INSERT INTO orders (id, note) VALUES (1, 'one'), (2, 'two'), (3, 'three'), (4, 'four')",
                "UPDATE orders SET note = 'uno' WHERE id = 1",
                "UPDATE orders SET id = 9 WHERE id = 2",
                "DELETE FROM orders WHERE id = 3",
                "REPLACE INTO orders (id, note) VALUES (4, 'vier')",
                rest.contains("VERSIONING") ? "DELETE HISTORY FROM orders" : "DO 0");
        read();

        assertEventsGiveTheRows();
    }

    @Test
    void hiddenColumnsComeAndGoAndStayLast() {
        follow("SET system_versioning_alter_history = KEEP", "CREATE TABLE orders (id INT PRIMARY KEY, note TEXT)");
        int id = 0;
        for (String clause : List.of(
                "ADD UNIQUE k (note)", "ADD SYSTEM VERSIONING", "ADD n INT", "DROP KEY k", "DROP SYSTEM VERSIONING")) {
            id++;
            sql("ALTER TABLE orders " + clause, "INSERT INTO orders (id) VALUES (" + id + ")", "DELETE FROM orders");
        }
        sql("INSERT INTO orders VALUES (9, 'last', 1)");
        read();

        assertThat(capture.rows()).hasSize(11);
        assertEventsGiveTheRows();
    }

    @Test
    void withoutNamesInTheLogAHiddenColumnHoldsItsTable() {
        follow(
                "SET GLOBAL binlog_row_metadata = NO_LOG",
                "CREATE TABLE orders (id INT PRIMARY KEY) WITH SYSTEM VERSIONING");
        sql("INSERT INTO orders VALUES (1)");
        read();

        assertThat(capture.effects()).contains(Effect.Kind.UNKNOWN);
    }

    @Test
    void compressedEventsAndColumnsAreRead() {
        follow(
                "SET GLOBAL log_bin_compress = ON, GLOBAL log_bin_compress_min_len = 10",
                IntStream.range(0, 300)
                        .mapToObj(n -> ", n" + n + " INT")
                        .collect(joining("", "CREATE TABLE orders (id INT PRIMARY KEY", ")")));
        sql(
                "ALTER TABLE orders ADD v VARCHAR(255) COMPRESSED CHARSET latin1, ADD t TEXT COMPRESSED, ADD b BLOB COMPRESSED",
                "INSERT INTO orders (id, v, t, b) VALUES (1, '', '', ''), (2, 'é', 'é', 'x'), (3, NULL, NULL, NULL)",
                "INSERT INTO orders (id, v, t, b) VALUES (4, REPEAT('é', 255), REPEAT('😀', 9000), REPEAT('x', 300))",
                "SET column_compression_zlib_wrap = ON",
                "UPDATE orders SET t = REPEAT('y', 500) WHERE id = 2",
                "DELETE FROM orders WHERE id = 3");
        read();

        assertThat(server.query("SHOW BINLOG EVENTS IN ? FROM " + from.offset(), row -> row.getString(3), from.file()))
                .contains(
                        "Query_compressed",
                        "Write_rows_compressed_v1",
                        "Update_rows_compressed_v1",
                        "Delete_rows_compressed_v1");
        assertEventsGiveTheRows();
    }

    @Test
    void xaAndTwoPhaseAltersCountOnlyOnceTheyAreCommitted() {
        follow("SET binlog_alter_two_phase = ON", "CREATE TABLE orders (id INT PRIMARY KEY)");
        sql("ALTER TABLE orders ADD n INT, ADD s TIMESTAMP");
        sql(
                "XA START 'Zz'",
                "INSERT INTO orders (id, n) VALUES (1, 1), (2, 1)",
                "XA END 'Zz'",
                "XA PREPARE 'Zz'",
                "XA COMMIT 'Zz'");
        sql("XA START 'b'", "INSERT INTO orders (id) VALUES (3)", "XA END 'b'", "XA PREPARE 'b'", "XA ROLLBACK 'b'");
        assertThatThrownBy(() -> sql("ALTER TABLE orders DROP s, ADD UNIQUE (n)"))
                .hasMessageContaining("Duplicate");
        read();

        assertThat(capture.schemaEvents()).hasSize(2);
        assertEventsGiveTheRows();
    }

    /** As MariaDB 11.4 sends them. */
    @Test
    void eventsInsideATransactionNeedNoPosition() {
        follow("CREATE TABLE orders (id INT PRIMARY KEY)");
        sql(
                "INSERT INTO orders VALUES (1), (2)",
                "BEGIN",
                "DELETE FROM orders WHERE id = 1",
                "INSERT INTO orders VALUES (3)",
                "COMMIT");
        read("", event -> {
            EventHeaderV4 header = event.getHeader();
            if (header.getEventType() == EventType.TABLE_MAP || EventType.isRowMutation(header.getEventType())) {
                header.setNextPosition(0);
            }
        });

        assertEventsGiveTheRows();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            7-1-11 awaiting 7-1-11 | 3 4     | false
            7-1-9 awaiting 7-1-9   | 1 2 3 4 | false
            7-1-8 awaiting 7-1-8   | 1 2 3 4 | true
            7-1-50                 | 1 2 3 4 | false
            """)
    void onlyAfterAFailoverIsALowNumberARepeat(String gtids, String ids, boolean gap) {
        follow("CREATE TABLE orders (id INT PRIMARY KEY)");
        sql("SET gtid_domain_id = 7");
        int id = 0;
        for (int number : List.of(10, 11, 12, 3)) {
            sql("SET gtid_seq_no = " + number, "INSERT INTO orders VALUES (" + ++id + ")");
        }
        read(gtids, event -> {});

        assertThat(capture.rows().stream().map(row -> row.row().get("id").toString()))
                .containsExactly(ids.split(" ", -1));
        assertThat(capture.effects().contains(Effect.Kind.LOG_INCOMPLETE)).isEqualTo(gap);
    }

    @ParameterizedTest
    @CsvSource({"UPDATE parents SET n = 1, 0", "DELETE FROM parents, 1"})
    void aDeleteFromAVersionedParentCascades(String change, int cascades) {
        follow(
                "CREATE TABLE parents (id INT PRIMARY KEY, n INT) WITH SYSTEM VERSIONING SELECT 1 AS id",
                "CREATE TABLE orders (id INT PRIMARY KEY REFERENCES parents (id) ON DELETE CASCADE)");
        sql("INSERT INTO orders VALUES (1)", change);
        read();
        capture.mark();

        assertThat(capture.journal().table(TABLE).tail().cascades()).hasSize(cascades);
    }

    @Test
    void aReadKnowsItsPlaceInTheLogAndSeesTheCurrentRows() {
        follow("CREATE TABLE orders (id INT PRIMARY KEY) WITH SYSTEM VERSIONING");
        sql("SET GLOBAL system_versioning_asof = NOW(6)", "INSERT INTO orders VALUES (1)", "FLUSH BINARY LOGS");
        try (SourceDatabase source = SourceDatabase.open(mariaDb.endpoint())) {
            source.checkReady();
            Position pinned = source.pin(TABLE, 1);
            Position end = binlog.end().in(1);
            sql("INSERT INTO orders VALUES (2)");

            assertThat(pinned).isGreaterThan(from.in(1)).isLessThanOrEqualTo(end);
            assertThat(source.reader(TABLE, source.describe(TABLE).orElseThrow())
                            .read("SELECT id FROM shop.orders ", List.of("id"), List.of(), List.of()))
                    .toIterable()
                    .containsExactly(Map.of("id", 1L));
        } finally {
            sql("SET GLOBAL system_versioning_asof = DEFAULT");
        }
    }
}
