package dev.accrete.source.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.Generator;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.types.TypeChange;
import dev.accrete.source.SourceDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MySqlDatabaseIT {
    /** Types with values at their edges. */
    private static final Map<String, String> EDGES = """
            tinyint: -128, 127
            tinyint unsigned: 0, 255
            int: -2147483648, 2147483647
            int unsigned: 4294967295
            bigint: -9223372036854775808
            bigint unsigned: 18446744073709551615
            decimal(6,2): -9999.99, 0.1
            decimal(25,0): 1
            decimal(25,2): 1
            decimal(40,2): -0.01
            decimal(65,2): 1
            float: 0.1, 1.2345678, 16777216, 3.4e38
            float(7,2): 0.1, 99999.99
            double(12,2): 0.1, 1234567890.12
            float unsigned: 0.1
            double: 1
            bit(4): 15
            bit(8): 255
            char(3): 'a ', ' é', '😀😀😀'
            char(9): 'x'
            varchar(3): 'a  ', '😀😀😀'
            varchar(9) character set latin1: x'8081E9FF20'
            varchar(9) character set gbk: '数据 '
            varchar(9) character set utf8mb3: '€€€'
            varchar(9) character set utf16: '😀 '
            varchar(300): 'x'
            tinytext character set latin1: REPEAT('€', 255)
            tinytext: REPEAT('a', 255)
            text: 'x'
            enum('1','2','a'): 1, 2, 3, 'none of them'
            enum('a','2','x','1'): 'x'
            set('a','b'): '', 'b,a'
            set('a','x','b'): 'x'
            binary(2): x'', x'0100'
            varbinary(2): x'00', x'2020'
            blob: x'00'
            time: '-838:59:59'
            time(3): '-00:00:00.5'
            time(6): 1
            datetime: '0000-00-00', '9999-12-31 23:59:59'
            datetime(6): '2024-01-01'
            timestamp: 0, '2038-01-19 03:14:07'
            timestamp(3): '2024-01-01'
            point: POINT(1, 2)
            geometry: POINT(1, 2)
            """.lines()
            .map(line -> line.split(": ", 2))
            .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1], (a, b) -> a, LinkedHashMap::new));

    private final MySqlConnection server = TestServer.connect();
    private final TableName table = TestServer.table(server, "t");
    private final SourceDatabase source = SourceDatabase.open(server.endpoint());

    @AfterEach
    void disconnect() {
        server.close();
        source.close();
    }

    private List<Map<String, Object>> read(List<String> after, List<String> through) {
        Shape shape = source.describe(table).orElseThrow();
        TableConfig config = new TableConfig(new TableId("main", table), "t", Dialect.MYSQL, Sink.NONE, Sensitive.NONE);
        String select = Generator.generate(config, Contract.first(Dialect.MYSQL, table, shape), Settings.Topics.DEFAULT)
                .read();
        List<Map<String, Object>> rows = new ArrayList<>();
        source.reader(table, shape).read(select, shape.key(), after, through).forEachRemaining(rows::add);
        return rows;
    }

    /** The table stands in for TiDB's list of DDL jobs. */
    @Test
    void aFlashbackIsFoundAmongTheNewestJobs() {
        server.execute("CREATE TABLE t (job_id BIGINT, job_type VARCHAR(64))");
        server.execute("INSERT INTO t VALUES (9, 'add column'), (8, 'flashback cluster'), (7, 'flashback cluster')");
        Flashbacks flashbacks = new Flashbacks(server, table.quoted());

        assertThat(flashbacks.last(1)).isZero();
        assertThat(flashbacks.last(Long.MAX_VALUE)).isEqualTo(8);
        assertThat(new Flashbacks(server).last(1)).isZero();
    }

    /** The server is the judge of the classifier: no strict mode stands between a wrong verdict and the values. */
    @Test
    void everyWideningKeepsEveryValue() {
        int widenings = 0;
        for (Map.Entry<String, String> from : EDGES.entrySet()) {
            List<String> targets = EDGES.keySet().stream()
                    .filter(to -> Dialect.MYSQL.types().compare(from.getKey(), to) == TypeChange.WIDEN)
                    .toList();
            if (targets.isEmpty()) {
                continue;
            }
            Function<IntFunction<String>, String> each =
                    part -> IntStream.range(0, targets.size()).mapToObj(part).collect(joining(", "));
            server.execute("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, "
                    + each.apply(i -> "c" + i + " " + from.getKey()) + ")");
            for (String value : from.getValue().split(", (?![^(]*\\))", -1)) {
                server.execute("INSERT INTO t VALUES (NULL, " + each.apply(i -> value) + ")");
            }
            String before = read(List.of(), List.of()).toString();
            server.execute("ALTER TABLE t " + each.apply(i -> "MODIFY c" + i + " " + targets.get(i)));
            assertThat(read(List.of(), List.of()))
                    .as(from.getKey() + " to " + targets)
                    .hasToString(before);
            server.execute("DROP TABLE t");
            widenings += targets.size();
        }
        assertThat(widenings).isGreaterThan(60);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            k BIGINT UNSIGNED, PRIMARY KEY (k)                          | 18446744073709551615 - n * n                     | 11
            k DECIMAL(30,2) ZEROFILL, PRIMARY KEY (k)                   | 1234567890123456789012 + n / 100                 | 11
            k VARCHAR(20), PRIMARY KEY (k)                              | CONCAT(ELT(n % 4 + 1, 'a', 'Ä''', 'B', '😀'), n) | 11
            k VARCHAR(20) COLLATE latin1_german2_ci, PRIMARY KEY (k)    | CONCAT(ELT(n % 3 + 1, 'ae', 'ä', 'Z'), n)        | 11
            k BINARY(16), PRIMARY KEY (k)                               | UNHEX(LEFT(SHA2(n, 256), 32))                    | 11
            k DATETIME(6), PRIMARY KEY (k, n)                           | FROM_UNIXTIME(n DIV 30 + 0.5)                    | 11
            k ENUM('z','a'), PRIMARY KEY (k, n)                         | n % 2 + 1                                        | 1
            """)
    void rangesOfAnyKeyCoverEachRowOnce(String key, String value, int expectedRanges) {
        server.execute("CREATE TABLE t (n INT NOT NULL, " + key + ")");
        server.execute(
                "INSERT INTO t WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 105) SELECT n, "
                        + value + " FROM s");
        Shape shape = source.describe(table).orElseThrow();
        List<Object> seen = new ArrayList<>();
        List<String> after = List.of();
        int ranges = 0;
        do {
            List<String> through = source.reader(table, shape).boundary(shape.key(), after, 10);
            read(after, through).forEach(row -> seen.add(row.get("n")));
            after = through;
            ranges++;
        } while (!after.isEmpty());
        assertThat(seen)
                .containsExactlyInAnyOrderElementsOf(
                        LongStream.rangeClosed(1, 105).boxed().toList());
        assertThat(ranges).isEqualTo(expectedRanges);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sql_select_limit = 1",
                "max_join_size = 1",
                "sql_quote_show_create = OFF",
                "group_concat_max_len = 4",
                "sql_mode = 'ANSI,PAD_CHAR_TO_FULL_LENGTH'",
                "time_zone = '+05:30'",
                "autocommit = OFF"
            })
    void theServersSettingsChangeNothingThatIsRead(String setting) {
        server.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, parent_id INT, c CHAR(4) DEFAULT 'a', at TIMESTAMP DEFAULT '2027-01-14',"
                        + " FOREIGN KEY (parent_id) REFERENCES t (id) ON DELETE CASCADE)");
        server.execute("INSERT INTO t (id) VALUES (1), (2), (3)");
        List<Object> usual = shapeAndRows(source);
        server.execute("SET GLOBAL " + setting);
        try (SourceDatabase other = SourceDatabase.open(server.endpoint())) {
            assertThat(shapeAndRows(other)).hasSize(4).isEqualTo(usual);
        } finally {
            server.execute("SET GLOBAL " + setting.replaceFirst("=.*", "= DEFAULT"));
        }
    }

    private List<Object> shapeAndRows(SourceDatabase database) {
        Shape shape = database.describe(table).orElseThrow();
        List<Object> all = new ArrayList<>(List.of(shape));
        String columns = shape.columns().stream()
                .map(column -> Dialect.MYSQL.types().select(column.name(), column.type()))
                .collect(Collectors.joining(", "));
        database.reader(table, shape)
                .read("SELECT " + columns + " FROM " + table.quoted(), shape.key(), List.of(), List.of())
                .forEachRemaining(all::add);
        return all;
    }

    @Test
    void aCommentThatEndedUpInThePasswordIsNamed() {
        Endpoint root = server.endpoint();
        assertThatThrownBy(() -> SourceDatabase.open(root.withPassword(root.password() + " # production")))
                .isInstanceOfSatisfying(
                        AccreteException.class,
                        refusal -> assertThat(refusal.help()).contains("give a comment a line of its own"));
    }

    @Test
    void aWritableReplicaMustLogWhatItApplies(@TempDir Path folder) throws IOException, InterruptedException {
        try (ScratchMySql replica = ScratchMySql.start(folder, progress -> {}, "--log-slave-updates=OFF");
                MySqlConnection admin = new MySqlConnection(replica.endpoint())) {
            MySqlReadiness.check(admin);
            admin.execute("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = "
                    + server.endpoint().port());
            assertThatThrownBy(() -> MySqlReadiness.check(admin))
                    .hasMessageContaining("a replica that does not log what it applies");
        }
    }

    @Test
    void anAccountWithTheLeastGrantsSeesCascadesAndIsToldOfHiddenColumns() {
        server.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES t (id) ON DELETE RESTRICT ON UPDATE CASCADE)");
        server.execute("CREATE TABLE partly (id INT PRIMARY KEY, hidden INT)");
        server.execute("CREATE USER least IDENTIFIED BY 'least'");
        server.execute("GRANT SELECT ON t TO least");
        server.execute("GRANT SELECT (id) ON partly TO least");
        server.execute("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO least");
        Endpoint root = server.endpoint();
        try (SourceDatabase least =
                SourceDatabase.open(new Endpoint(Dialect.MYSQL, root.host(), root.port(), "least", "least"))) {
            least.checkReady();
            assertThat(least.describe(table)).isEqualTo(source.describe(table));
            assertThatThrownBy(() -> least.describe(TestServer.table(server, "partly")))
                    .hasMessageContaining("may not read all of");
        }
        boolean logged = new MySqlCatalog(server).logsCascades();
        assertThat(source.describe(table).orElseThrow().cascades()).isEqualTo(logged ? List.of() : List.of("t_ibfk_1"));
    }
}
