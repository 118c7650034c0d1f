package dev.accrete.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowLookupIT {
    private final MySqlConnection server = TestServer.connect();
    private final TableName table = TestServer.table(server, "t");

    @AfterEach
    void disconnect() {
        server.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            BIGINT UNSIGNED                    | 18446744073709551614       | 18446744073709551615
            DECIMAL(30,2)                      | 12345678901234567890.01    | 12345678901234567890.02
            FLOAT                              | 0.1                        | 0.2
            VARCHAR(9) CHARACTER SET latin1    | 'é''?'                     | 'z'
            VARCHAR(9)                         | 'a\\\\😀'                  | 'z'
            BINARY(3)                          | x'275c'                    | x'ff'
            BIT(12)                            | 258                        | 259
            ENUM('2','1')                      | '2'                        | '1'
            YEAR                               | 0                          | 2000
            TIME(3)                            | '-838:00:00.5'             | '00:00:00'
            DATETIME(6)                        | '2024-01-02 03:04:05.6'    | '2024-01-02 03:04:05.600001'
            TIMESTAMP                          | '2024-01-02 03:04:05'      | '2024-01-02 03:04:06'
            """)
    void aKeyAsAReadGivesItFindsItsOwnRow(String type, String least, String other) {
        server.execute("CREATE TABLE t (`k?` " + type + " NOT NULL, n INT, doc JSON, PRIMARY KEY (`k?`, n))");
        server.execute("INSERT INTO t VALUES (" + least + ", 1, '\"é\"'), (" + other + ", 1, '2')");
        Shape shape = new MySqlCatalog(server).describe(table).orElseThrow();
        List<Column> key = shape.columns().subList(0, 2);
        List<List<Object>> keys = new ArrayList<>();
        new MySqlTableReader(server, table, shape)
                .read(
                        "SELECT "
                                + Dialect.MYSQL.types().select("k?", key.get(0).type()) + " FROM t ",
                        List.of(),
                        List.of(),
                        List.of())
                .forEachRemaining(row -> keys.add(List.of(row.get("k?"), 1L)));
        RowLookup lookup = new RowLookup(table, key, "doc");

        assertThat(lookup.read(server, keys.subList(0, 1))).isEqualTo(Map.of(keys.get(0), "\"é\""));
        assertThat(lookup.read(server, keys)).containsOnlyKeys(keys);
    }

    @Test
    void whatIsGoneIsLeftOut() {
        server.execute("CREATE TABLE t (id INT PRIMARY KEY, flag BOOLEAN)");
        server.execute("INSERT INTO t VALUES (0, 5), (500, NULL), (1100, -1)");
        RowLookup lookup = new RowLookup(table, List.of(new Column("id", "int", false)), "flag");
        List<List<Object>> keys =
                LongStream.range(0, 1200).mapToObj(List::<Object>of).toList();

        assertThat(lookup.read(server, keys)).isEqualTo(Map.of(List.of(0L), "5", List.of(1100L), "-1"));
        for (String statement :
                List.of("ALTER TABLE t DROP flag", "DROP TABLE t", "DROP DATABASE " + table.database())) {
            server.execute(statement);
            assertThat(lookup.read(server, keys)).as(statement).isEmpty();
        }
    }
}
