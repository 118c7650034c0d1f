package dev.accrete.source.mysql.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.Dialect;
import dev.accrete.source.mysql.TestServer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MariaDbStatementsIT extends FollowedStatements {
    MariaDbStatementsIT() {
        super(TestServer.connect(Dialect.MARIADB));
    }

    @Test
    void typesThatOnlyMariaDbHas() {
        declare(List.of(
                "UUID",
                "INET4 NOT NULL",
                "inet6",
                "JSON COMPRESSED",
                "VARCHAR(255) COMPRESSED",
                "TEXT COMPRESSED=zlib CHARSET latin1",
                "BLOB /*M!100301 COMPRESSED*/",
                "VARCHAR(9) COLLATE uca1400_ai_ci",
                "INT AS (id) PERSISTENT",
                "DATETIME AS (NOW()) VIRTUAL"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', emptyValue = "", textBlock = """
            ALTER ONLINE TABLE t ADD COLUMN IF NOT EXISTS a TEXT, ADD IF NOT EXISTS n INT, DROP IF EXISTS z | add-column
            ALTER TABLE t ADD n INT, ADD COLUMN IF NOT EXISTS N TEXT                       | add-column
            ALTER TABLE t DROP c, ADD IF NOT EXISTS c INT                                  | drop-column
            ALTER TABLE t DROP COLUMN IF EXISTS c, DROP COLUMN IF EXISTS c                 | drop-column
            ALTER TABLE t MODIFY IF EXISTS z INT, CHANGE COLUMN IF EXISTS y w INT          | ~~
            ALTER TABLE t RENAME COLUMN IF EXISTS z TO y, ALTER IF EXISTS z DROP DEFAULT   | ~~
            ALTER TABLE IF EXISTS t WAIT 5 MODIFY IF EXISTS b VARCHAR(5) NOT NULL          | narrow-type
            ALTER TABLE t NOWAIT CHANGE IF EXISTS c d CHAR(3)                              | rename-column
            ALTER TABLE t ADD PRIMARY KEY IF NOT EXISTS (b), ADD UNIQUE IF NOT EXISTS u (b) | ~~
            ALTER TABLE t DROP INDEX IF EXISTS u, DROP FOREIGN KEY IF EXISTS f             | ~~
            ALTER TABLE t ADD p INT, ADD FOREIGN KEY IF NOT EXISTS k (p) REFERENCES t (id) ON DELETE CASCADE | add-column
            ALTER TABLE t ADD p INT REFERENCES t (id) ON DELETE SET NULL                   | add-column
            ALTER TABLE t ADD INDEX i (a) IGNORED, PAGE_CHECKSUM = 1                       | ~~
            CREATE OR REPLACE UNIQUE INDEX u ON t (b) NOWAIT                               | ~~
            CREATE INDEX IF NOT EXISTS i ON t (b)                                          | ~~
            DROP INDEX IF EXISTS u ON t WAIT 1                                             | ~~
            ALTER TABLE t ADD uuid UUID DEFAULT uuid(), ADD inet6 CHAR(39)                 | add-filled-column add-column
            ALTER TABLE t CHANGE COLUMN c uuid CHAR(3)                                     | rename-column
            ALTER TABLE t MODIFY x UUID INVISIBLE                                          | change-type
            ALTER TABLE t MODIFY x TEXT COMPRESSED CHARSET latin1                          | ~~
            ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4, MODIFY x TINYTEXT              | narrow-type
            ALTER TABLE t ADD SYSTEM VERSIONING                                            | ~~
            ALTER TABLE t /*M!100200 ADD n INT COMMENT '/*M! x' */ /*!100200 , DROP c */   | drop-column add-column
            SET STATEMENT lock_wait_timeout = 5 FOR ALTER TABLE t DROP c                   | drop-column
            SET STATEMENT lock_wait_timeout = 5 FOR TRUNCATE t NOWAIT                      | remove-rows
            SET STATEMENT sql_mode = '' FOR UPDATE t SET a = 1                             | incomplete-log
            ANALYZE TABLE t PERSISTENT FOR ALL                                             | ~~
            ANALYZE DELETE FROM t                                                          | incomplete-log
            CREATE OR REPLACE TABLE t LIKE u                                               | remove-rows
            RENAME TABLE IF EXISTS t WAIT 1 TO v                                           | rename-table
            CREATE SEQUENCE s                                                              | ~~
            """)
    void statementsGetTheirRules(String sql, String rules) {
        run(TABLE);
        run("CREATE TABLE u LIKE t");

        assertThat(run(sql)).isEqualTo(rules);
    }

    @Test
    void aDatabaseThatIsReplacedLosesItsTables() {
        run("CREATE TABLE t (id INT PRIMARY KEY) WITH SYSTEM VERSIONING");

        assertThat(run("CREATE OR REPLACE DATABASE " + table.database())).isEqualTo("drop-table");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER IGNORE TABLE t ADD UNIQUE (a)
            ALTER ONLINE IGNORE TABLE t ADD INDEX (a)
            ALTER TABLE t MODIFY x TEXT CHARSET latin1 COMPRESSED
            """)
    void whatIsNotRespelledNeedsAProof(String sql) {
        run(TABLE);
        server.execute(sql);

        assertThat(rules(interpret(sql).get(table), "")).isEqualTo("rewrite-values");
    }

    @Test
    void aDateIsADateTimeInOracleMode() {
        run("CREATE TABLE t (id INT PRIMARY KEY)");
        server.execute("SET STATEMENT sql_mode = ORACLE FOR EXECUTE IMMEDIATE 'ALTER TABLE t ADD d DATE'");
        sqlMode = LoggedStatement.Mode.ORACLE.mask();

        assertThat(interpret("ALTER TABLE t ADD d DATE")
                        .get(table)
                        .after()
                        .column("d")
                        .orElseThrow()
                        .type())
                .isEqualTo("datetime");
    }

    @Test
    void wordsThatOnlyMySqlReservesAreNames() {
        run("CREATE TABLE t (id INT PRIMARY KEY)");

        assertThat(run("ALTER TABLE t ADD rank INT, ADD lateral INT, ADD url TEXT"))
                .isEqualTo("add-column");
    }

    @Test
    void aSequenceIsNoTableAndAWriteAsAStatementConcernsOnlyItsTarget() {
        run("CREATE TABLE t (id INT PRIMARY KEY)");
        run("CREATE TABLE u (id INT PRIMARY KEY)");
        run("CREATE SEQUENCE s");

        assertThat(catalog.tables()).contains(table).doesNotContain(TestServer.table(server, "s"));
        assertThat(interpret("DELETE FROM t")).containsOnlyKeys(table);
    }
}
