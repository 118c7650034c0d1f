package dev.accrete.source.mysql.ddl;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.SqlConnection;
import dev.accrete.source.mysql.MySqlCatalog;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.TestServer;
import dev.accrete.source.mysql.ddl.LoggedStatement.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementsIT extends FollowedStatements {
    StatementsIT() {
        super(TestServer.connect());
    }

    @Test
    void typesThatOnlyMySqlHas() {
        declare(List.of("GEOMCOLLECTION"));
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
    @Tag("long")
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
}
