package dev.accrete.system;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.text.Json;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A value reads the same whether it came by bootstrap or by log, and as the server itself prints it. */
class ValuesIT extends OnSharedProject {
    private void copyBothWays(String columns, List<String> rows) {
        source.sql("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, " + columns + ")");
        String insert = "INSERT INTO t VALUES "
                + rows.stream().map(row -> "(NULL, " + row + ")").collect(joining(", "));
        source.onboard(insert).assertCurrent().sync(insert).assertCurrent();
    }

    @Test
    void numbersTimesAndBytes() {
        copyBothWays(
                "a TINYINT UNSIGNED, b MEDIUMINT, c BIGINT UNSIGNED, d DECIMAL(65,30), e DECIMAL(10,10), f FLOAT, g DOUBLE, h BIT(12), i BINARY(3),"
                        + " j TIME(1), k TIME(4), l TIME(6), m TIME, n DATETIME(3), o TIMESTAMP(5) NULL, p DATE, q POINT, r CHAR(255), s SET('', 'x', '😀'), u ENUM('😀', '?')",
                List.of(
                        "255, -8388608, 18446744073709551615, -1e-30, 0.0000000001, 1.2345678, 5e-324, 2049, x'01', '-00:00:00.1', '-838:59:58.9999',"
                                + " '-01:02:03.000004', '-00:00:01', '0001-01-01 00:00:00.001', '2038-01-19 03:14:07.99999', '1582-10-10', POINT(1, 2), 'é ', 7, 1",
                        "0, 1, 0, 0, 0, 16777216, -1.7976931348623157e308, 0, x'', '00:00:00', '838:59:59', '10:00:00.5', '100:00:00',"
                                + " '9999-12-31 23:59:59.999', '1970-01-01 00:00:01', '9999-12-31', NULL, REPEAT('😀', 255), 2, 2"));
    }

    @Test
    void jsonToTheLetter() {
        Random random = new Random(3);
        String doubles = random.longs(300)
                .mapToDouble(Double::longBitsToDouble)
                .filter(Double::isFinite)
                .mapToObj(number -> "CAST('" + number + "' AS DOUBLE)")
                .collect(joining(", "));
        String nearOne = IntStream.range(-20, 22)
                .mapToObj(power -> "1e" + power + ", -1.2345678901234567e" + power + ", 1.5e" + power)
                .collect(joining(", "));
        copyBothWays(
                "doc JSON, n INT AS (JSON_LENGTH(doc)), INDEX ((CAST(doc->'$.ids' AS UNSIGNED ARRAY)))",
                Stream.of(
                                "JSON_ARRAY(" + doubles + ")",
                                "JSON_ARRAY(" + nearOne + ", 5e-324, 0e0, 2e23)",
                                "JSON_OBJECT('ids', JSON_ARRAY(1, 2), 'k\"\\\\', CONCAT('é😀/', CHAR(1, 8, 9, 10, 12, 13, 31, 127 USING utf8mb4)), '', JSON_OBJECT())",
                                "JSON_ARRAY(REPEAT('x', 70000), 4294967295, CAST(4294967295 AS UNSIGNED), CAST(7 AS UNSIGNED), -2147483648, 18446744073709551615, TRUE, NULL)",
                                "JSON_ARRAY(0.50, -12345678901234567890.1, CAST('-01:02:03.5' AS TIME(1)), DATE '2020-01-02', TIMESTAMP '2020-01-02 03:04:05.6', x'FF00', REPEAT(x'AB', 100))",
                                "'null'",
                                "'\"text\"'")
                        .map(document -> document + ", DEFAULT")
                        .toList());
    }

    @Test
    void everyCharacterSet() {
        List<String> sets = source.server.strings(
                "SELECT character_set_name FROM information_schema.character_sets WHERE character_set_name <> 'binary'");
        String text = "\uFEFFaZ~\\\\ é€™ßЖωשع数据ｱ・髙−한글😀 ";
        copyBothWays(
                sets.stream()
                        .map(set ->
                                "v_" + set + " VARCHAR(40) CHARSET " + set + ", c_" + set + " CHAR(40) CHARSET " + set)
                        .collect(joining(", ")),
                List.of(String.join(", ", Collections.nCopies(2 * sets.size(), "'" + text + "'"))));
    }

    @Test
    void whatIcebergCannotHoldIsNullAndCountedAndInAKeyHolds() {
        source.sql(
                "CREATE TABLE t (day DATE PRIMARY KEY, d DATE, kept DATE)",
                "INSERT INTO t VALUES ('2024-01-01', '0000-00-00', '0000-00-00')");
        source.sink("columns: {kept: {convert: string}}")
                .onboard()
                .sync("INSERT INTO t VALUES ('2024-01-02', '2024-05-00', '2024-05-00')");
        List<String> rows = List.of("day|d|kept", "2024-01-01|null|0000-00-00", "2024-01-02|null|2024-05-00");
        assertThat(Rows.ofLake(source.base())).isEqualTo(rows);
        assertThat(source.status().unrepresentableValues()).isEqualTo(2);
        assertThat(source.status().findings()).extracting(Finding::rule).containsExactly(Rule.UNREPRESENTABLE_VALUE);
        assertThat(source.accrete.succeed("verify", source.name))
                .contains("2 rows, but for\n  d: 2 values of the source")
                .doesNotContain("kept");
        source.sync("INSERT INTO t VALUES ('0000-00-00', NULL, NULL)").assertHeld("no-key", rows);
    }

    @Test
    void onlyCommittedWorkArrivesHoweverItWasLogged() {
        source.onboard(TABLE, ROWS);
        source.sql(
                "XA START 'undone'", "DELETE FROM t", "XA END 'undone'", "XA PREPARE 'undone'", "XA ROLLBACK 'undone'");
        source.sql("XA START 'quick'", "UPDATE t SET n = 1", "XA END 'quick'", "XA COMMIT 'quick' ONE PHASE");
        source.sql(
                "BEGIN",
                "UPDATE t SET id = id + 1 ORDER BY id DESC",
                "SAVEPOINT s",
                "DELETE FROM t",
                "ROLLBACK TO s",
                "COMMIT");
        source.sql(
                "SET binlog_transaction_compression = ON",
                "INSERT INTO t VALUES (9, 9, 'compressed')",
                "REPLACE INTO t VALUES (2, NULL, NULL)");
        source.sync("FLUSH BINARY LOGS").assertCurrent();
    }

    @Test
    void aValueLargerThanOnePacketPasses() {
        source.onboard("CREATE TABLE t (id INT PRIMARY KEY, body LONGTEXT)")
                .sync("INSERT INTO t VALUES (1, REPEAT('0123456789', 2000000))");
        assertThat(Rows.column(source.base(), "body").equals(List.of("0123456789".repeat(2_000_000))))
                .isTrue();
    }

    @Test
    void queryPrintsEachFormatAndOnlyReads() {
        source.onboard(TABLE, "INSERT INTO t VALUES (1, NULL, 'a,\"b\"'), (2, 2, '')");
        String sql = "SELECT * FROM " + source.name + " ORDER BY id";
        assertThat(source.accrete.succeed("query", sql)).isEqualTo("id  n     note\n1   NULL  a,\"b\"\n2   2\n");
        assertThat(source.accrete.succeed("query", "--format", "csv", sql))
                .isEqualTo("id,n,note\n1,,\"a,\"\"b\"\"\"\n2,2,\"\"\n");
        assertThat(Json.read(source.accrete.succeed("query", "--format", "json", sql), JsonNode.class))
                .hasToString("[{\"id\":1,\"n\":null,\"note\":\"a,\\\"b\\\"\"},{\"id\":2,\"n\":2,\"note\":\"\"}]");
        String formula = "SELECT '=1+1' AS a, -5 AS b";
        assertThat(source.accrete.call("query", "--format", "csv", formula).error())
                .contains("1 cell", "--format spreadsheet");
        assertThat(source.accrete.succeed("query", "--format", "spreadsheet", formula))
                .isEqualTo("\uFEFFa,b\n'=1+1,-5\n");
        for (String refused : List.of(
                "DELETE FROM " + source.name,
                "WITH x AS (SELECT 5, 5, '') INSERT INTO " + source.name + " SELECT * FROM x",
                "SELECT * FROM no.such")) {
            assertThat(source.accrete.call("query", refused).exitCode())
                    .as(refused)
                    .isEqualTo(2);
        }
        source.assertCurrent();
    }
}
