package dev.accrete.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.rules.Refusals;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.gate.mysql.MySqlScratch;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class MySqlReplayIT extends OnScratch {
    private static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY, note VARCHAR(200), n INT) CHARSET latin1;";
    private static MySqlScratch scratch;

    @BeforeAll
    static void start() throws IOException, InterruptedException {
        scratch = MySqlScratch.start(System.err::println);
    }

    @AfterEach
    void clear() {
        scratch.clear();
    }

    @AfterAll
    static void stop() {
        scratch.close();
    }

    MySqlReplayIT() {
        super(Dialect.MYSQL, scratch);
    }

    static List<Scenario> scenarios() throws IOException {
        return Scenario.all(Dialect.MYSQL);
    }

    @ParameterizedTest
    @MethodSource("scenarios")
    void theVerdictIsThePipelines(Scenario scenario) {
        Scope scope = project("");
        CheckResult outcome = replay(scope, scenario.setup(), scenario.changes());
        List<String> grave = grave(outcome);
        String rule = scenario.header("rule");
        if (scenario.header("expect").equals("refuse")) {
            TableName table = new TableName("app", "t");
            assertThat(Refusals.of(scope.config(table), outcome.shapes().get(table)))
                    .isNotEmpty();
        } else if (rule.isEmpty()) {
            assertThat(grave).isSubsetOf("warning tighten-null", "warning swap-table");
        } else if (rule.equals("incomplete-log")) {
            assertThat(grave).isEmpty();
        } else {
            assertThat(grave).containsOnly(Rule.parse(rule).verdict().severity() + " " + rule);
        }
    }

    @Test
    void ddlCannotHideAndAFindingDoesNotStopTheReplay() {
        assertThat(brief(replay(Scope.everyTable(Dialect.MYSQL), TABLE, """
                        SET @sql = CONCAT('ALTER TABLE t ', 'DROP n'); -- a ; in a comment
                        PREPARE s FROM @sql;
                        EXECUTE s;
                        DELIMITER $$
                        CREATE PROCEDURE p() BEGIN ALTER TABLE t ADD a INT; ALTER TABLE t RENAME COLUMN a TO b; END$$
                        DELIMITER ;
                        CALL p();
                        CREATE PROCEDURE q() BEGIN
                          IF 1 THEN TRUNCATE t; END IF;
                        END;
                        CALL q();
                        CREATE TABLE later (id INT PRIMARY KEY, x INT); ALTER TABLE later DROP x""", """
                        ALTER TABLE t CONVERT TO CHARACTER SET ascii;
                        ALTER TABLE later
                          COMMENT 'a ; and a \\' in it',
                          MODIFY id TINYINT;
                        SET sql_log_bin = 0; ALTER TABLE t DROP b;
                        -- migrate:down
                        DROP TABLE t;""")))
                .containsExactly(
                        "error drop-column c1.sql:3",
                        "info add-column c1.sql:7",
                        "error rename-column c1.sql:7",
                        "error remove-rows c1.sql:11",
                        "error narrow-type c2.sql:1",
                        "error narrow-type c2.sql:4",
                        "error unknown-change c2.sql:5",
                        "error drop-column c2.sql:5");
    }

    @Test
    void aDumpLoads() {
        CheckResult outcome = replay(Scope.everyTable(Dialect.MYSQL), """
                -- MySQL dump
                /*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
                SET @@SESSION.SQL_LOG_BIN= 0;
                SET @@GLOBAL.GTID_PURGED=/*!80000 '+'*/ '3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5';
                CREATE DATABASE /*!32312 IF NOT EXISTS*/ `shop` /*!40100 DEFAULT CHARACTER SET utf8mb4 */;
                USE `shop`;
                CREATE TABLE `t` (`id` int NOT NULL, `é` text, PRIMARY KEY (`id`));
                LOCK TABLES `t` WRITE;
                INSERT INTO `t` VALUES (1,'it\\'s; é');
                UNLOCK TABLES;
                DELIMITER ;;
                /*!50003 CREATE*/ /*!50017 DEFINER=`root`@`localhost`*/ /*!50003 TRIGGER `g` BEFORE INSERT ON `t` FOR EACH ROW BEGIN SET NEW.id = 1; END */;;
                DELIMITER ;
                SET @@SESSION.SQL_LOG_BIN = 1;
                """, "ALTER TABLE t MODIFY `é` TINYTEXT");
        assertThat(outcome.findings())
                .singleElement()
                .satisfies(finding -> assertThat(
                                List.of(finding.rule(), finding.subject(), finding.before(), finding.after()))
                        .containsExactly("narrow-type", "shop.t.é", "text", "tinytext"));
    }

    @Test
    void waiversCoverTheirOwnStatementAndMistakesInThemAreReported() {
        assertThat(brief(replay(Scope.everyTable(Dialect.MYSQL), TABLE, """
                        -- accrete: allow drop-column it was never used
                        ALTER TABLE t DROP n;
                        -- accrete: allow narow-type misspelt
                        -- acrete: allow narrow-type misspelt
                        -- accrete: allow narrow-type
                        -- accrete: allow drop-column unused
                        ALTER TABLE t MODIFY note VARCHAR(5);
                        -- accrete: allow remove-rows above nothing
                        """)))
                .containsExactly(
                        "info drop-column c1.sql:2",
                        "error narrow-type c1.sql:7",
                        "error bad-waiver c1.sql:3",
                        "error bad-waiver c1.sql:4",
                        "error bad-waiver c1.sql:5",
                        "warning unused-waiver c1.sql:6",
                        "warning unused-waiver c1.sql:8");
    }

    @Test
    void withAProjectOnlyItsTablesAndUnusedApprovalsCount() {
        Scope scope = project(
                "approvals: [{rule: narrow-type, column: note, reason: r}, {rule: drop-column, reason: r, used: true}]");
        assertThat(brief(replay(scope, TABLE + "CREATE TABLE other (id INT);", """
                        DROP TABLE other;
                        ALTER TABLE t MODIFY note VARCHAR(50);
                        ALTER TABLE t MODIFY note VARCHAR(5);
                        -- accrete: allow drop-column this is no approval
                        ALTER TABLE t DROP n;""")))
                .containsExactly(
                        "info narrow-type c1.sql:2",
                        "error narrow-type c1.sql:3",
                        "error drop-column c1.sql:5",
                        "warning unused-waiver c1.sql:4");
        scratch.clear();
        assertThatThrownBy(() -> replay(project(""), "CREATE TABLE other (id INT)", "DROP TABLE other"))
                .hasMessageContaining("none of the project's tables");
    }

    @Test
    void sqlThatDoesNotRunIsNamedInTheServersWords() {
        assertThatThrownBy(
                        () -> replay(Scope.everyTable(Dialect.MYSQL), TABLE, "SELECT 1;\n\nALTER TABLE t DROP nope;"))
                .hasMessageStartingWith("c1.sql:3: ")
                .hasMessageContaining("Can't DROP 'nope'");
    }

    @Test
    void declaredFilesAreComparedAndAnAmbiguousDiffSaysSo() {
        CheckResult outcome = SchemaComparison.declared(
                scratch,
                "app",
                List.of(new SqlFile("t.sql", TABLE), new SqlFile("u.sql", "CREATE TABLE u (id INT PRIMARY KEY)")),
                List.of(
                        new SqlFile("t.sql", TABLE.replace("note", "remark")),
                        new SqlFile("u.sql", "CREATE TABLE u (\nid BIGINT PRIMARY KEY,\nc INT DEFAULT 1)")),
                Scope.everyTable(Dialect.MYSQL));
        assertThat(brief(outcome))
                .containsExactly(
                        "error drop-column t.sql:1",
                        "info add-column t.sql:1",
                        "info widen-type u.sql:2",
                        "info add-filled-column u.sql:3");
        assertThat(outcome.findings().get(0).message())
                .contains("renamed to remark", "either a rename or a drop and an add");
    }

    @Test
    void aServerOfTheUsersIsRefusedUnlessEmptyAndIsLeftEmpty() {
        Endpoint server = scratch.admin().endpoint();
        try (Scratch users = Scratch.at(server)) {
            assertThat(Replay.of(
                                    users,
                                    "app",
                                    List.of(new SqlFile("s.sql", TABLE)),
                                    List.of(new SqlFile("c.sql", "TRUNCATE t")),
                                    true,
                                    Scope.everyTable(Dialect.MYSQL))
                            .findings())
                    .hasSize(1);
            assertThatThrownBy(() -> Scratch.at(server)).hasMessageContaining("is not empty: it has app.t");
        }
        assertThat(scratch.admin().strings("SHOW DATABASES")).doesNotContain("app");
    }

    @Test
    void ddlThatDependsOnRowsGetsAWarningAndDdlThatDependsOnTheCatalogDoesNot() {
        String history = TABLE + """
                CREATE PROCEDURE tidy() BEGIN
                  IF EXISTS (SELECT 1 FROM t) THEN ALTER TABLE t DROP n; END IF;
                END;""";
        assertThat(brief(replay(Scope.everyTable(Dialect.MYSQL), history, """
                        CALL tidy();
                        SELECT COUNT(*) INTO @rows FROM t;
                        SET @sql = IF(@rows > 0, 'ALTER TABLE t DROP note', 'DO 0');
                        PREPARE s FROM @sql;
                        EXECUTE s;
                        SET @sql = IF((SELECT COUNT(*) FROM information_schema.columns) = 0, 'ALTER TABLE t DROP note', 'DO 0');
                        PREPARE s FROM @sql;
                        EXECUTE s;""")))
                .containsExactly("warning conditional-ddl c1.sql:1", "warning conditional-ddl c1.sql:4");
    }

    @Test
    void aPlaceholderIsFilledInOrNamed() {
        SqlFile filled = new Placeholders(Map.of("Old", "n"), "app")
                .fill(new SqlFile(
                        "c.sql", "ALTER TABLE ${flyway:defaultSchema}.t DROP ${old}; ALTER TABLE t DROP ${other}"));
        assertThat(filled.text()).isEqualTo("ALTER TABLE app.t DROP n; ALTER TABLE t DROP ${other}");
        assertThatThrownBy(() -> replay(project(""), TABLE, filled.text()))
                .isInstanceOfSatisfying(
                        AccreteException.class,
                        error -> assertThat(error.help()).contains("--placeholder other=VALUE"));
    }

    @Test
    void theUndoingPartOfAFileMayComeFirst() {
        assertThat(brief(replay(
                        project(""), TABLE, "-- +goose Down\nDROP TABLE t;\n-- +goose Up\nALTER TABLE t DROP n;")))
                .containsExactly("error drop-column c1.sql:4");
    }
}
