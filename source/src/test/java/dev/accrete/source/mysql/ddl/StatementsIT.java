package dev.accrete.source.mysql.ddl;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.rules.Classifier;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.text.YamlReader;
import dev.accrete.source.SqlConnection;
import dev.accrete.source.mysql.MySqlCatalog;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.TestServer;
import dev.accrete.source.mysql.ddl.LoggedStatement.Mode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each statement runs on a real server too, and the shape that it was followed to must be the catalog's. */
class StatementsIT {
    private static final String TABLE = """
            CREATE TABLE t (id INT PRIMARY KEY, a INT, b VARCHAR(10) NOT NULL, c CHAR(3), x TEXT CHARACTER SET latin1,
              f FLOAT, g DOUBLE AS (f * 2) STORED, h INT AS (a + 1) VIRTUAL)""";
    private static final List<String> DECLARATIONS =
            """
            TINYINT(1);BOOL;INT1;SMALLINT UNSIGNED;MIDDLEINT;INT(5) ZEROFILL;INTEGER SIGNED;INT8;DEC;NUMERIC(7);FIXED(9,2) UNSIGNED
            DECIMAL(65,30);FLOAT;FLOAT(10);FLOAT(30);FLOAT(7,2);REAL;DOUBLE PRECISION(12,2);FLOAT8;BIT;BIT(12);CHAR;CHARACTER(0);CHAR(5) BINARY
            CHAR(4) BYTE;CHAR(2) ASCII;CHAR(2) UNICODE;NCHAR(3);NATIONAL CHAR(3);NATIONAL VARCHAR(4);NVARCHAR(4);NCHAR VARYING(4);CHAR VARYING(6)
            VARCHAR(7) CHARSET utf8;VARCHAR(7) COLLATE latin1_bin;VARCHAR(7) NOT NULL COLLATE 'ascii_bin';VARCHAR(7) CHARACTER SET binary
            VARCHAR(20000);VARBINARY(70000);BINARY;VARBINARY(3);TINYBLOB;BLOB(10);BLOB(70000);LONG;LONG VARCHAR;LONG VARBINARY;TEXT(63);TEXT(64)
            TEXT(0);BLOB(0);ENUM(x'c3a9',0x62,b'01100011','pad  ');SET(x'e9','ж') CHARSET latin1;ENUM(x'61') CHARSET ucs2
            TINYTEXT;TEXT CHARSET binary;MEDIUMTEXT CHARSET utf16;LONGTEXT;ENUM('it''s','a,b ','\\\\n\\n',"q") CHARSET latin1;SET('😀','?')
            DATE;TIME(3);DATETIME(0);TIMESTAMP(6);TIMESTAMP NULL;YEAR(4);JSON;POINT;GEOMETRYCOLLECTION;GEOMCOLLECTION;INT NULL NOT NULL
            """.lines().flatMap(line -> Arrays.stream(line.split(";", -1))).toList();

    private final MySqlConnection server = TestServer.connect();
    private final MySqlCatalog catalog = new MySqlCatalog(server);
    private final TableName table = TestServer.table(server, "t");
    private final Map<TableName, Shape> shapes = new HashMap<>();

    private long sqlMode;
    private String timeZone;
    private boolean explicitTimestamps = true;

    private final KnownTables known = new KnownTables() {
        @Override
        public Set<TableName> followed() {
            return shapes.keySet();
        }

        @Override
        public Shape shapeOf(TableName name) {
            return shapes.get(name);
        }

        @Override
        public boolean ignoresCase() {
            return false;
        }

        @Override
        public MySqlCatalog catalog() {
            return catalog;
        }

        @Override
        public int serverVersion() {
            return server.version();
        }
    };

    @AfterEach
    void disconnect() {
        server.close();
    }

    /** Returns the rules for table t. */
    private String run(String sql) {
        server.execute(sql);
        Map<TableName, Change> changes = StatementInterpreter.interpret(
                new LoggedStatement(sql, table.database(), sqlMode, explicitTimestamps, List.of(table.database())),
                known);
        changes.forEach((name, change) -> shapes.compute(name, (key, old) -> change.after()));
        if (changes.containsKey(table)
                && changes.get(table).effects().toString().contains("could not be followed")) {
            assertThat(sql).as("the only kind that may be given up on").contains("CONVERT TO");
        }
        assertThat(Optional.ofNullable(shapes.get(table)).map(StatementsIT::comparable))
                .as(sql)
                .isEqualTo(catalog.describe(table).map(StatementsIT::comparable));
        TableConfig config = new TableConfig(new TableId("main", table), "t", Dialect.MYSQL, Sink.NONE, Sensitive.NONE);
        return !changes.containsKey(table)
                ? ""
                : Classifier.classify(config, changes.get(table)).stream()
                        .map(finding -> finding.rule().toString())
                        .distinct()
                        .collect(joining(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ADD n INT DEFAULT -1                         | true
            ADD n INT NOT NULL                           | true
            ADD n ENUM('x', 'y') NOT NULL                | true
            ADD n DATETIME DEFAULT '2020-01-01' ON UPDATE NOW() | true
            ADD n DATETIME DEFAULT NOW()                 | false
            ADD n TIMESTAMP NOT NULL                     | false
            ADD n INT DEFAULT (id)                       | false
            ADD n INT AS (a) NOT NULL                    | false
            ADD n SERIAL                                 | false
            ADD n INT                                    | false
            """)
    void onlyALiteralOrAZeroValueIsTheSameInAllOldRows(String clause, boolean constant) {
        run(TABLE);
        String sql = "ALTER TABLE t " + clause;
        server.execute(sql);
        Change change = StatementInterpreter.interpret(
                        new LoggedStatement(
                                sql, table.database(), sqlMode, explicitTimestamps, List.of(table.database())),
                        known)
                .get(table);
        assertThat(change.effects().contains(Effect.filledWithConstant("n"))).isEqualTo(constant);
    }

    private static String comparable(Shape shape) {
        return shape.columns().stream()
                        .map(column -> column.name() + " " + column.type() + (column.nullable() ? "" : "!")
                                + (column.identity() ? "+" : ""))
                        .toList()
                + " " + shape.uniqueKeys() + shape.cascades() + shape.characterSet() + shape.omitted() + shape.engine();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', emptyValue = "", nullValues = "none", textBlock = """
            ALTER TABLE t COMMENT 'DROP COLUMN a', ADD INDEX (a), ALTER a SET DEFAULT 1, ALTER c SET INVISIBLE | ~~
            ALTER TABLE t MODIFY b VARCHAR(10) COLLATE utf8mb4_bin NOT NULL, ALGORITHM=COPY                    | ~~
            ALTER TABLE t DEFAULT CHARSET latin1, ENGINE InnoDB                                                | ~~
            ALTER TABLE t MODIFY h INT GENERATED ALWAYS AS ((`a`+1)) VIRTUAL COMMENT 'same'                    | ~~
            CREATE UNIQUE INDEX u ON t (b)                                                                     | ~~
            OPTIMIZE TABLE t                                                                                   | ~~
            CREATE TABLE IF NOT EXISTS t (other INT)                                                           | ~~
            CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET NEW.a = 1                                     | ~~
            /* tool */ ALTER TABLE `t` /*!80000 ADD n INT DEFAULT NULL FIRST */ /*!99999 , DROP a */            | add-column
            ALTER TABLE t ADD (n INT, m TEXT)                                                                  | add-column
            ALTER TABLE t ADD n INT DEFAULT 0                                                                  | add-filled-column
            ALTER TABLE t ADD n VARCHAR(4) DEFAULT 'NULL'                                                      | add-filled-column
            ALTER TABLE t ADD n INT AS (a)                                                                     | add-filled-column
            ALTER TABLE t ADD n SERIAL                                                                         | add-filled-column
            ALTER TABLE t MODIFY id BIGINT, MODIFY a BIGINT                                                    | widen-type
            ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4                                                     | widen-type
            ALTER TABLE t MODIFY b VARCHAR(10) AFTER x                                                         | relax-null move-column
            ALTER TABLE t MODIFY a INT NOT NULL                                                                | rewrite-values tighten-null
            ALTER TABLE t MODIFY c CHAR(3) NOT NULL                                                            | tighten-null
            ALTER TABLE t CONVERT TO CHARACTER SET latin1                                                      | narrow-type
            ALTER TABLE t MODIFY b VARCHAR(99) NOT NULL, CHARSET latin1                                        | narrow-type
            ALTER TABLE t MODIFY id INT AUTO_INCREMENT                                                         | change-type
            ALTER TABLE t MODIFY h INT AS (a + 2)                                                              | change-type
            ALTER TABLE t MODIFY f DOUBLE                                                                      | rewrite-values widen-type
            ALTER TABLE t MODIFY C CHAR(3)                                                                     | rename-column
            ALTER TABLE t CHANGE b c VARCHAR(10) NOT NULL, CHANGE c b CHAR(3)                                  | rename-column
            ALTER TABLE t RENAME COLUMN id TO k                                                                | rename-column
            ALTER TABLE t DROP c, ADD c CHAR(3) AFTER b                                                        | replace-column
            ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (ID, b)                                            | change-primary-key
            DROP INDEX `PRIMARY` ON t                                                                          | change-primary-key no-key
            ALTER TABLE t ADD p INT, ADD FOREIGN KEY (p) REFERENCES t (id) ON DELETE SET NULL                  | add-column
            ALTER TABLE t ADD p INT, ADD FOREIGN KEY (p) REFERENCES t (id) ON DELETE RESTRICT                  | add-column
            ALTER TABLE t DROP g, DROP h, ENGINE BLACKHOLE                                                     | drop-column unknown-change
            ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4, MODIFY x TINYTEXT, MODIFY c MEDIUMTEXT             | widen-type
            ALTER TABLE t ADD s TIMESTAMP NULL, ADD d DATE AS (DATE(s)), ADD n INT AS (s IS NULL)              | add-column add-filled-column omit-column
            TRUNCATE t                                                                                         | remove-rows
            DROP TABLE IF EXISTS absent, t                                                                     | drop-table
            ALTER TABLE t ADD n INT, RENAME TO u                                                               | rename-table
            RENAME TABLE t TO u, u TO t                                                                        | ~~
            UPDATE t SET a = 1                                                                                 | incomplete-log
            """)
    void statementsGetTheirRules(String sql, String rules) {
        run(TABLE);
        assertThat(run(sql)).isEqualTo(rules);
    }

    @Test
    void everyDeclarationGivesTheTypeThatTheServerMakesOfIt() {
        run("CREATE TABLE t (id INT PRIMARY KEY)");
        for (String declaration : DECLARATIONS) {
            run("ALTER TABLE t ADD c " + declaration);
            run("ALTER TABLE t DROP c");
        }
    }

    @Test
    void theSessionsModesDecideWhatAStatementMeans() {
        run(TABLE);
        server.execute(
                "SET sql_mode = 'ANSI_QUOTES,REAL_AS_FLOAT,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH', explicit_defaults_for_timestamp = 0");
        sqlMode = Stream.of(
                        Mode.ANSI_QUOTES, Mode.REAL_AS_FLOAT, Mode.NO_BACKSLASH_ESCAPES, Mode.PAD_CHAR_TO_FULL_LENGTH)
                .mapToLong(Mode::mask)
                .sum();
        explicitTimestamps = false;
        assertThat(run("ALTER TABLE \"t\" ADD \"r\"\"\" REAL, ADD e ENUM('a\\')"))
                .isEqualTo("add-column");
        assertThat(run("ALTER TABLE t ADD s TIMESTAMP")).isEqualTo("add-filled-column");
        assertThat(run("ALTER TABLE t MODIFY c VARCHAR(9)")).isEqualTo("change-type");
    }

    @Test
    void otherTablesMatterOnlyWhenTheyReachThisOne() {
        run("CREATE TABLE t (id INT PRIMARY KEY)");
        run("CREATE TABLE p (id INT PRIMARY KEY) PARTITION BY LIST (id) (PARTITION one VALUES IN (1))");
        assertThat(run("INSERT INTO p SELECT * FROM t")).isEmpty();
        assertThat(run("ALTER TABLE p EXCHANGE PARTITION one WITH TABLE t")).isEqualTo("remove-rows");
        run("CREATE TRIGGER g AFTER INSERT ON p FOR EACH ROW DELETE FROM t");
        assertThat(run("INSERT INTO p VALUES (1)")).isEqualTo("incomplete-log");
        run("CREATE TABLE shadow LIKE t");
        run("ALTER TABLE shadow ADD n INT");
        assertThat(run("RENAME TABLE t TO old, shadow TO t")).isEqualTo("swap-table add-filled-column");
        assertThat(run("DROP DATABASE " + table.database())).isEqualTo("drop-table");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', emptyValue = "", textBlock = """
            ALTER TABLE t FOLD u INTO b                                  | t
            ALTER TABLE elsewhere.t FOLD a INTO b                        | ~~
            ALTER TABLE u FOLD a, ADD FOREIGN KEY (id) REFERENCES t (id) | u
            ALTER TABLE u FOLD a, RENAME COLUMN a TO t                   | u
            ALTER TABLE u FOLD PARTITION p WITH TABLE t                  | u t
            CREATE TABLE v FOLDED LIKE t                                 | ~~
            CREATE UNIQUE INDEX u ON t (a) FOLDED                        | t
            RECOVER TABLE v                                              | v
            RECOVER TABLE BY JOB 53                                      | ~~
            FLASHBACK TABLE t TO v                                       | v
            FLASHBACK DATABASE elsewhere                                 | ~~
            """)
    void whatTheGrammarLacksConcernsOnlyTheTablesThatItActsOn(String sql, String tables) {
        run(TABLE);
        run("CREATE TABLE u (id INT PRIMARY KEY)");
        assertThat(interpret(sql).keySet().stream().map(TableName::table).collect(joining(" ")))
                .isEqualTo(tables);
    }

    private Map<TableName, Change> interpret(String sql) {
        return StatementInterpreter.interpret(
                new LoggedStatement(sql, table.database(), sqlMode, true, null, timeZone, null, null), known);
    }

    private String rules(Change change, String sink) {
        TableConfig config = new TableConfig(
                new TableId("main", table),
                "t",
                Dialect.MYSQL,
                YamlReader.read("sink.yaml", sink, Sink.class),
                Sensitive.NONE);
        return Finding.rules(Classifier.classify(config, change), " ");
    }

    @Test
    void theCatalogAndAProofStandInForAStatementThatCannotBeFollowed() {
        run(TABLE);
        server.execute("ALTER TABLE t ADD n INT");
        Change change = interpret("ALTER TABLE t FOLD IN n").get(table);
        assertThat(change.after()).isEqualTo(catalog.describe(table).orElseThrow());
        assertThat(rules(change, "")).isEqualTo("rewrite-values add-filled-column");
        server.execute("DROP TABLE t");
        assertThat(rules(interpret("ALTER TABLE t FOLD IN n").get(table), "")).isEqualTo("unknown-change");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ALTER TABLE t ADD e ENUM('a', x'e9') CHARSET utf8mb3       | unknown-change
            ALTER TABLE t CONVERT TO CHARACTER SET sjis, MODIFY b BLOB | rewrite-values
            """)
    void aTypeThatIsNotWhatTheStatementSaysComesFromTheCatalog(String sql, String rule) {
        run("CREATE TABLE t (id INT PRIMARY KEY, b LONGBLOB)");
        server.execute(sql);
        Change change = interpret(sql).get(table);
        assertThat(change.after()).isEqualTo(catalog.describe(table).orElseThrow());
        assertThat(rules(change, "")).contains(rule);
    }

    @ParameterizedTest
    @CsvSource({"OPTIMIZE TABLE t, rewrite-values", "ALTER TABLE t FORCE, ''"})
    void strictModeKeepsInvalidDatesExceptInMaintenance(String sql, String rules) {
        run("CREATE TABLE t (id INT PRIMARY KEY, d DATE)");
        sqlMode = Mode.STRICT_TRANS_TABLES.mask();
        Change change = interpret(sql).getOrDefault(table, new Change(shapes.get(table), shapes.get(table), List.of()));
        assertThat(rules(change, "columns: {d: {convert: string}}")).isEqualTo(rules);
    }

    @Test
    void aQuestionMarkInALabelMayBeOtherBytesUnderTheNextCharacterSet() {
        server.execute("CREATE TABLE t (id INT PRIMARY KEY, e SET('a', 'é')) CHARSET utf8mb3");
        server.execute("ALTER TABLE t CONVERT TO CHARACTER SET latin1");
        server.execute("ALTER TABLE t CONVERT TO CHARACTER SET ascii");
        shapes.put(table, catalog.describe(table).orElseThrow());
        String sql = "ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4";
        server.execute(sql);
        assertThat(interpret(sql).get(table).after().column("e").orElseThrow().type())
                .isEqualTo("set('a','é')");
    }

    @Test
    void aTableThatWasNotFollowedCanBeSwappedIn() {
        run("CREATE TABLE t (id INT PRIMARY KEY)");
        server.execute("CREATE TABLE unseen (id BIGINT PRIMARY KEY)");
        assertThat(run("RENAME TABLE t TO old, unseen TO t")).isEqualTo("swap-table widen-type");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', emptyValue = "", nullValues = "none", textBlock = """
            s TIMESTAMP NULL                                | ALTER TABLE t MODIFY s TIMESTAMP(3) NULL   | CET    | ~~ | rewrite-values widen-type
            s TIMESTAMP NULL                                | ALTER TABLE t MODIFY s TIMESTAMP(3) NULL   | none   | ~~ | rewrite-values widen-type
            s TIMESTAMP NULL                                | ALTER TABLE t MODIFY s TIMESTAMP(3) NULL   | +05:30 | ~~ | widen-type
            s TIMESTAMP NULL                                | ALTER TABLE t MODIFY id BIGINT             | CET    | ~~ | rewrite-values widen-type
            s TIMESTAMP NULL                                | ALTER TABLE t MODIFY id BIGINT             | UTC    | ~~ | widen-type
            s TIMESTAMP NULL                                | ALTER TABLE t ADD n INT                    | none   | ~~ | add-column
            s TIMESTAMP NULL                                | ALTER TABLE t FORCE | CET | ~columns: {s: {exclude: true}}~ | ~~
            s DATE                                          | ALTER TABLE t FORCE                        | none   | ~~ | ~~
            s DATE                                          | ALTER TABLE t FORCE | none | ~columns: {s: {convert: string}}~ | rewrite-values
            s DATE, g INT AS (WEEK(s)) STORED               | ALTER TABLE t ADD n INT                    | none   | ~~ | rewrite-values add-column
            s DATE, g INT AS (WEEK(s)) STORED               | ALTER TABLE t ADD n INT, ALGORITHM=INSTANT | none   | ~~ | add-column
            s DATE, g INT AS (WEEK(s)) STORED               | CREATE INDEX i ON t (s)                    | none   | ~~ | rewrite-values
            s DATE, g INT AS (WEEK(s)) STORED               | OPTIMIZE TABLE t                           | none   | ~~ | rewrite-values
            s DATETIME, g TEXT AS (DATE(s))                 | OPTIMIZE TABLE t                           | none   | ~~ | rewrite-values
            s INT, g INT AS (s * 2 + 1) STORED              | ALTER TABLE t MODIFY s BIGINT              | none   | ~~ | widen-type
            s JSON, g TEXT AS (s ->> '$.a') STORED          | ALTER TABLE t FORCE                        | none   | ~~ | ~~
            s VARCHAR(9), g INT AS (s = 'a')                | ALTER TABLE t MODIFY s VARCHAR(9) BINARY   | none   | ~~ | rewrite-values
            s INT(3) ZEROFILL, g TEXT AS (CONCAT(s))        | ALTER TABLE t MODIFY s INT(9) ZEROFILL     | none   | ~~ | rewrite-values
            s TIMESTAMP NULL, g DATE AS (DATE(s))           | ALTER TABLE t DROP g                       | none   | ~~ | ~~
            """)
    void whatASessionMayHaveChangedNeedsAProof(String columns, String sql, String zone, String sink, String rules) {
        run("CREATE TABLE t (id INT PRIMARY KEY, " + columns + ")");
        shapes.put(table, catalog.describe(table).orElseThrow());
        timeZone = zone;
        assertThat(rules(interpret(sql).get(table), sink)).isEqualTo(rules);
    }

    @Test
    void aGeneratedInvisibleKeyStaysFirstUntilItIsVisible() {
        run(
                "CREATE TABLE t (my_row_id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT /*!80023 INVISIBLE */, v INT, PRIMARY KEY (my_row_id))");
        assertThat(run("ALTER TABLE t ADD a INT FIRST, ALTER my_row_id SET VISIBLE"))
                .isEqualTo("add-column");
        assertThat(run("ALTER TABLE t ADD b INT FIRST")).isEqualTo("add-column");
        assertThat(shapes.get(table).names()).containsExactly("b", "my_row_id", "a", "v");

        server.execute(
                "SET sql_generate_invisible_primary_key = ON, GLOBAL show_gipk_in_create_table_and_information_schema = OFF");
        try (MySqlConnection later = TestServer.connect()) {
            server.execute("CREATE TABLE keyless (v INT)");
            assertThat(new MySqlCatalog(later)
                            .describe(TestServer.table(server, "keyless"))
                            .orElseThrow()
                            .key())
                    .containsExactly("my_row_id");
        } finally {
            server.execute("SET GLOBAL show_gipk_in_create_table_and_information_schema = ON");
        }
    }

    @Test
    void anEngineWhoseLogIsNotItsRowsIsRefusedAndSoIsATableInsideAMerge() {
        run("CREATE TABLE t (id INT PRIMARY KEY) ENGINE MyISAM");
        assertThat(run("CREATE TABLE whole (id INT PRIMARY KEY) ENGINE MERGE UNION (t)"))
                .isEqualTo("unknown-change");
        assertThat(catalog.describe(TestServer.table(server, "whole"))
                        .orElseThrow()
                        .engine())
                .isEqualTo("MERGE");
    }

    @Test
    void everyWordThatTheServerDoesNotReserveCanBeAColumnAndATable() {
        run("CREATE TABLE t (id INT PRIMARY KEY)");
        List<String> words = server.strings("SELECT LOWER(word) FROM information_schema.keywords WHERE NOT reserved");
        assertThat(words).contains("url", "engine_attribute").hasSizeGreaterThan(400);
        List<String> misread = new ArrayList<>();
        for (String word : words) {
            TableName named = new TableName(table.database(), word);
            Shape with = Shape.of(List.of(new Column(word, "int", true)), List.of());
            Map.of(
                            "CREATE TABLE # (# INT, UNIQUE KEY # (#))", List.of(word),
                            "ALTER TABLE # MODIFY # BIGINT, ADD n INT AS (# + 1) AFTER #", List.of(word, "n"),
                            "ALTER TABLE # ADD n INT, DROP #", List.of("n"),
                            "ALTER TABLE # CHANGE # n INT, ADD # INT", List.of("n", word))
                    .forEach((form, names) -> {
                        shapes.put(named, with);
                        String sql = form.replace("#", word);
                        Change change = interpret(sql).get(named);
                        if ((change == null
                                        || change.after() == null
                                        || !change.after().names().equals(names))
                                && isSyntax(sql)) {
                            misread.add(sql);
                        }
                    });
            shapes.remove(named);
        }
        assertThat(misread).isEmpty();
    }

    /** The server lists a few words as free that it does not take everywhere. */
    private boolean isSyntax(String sql) {
        try {
            server.execute("PREPARE probe FROM '" + sql + "'");
            return true;
        } catch (SqlConnection.Refused e) {
            return e.code() != 1064;
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', nullValues = "none", textBlock = """
            ALTER DATABASE CHARACTER SET latin1                  | here  | latin1
            ALTER SCHEMA `a b` DEFAULT COLLATE = 'utf8_bin'      | a b   | utf8mb3
            CREATE DATABASE fresh /*!40100 CHARSET ascii */      | fresh | ascii
            CREATE DATABASE fresh                                | fresh | sjis
            DROP DATABASE IF EXISTS gone                         | gone  | none
            ALTER DATABASE other READ ONLY 1                     | none  | none
            CREATE DATABASE IF NOT EXISTS maybe CHARSET latin1   | none  | none
            """)
    void aDatabasesDefaultCharacterSetIsFollowed(String sql, String database, String characterSet) {
        assertThat(DatabaseDefault.after(new LoggedStatement(sql, "here", 0, true, null, null, null, "sjis"), known))
                .isEqualTo(Optional.ofNullable(database).map(name -> new DatabaseDefault(name, characterSet)));
    }

    @Test
    void randomStatementsOfSeveralClausesAreFollowed() {
        Random random = new Random(11);
        run("CREATE TABLE t (id INT PRIMARY KEY, a INT, b TEXT) CHARSET latin1");
        int followed = 0;
        for (int i = 0; i < 400; i++) {
            List<String> names = shapes.get(table).names();
            Supplier<String> old = () -> names.get(random.nextInt(names.size()));
            Supplier<String> fresh = () -> "c" + random.nextInt(12);
            Supplier<String> declared = () -> " " + DECLARATIONS.get(random.nextInt(DECLARATIONS.size()))
                    + List.of("", "", " FIRST", " AFTER " + old.get()).get(random.nextInt(4));
            String clauses = IntStream.rangeClosed(0, random.nextInt(3))
                    .mapToObj(clause -> switch (random.nextInt(10)) {
                        case 0, 1, 2 -> "ADD " + fresh.get() + declared.get();
                        case 3, 4 -> "MODIFY " + old.get() + declared.get();
                        case 5 -> "CHANGE " + old.get() + " " + fresh.get() + declared.get();
                        case 6 -> "RENAME COLUMN " + old.get() + " TO " + fresh.get();
                        case 7 -> "DROP " + old.get();
                        case 8 ->
                            "DEFAULT CHARSET "
                                    + List.of("latin1", "utf8mb3", "utf8mb4").get(random.nextInt(3));
                        default ->
                            "CONVERT TO CHARACTER SET "
                                    + List.of("latin1", "utf8mb3", "utf8mb4").get(random.nextInt(3));
                    })
                    .collect(joining(", "));
            try {
                run("ALTER TABLE t " + clauses);
                followed++;
            } catch (SqlConnection.Refused invalid) {
                assertThat(catalog.describe(table)).isPresent();
            }
        }
        assertThat(followed).isGreaterThan(150);
    }
}
