package dev.accrete.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.rules.Classifier;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Sink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What the DDL trigger tells of one transaction, with no look at the catalog afterwards. */
class DdlTriggerIT {
    private static final TableName TABLE = new TableName("public", "t");
    private static final String SLOT = "accrete_test";
    private static final String SCHEMA = """
            CREATE TYPE mood AS ENUM ('low', 'high');
            CREATE DOMAIN code AS int;
            CREATE TYPE pair AS (x int, c code);
            CREATE TABLE t (id int PRIMARY KEY, m mood, p pair, at timestamp) PARTITION BY RANGE (id);
            CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);
            CREATE TABLE other (id int PRIMARY KEY, note text);
            INSERT INTO t VALUES (1, 'low', (1, 1), now());
            """;

    private static ScratchPostgres server;
    private static PostgresConnection admin;
    private static Replication replication;

    @BeforeAll
    static void start() throws IOException, InterruptedException {
        server = ScratchPostgres.start();
        // As with Prisma, a file of many statements reaches the server as one query.
        admin = new PostgresConnection(server.endpoint().withSlot(SLOT), Map.of("preferQueryMode", "simple"));
        admin.execute("SET search_path = public");
        replication = new Replication(admin);
    }

    @BeforeEach
    void create() {
        admin.execute(SCHEMA);
        replication.prepare(notice -> {});
        replication.publish(TABLE);
        replication.restartSlot(true, notice -> {});
    }

    @AfterEach
    void clear() {
        replication.keepOnly(Set.of(), notice -> {});
        admin.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    }

    @AfterAll
    static void stop() {
        admin.close();
        server.close();
    }

    private static TableHistory after(String sql) {
        Map<TableName, Shape> shapes = new PostgresCatalog(admin).describe(List.of(TABLE));
        SchemaChanges changes = new SchemaChanges(() -> shapes);
        admin.execute(sql);
        NewestServer.readLog(admin).forEach(message -> {
            if (message instanceof LogMessage.Note note && note.prefix().equals(SLOT)) {
                assertThat(note.content()).doesNotContain("secret");
                assertThat(changes.report(note.content()))
                        .as("the trigger worked")
                        .isPresent();
            } else if (message instanceof LogMessage.Row row) {
                assertThat(changes.owners(row.table()))
                        .as("the row's partition is known")
                        .containsExactly(TABLE);
                changes.of(TABLE).writing();
            }
        });
        return changes.of(TABLE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', emptyValue = "", textBlock = """
            ALTER TYPE pair ADD ATTRIBUTE y int                                                       | change-type
            ALTER TYPE pair DROP ATTRIBUTE x, DROP ATTRIBUTE c                                        | change-type
            DROP DOMAIN code CASCADE                                                                  | change-type
            ALTER TABLE t ADD c text DEFAULT 'x', ALTER c SET DEFAULT NULL                            | add-filled-column
            ALTER TABLE t ADD c int GENERATED ALWAYS AS (id) STORED                                   | omit-column
            ALTER TABLE low SET UNLOGGED; ROW; ALTER TABLE low SET LOGGED                             | rewrite-values
            CREATE TABLE high PARTITION OF t FOR VALUES FROM (10) TO (20); INSERT INTO t VALUES (11)  | ~~
            ALTER TABLE t RENAME id TO id2; ROW                                                       | rename-column
            ALTER TABLE t RENAME m TO n; ROW; ALTER TABLE t RENAME n TO m                             | rewrite-values
            ALTER TYPE mood RENAME VALUE 'low' TO 'x'; ROW; ALTER TYPE mood RENAME VALUE 'x' TO 'low' | rewrite-values
            ALTER TYPE mood RENAME VALUE 'low' TO 'x'; ALTER TYPE mood RENAME VALUE 'x' TO 'low'      | ~~
            ALTER TYPE pair ADD ATTRIBUTE y int; ROW; ALTER TYPE pair DROP ATTRIBUTE y                | rewrite-values
            ALTER TABLE t ADD c int; ROW; ALTER TABLE t DROP c; ALTER TABLE t ADD c int               | rewrite-values add-column
            ALTER TABLE t ADD c int; ROW; ALTER TABLE t DROP c                                        | ~~
            """)
    void whatCameAndWentInsideTheTransactionCounts(String sql, String rules) {
        TableConfig config =
                new TableConfig(new TableId("main", TABLE), "t", Dialect.POSTGRES, Sink.NONE, Sensitive.NONE);
        assertThat(after(sql.replace("ROW", "UPDATE t SET at = now()"))
                        .result()
                        .map(change -> Finding.rules(Classifier.classify(config, change), " "))
                        .orElse(""))
                .isEqualTo(rules);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER TABLE t ALTER at TYPE timestamp USING at + interval '1 day' | true
            VACUUM FULL low                                                    | false
            ALTER TABLE t ALTER at SET STATISTICS 5                            | false
            """)
    void aRewriteThatTheTriggerMissedShowsInTheCatalog(String sql, boolean doubted) {
        admin.execute("ALTER TABLE t ALTER at TYPE timestamp");
        Shape before = new PostgresCatalog(admin).describe(List.of(TABLE)).get(TABLE);
        admin.execute(sql);
        TableHistory history = new TableHistory(TABLE, before);
        history.compared(new PostgresCatalog(admin).describe(List.of(TABLE)).get(TABLE), true, false);

        assertThat(history.sinceOpening().has(Effect.Kind.TABLE_REWRITTEN)).isEqualTo(doubted);
    }

    static Stream<Arguments> queries() {
        return Stream.of(
                Arguments.of("""
                        /* Warnings: it's /* nested; */ risky */
                        -- AlterTable
                        ALTER TABLE "t" DROP COLUMN "m",
                        ADD COLUMN     "a;b" TEXT DEFAULT E'\\';';
                        INSERT INTO other VALUES (1, 'a secret; ALTER TABLE t DROP secret');
                        UPDATE other SET note = $x$ secret'; ALTER TABLE t DROP secret; $x$;
                        ALTER TABLE other ADD FOREIGN KEY (id) REFERENCES t;
                        CREATE TABLE copy AS SELECT 'secret' FROM t;
                        alter table if exists public.t alter at type timestamp(6); -- a secret
                        """, """
                        ALTER TABLE "t" DROP COLUMN "m",
                        ADD COLUMN     "a;b" TEXT DEFAULT E'\\';';
                        alter table if exists public.t alter at type timestamp(6)"""),
                Arguments.of(
                        "DO $$ BEGIN PERFORM 'secret'; IF true THEN ALTER TABLE t DROP m; END IF; END $$",
                        "ALTER TABLE t DROP m"),
                Arguments.of(
                        "CREATE TYPE e AS ENUM ('a'); ALTER TYPE e ADD VALUE 'b'; ALTER TYPE mood ADD VALUE 'mid'",
                        "ALTER TYPE mood ADD VALUE 'mid'"),
                Arguments.of("ALTER TABLE other ADD x int; ALTER TABLE t RENAME TO u", "ALTER TABLE t RENAME TO u"),
                Arguments.of("DROP TABLE IF EXISTS absent; DROP TABLE other, t", "DROP TABLE other, t"));
    }

    @ParameterizedTest
    @MethodSource("queries")
    void onlyTheDdlThatConcernsTheTableIsShown(String query, String shown) {
        assertThat(after(query).statement()).isEqualTo(shown);
    }

    @Test
    void aQueryIsSplitByItsOwnSessionsRuleForBackslashes() {
        admin.execute("SET standard_conforming_strings = off");
        try {
            assertThat(after("UPDATE other SET note = 'a\\'; ALTER TABLE t DROP secret; --';\nALTER TABLE t DROP m")
                            .statement())
                    .isEqualTo("ALTER TABLE t DROP m");
        } finally {
            admin.execute("SET standard_conforming_strings = on");
        }
    }

    @Test
    void anEarlierReleasesFunctionIsReplacedOnce() {
        admin.execute("CREATE OR REPLACE FUNCTION " + SLOT
                + ".report() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN END'");
        List<String> notices = new ArrayList<>();
        assertThat(replication.renewTrigger(notices::add)).isTrue();
        assertThat(replication.renewTrigger(notices::add)).isFalse();
        assertThat(notices).hasSize(1);
        assertThat(after("ALTER TABLE t DROP m").statement()).isEqualTo("ALTER TABLE t DROP m");
    }
}
