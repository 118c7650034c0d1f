package dev.accrete.gate;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.finding.Rule;
import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.rules.Refusals;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.postgres.PostgresConnection;
import dev.accrete.source.postgres.ScratchPostgres;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PostgresReplayIT extends OnScratch {
    private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, note varchar(200), n int);";
    private static final String PARTS = """
            CREATE TABLE t (id int PRIMARY KEY, n int) PARTITION BY RANGE (id);
            CREATE TABLE a PARTITION OF t FOR VALUES FROM (0) TO (10);
            CREATE TABLE b PARTITION OF t FOR VALUES FROM (10) TO (20);
            CREATE TABLE spare (LIKE t INCLUDING ALL);""";
    private static final String TYPES = """
            CREATE TYPE mood AS ENUM ('low', 'high');
            CREATE TYPE pair AS (x int, m mood);
            CREATE DOMAIN filled AS int DEFAULT 1 CHECK (VALUE > 0);
            CREATE TABLE t (id int PRIMARY KEY, p pair[], g int GENERATED ALWAYS AS (id) STORED);""";

    private static Scratch scratch;

    PostgresReplayIT() {
        super(Dialect.POSTGRES, scratch);
    }

    @BeforeAll
    static void start() throws IOException, InterruptedException {
        scratch = Scratch.start(Dialect.POSTGRES, System.err::println);
    }

    @AfterEach
    void clear() {
        scratch.clear();
    }

    @AfterAll
    static void stop() {
        scratch.close();
    }

    static List<Scenario> scenarios() throws IOException {
        return Scenario.all(Dialect.POSTGRES);
    }

    @ParameterizedTest
    @MethodSource("scenarios")
    void theVerdictIsThePipelines(Scenario scenario) {
        String name = scenario.header("table").replaceFirst(".*,", "");
        Scope scope = project(name, "");
        CheckResult outcome = replay(scope, scenario.setup(), scenario.changes());
        String rule = scenario.header("rule");
        if (scenario.header("expect").equals("refuse")) {
            TableName table = new TableName("app", name);
            assertThat(Refusals.of(scope.config(table), outcome.shapes().get(table)))
                    .isNotEmpty();
        } else if (rule.isEmpty()) {
            assertThat(grave(outcome)).isSubsetOf("warning rewrite-values");
        } else {
            assertThat(grave(outcome)).containsOnly(Rule.parse(rule).verdict().severity() + " " + rule);
        }
    }

    static Stream<Arguments> changes() {
        return Stream.of(
                Arguments.of(TABLE, "ALTER TABLE t ALTER n TYPE int USING n * 2", "rewrite-values"),
                Arguments.of(TABLE, "ALTER TABLE t ALTER note TYPE varchar(5)", "narrow-type"),
                Arguments.of(
                        TABLE,
                        "BEGIN; ALTER TABLE t DROP CONSTRAINT t_pkey; ALTER TABLE t ADD PRIMARY KEY (id); END",
                        ""),
                Arguments.of(
                        TABLE,
                        "BEGIN; ALTER TABLE t RENAME TO u; ALTER TABLE u ADD x int; ALTER TABLE u RENAME TO t; END",
                        "add-column"),
                Arguments.of(
                        TABLE, "BEGIN; ALTER TABLE t ADD x int; ALTER TABLE t RENAME x TO y; END", "add-filled-column"),
                Arguments.of(TABLE, "BEGIN; ALTER TABLE t DROP n; ROLLBACK", ""),
                Arguments.of(
                        TABLE,
                        "BEGIN; SAVEPOINT s; ALTER TABLE t DROP n; ROLLBACK TO s; ALTER TABLE t ADD x int",
                        "add-column"),
                Arguments.of(
                        TABLE,
                        "ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id) DEFERRABLE",
                        "change-primary-key unusable-replica-identity"),
                Arguments.of(TABLE, "ALTER TABLE t REPLICA IDENTITY NOTHING", "unusable-replica-identity"),
                Arguments.of(TABLE, "ALTER TABLE t SET UNLOGGED", "unusable-replica-identity"),
                Arguments.of(TABLE, "CREATE TABLE child () INHERITS (t)", "no-key"),
                Arguments.of(TABLE, "ALTER TABLE t SET SCHEMA public", "rename-table"),
                Arguments.of(TABLE, "ALTER SCHEMA app RENAME TO other; SELECT 1", "rename-table"),
                Arguments.of(TABLE, "DROP SCHEMA app CASCADE", "drop-table"),
                Arguments.of(TABLE, "SET session_replication_role = replica; ALTER TABLE t DROP n", "drop-column"),
                Arguments.of(
                        TABLE,
                        "CREATE UNIQUE INDEX CONCURRENTLY i ON t (n); DROP INDEX CONCURRENTLY i; CREATE TEMP TABLE t (x int); DROP TABLE t",
                        ""),
                Arguments.of(
                        PARTS,
                        "CREATE TABLE c PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (21)",
                        ""),
                Arguments.of(PARTS, "ALTER TABLE t ATTACH PARTITION spare FOR VALUES FROM (20) TO (30)", ""),
                Arguments.of(
                        PARTS,
                        "INSERT INTO spare VALUES (21); ALTER TABLE t ATTACH PARTITION spare FOR VALUES FROM (20) TO (30)",
                        "remove-rows"),
                Arguments.of(PARTS, "TRUNCATE a", "remove-rows"),
                Arguments.of(PARTS, "DROP TABLE a", "remove-rows"),
                Arguments.of(PARTS, "ALTER TABLE t DETACH PARTITION a CONCURRENTLY", "remove-rows"),
                Arguments.of(PARTS, "ALTER TABLE t ALTER n TYPE bigint", "rewrite-values widen-type"),
                Arguments.of(TYPES, "ALTER TYPE mood RENAME VALUE 'low' TO 'down'", "change-type"),
                Arguments.of(TYPES, "ALTER TYPE pair ADD ATTRIBUTE y int", "change-type"),
                Arguments.of(
                        TYPES,
                        "ALTER TYPE mood ADD VALUE 'mid'; ALTER TYPE pair RENAME TO couple; ALTER TYPE couple RENAME ATTRIBUTE x TO y",
                        ""),
                Arguments.of(TYPES, "DROP TYPE pair CASCADE", "drop-column"),
                Arguments.of(TYPES, "ALTER TABLE t ADD f filled", "add-filled-column"),
                Arguments.of(TYPES, "ALTER TABLE t ALTER g DROP EXPRESSION", "add-filled-column"));
    }

    @ParameterizedTest
    @MethodSource("changes")
    void theTriggerSeesWhatAStatementDoesWithoutNamingIt(String schema, String change, String rules) {
        assertThat(replay(project(""), schema, change).findings().stream()
                        .map(CheckFinding::rule)
                        .collect(joining(" ")))
                .isEqualTo(rules);
    }

    @Test
    void aFindingInATransactionIsAtItsOwnStatementWithItsWaiver() {
        assertThat(brief(replay(Scope.everyTable(Dialect.POSTGRES), TABLE, """
                BEGIN;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                /* a ; in /* a nested */ comment; */
                CREATE FUNCTION f() RETURNS text LANGUAGE sql BEGIN ATOMIC SELECT CASE WHEN true THEN E'\\';' END; END;
                DO $outer$ BEGIN EXECUTE $$ALTER TABLE t ADD "a;b" int$$; END $outer$;
                GRANT SELECT ON t TO reader;
                -- accrete: allow drop-column it was never used
                ALTER TABLE t DROP n;
                ALTER TABLE t
                  RENAME note TO remark;
                COMMIT;""")))
                .containsExactly(
                        "error rename-column c1.sql:10", "info drop-column c1.sql:8", "info add-column c1.sql:5");
    }

    @Test
    void aDumpLoads() {
        CheckResult outcome = replay(
                Scope.everyTable(Dialect.POSTGRES),
                """
                \\restrict abc
                SET transaction_timeout = 0;
                SET client_encoding = 'UTF8';
                SELECT pg_catalog.set_config('search_path', '', false);
                CREATE SCHEMA app;
                CREATE TABLE app.t (id integer NOT NULL, "é" text);
                ALTER TABLE app.t OWNER TO shopkeeper;
                COPY app.t (id, "é") FROM stdin;
                1	it's; é
                \\.
                ALTER TABLE ONLY app.t ADD CONSTRAINT t_pkey PRIMARY KEY (id);
                \\unrestrict abc
                """,
                "ALTER TABLE t ALTER \"é\" TYPE varchar(7); DO $$ BEGIN ASSERT (SELECT \"é\" FROM t) = 'it''s; é'; END $$");
        assertThat(outcome.findings())
                .extracting(CheckFinding::subject, CheckFinding::before, CheckFinding::after)
                .containsExactly(Assertions.tuple("app.t.é", "text", "character varying(7)"));
    }

    @Test
    void sqlThatDoesNotRunIsToldWithItsPlace() {
        assertThatThrownBy(() -> replay(project(""), TABLE, "BEGIN;\nALTER TABLE t DROP nothing;"))
                .hasMessageContainingAll("c1.sql:2", "column \"nothing\" of relation \"t\" does not exist");
    }

    @Test
    void declaredFilesLoadInAnyOrder() {
        SqlFile parent = new SqlFile("z.sql", "CREATE TABLE z (id int PRIMARY KEY);");
        assertThat(brief(SchemaComparison.declared(
                        scratch,
                        "app",
                        List.of(
                                new SqlFile("t.sql", "CREATE TABLE t (id int PRIMARY KEY REFERENCES z, a int)"),
                                parent),
                        List.of(
                                new SqlFile(
                                        "t.sql",
                                        "\nCREATE TABLE t (id int PRIMARY KEY REFERENCES z,\n b int DEFAULT 1)"),
                                parent),
                        project(""))))
                .containsExactly("error drop-column t.sql:2", "info add-filled-column t.sql:3");
    }

    @Test
    void aUsersServerIsTakenOnlyIfEmptyAndCanBeComparedWithContracts() throws IOException, InterruptedException {
        try (ScratchPostgres server = ScratchPostgres.start();
                PostgresConnection admin = new PostgresConnection(server.endpoint())) {
            Shape shape;
            try (Scratch own = Scratch.at(server.endpoint())) {
                shape = Replay.of(
                                own,
                                "app",
                                List.of(new SqlFile("s.sql", TABLE + "ALTER TABLE t OWNER TO someone")),
                                List.of(),
                                true,
                                project(""))
                        .shapes()
                        .get(new TableName("app", "t"));
                admin.execute("CREATE DATABASE someone_elses");
            }
            assertThat(
                            admin.strings(
                                    "SELECT datname FROM pg_database WHERE NOT datistemplate UNION ALL SELECT rolname FROM pg_roles WHERE oid >= 16384"))
                    .containsExactlyInAnyOrder("postgres", "someone_elses");
            admin.execute("DROP DATABASE someone_elses");
            admin.execute("CREATE SCHEMA app; CREATE TABLE app.t (id bigint PRIMARY KEY, note varchar(5), n int)");
            assertThatThrownBy(() -> Scratch.at(server.endpoint())).hasMessageContaining("is not empty: it has app.t");
            assertThat(SchemaComparison.database(
                                    server.endpoint(),
                                    null,
                                    Map.of(
                                            "schema.yaml",
                                            Contract.first(Dialect.POSTGRES, new TableName("app", "t"), shape)),
                                    project(""))
                            .findings())
                    .extracting(CheckFinding::rule)
                    .containsExactly("widen-type", "narrow-type");
        }
    }

    @Test
    void aDeployGetsTheOneCommandThatItsHoldWouldHave() {
        CheckResult outcome = replay(project(""), TABLE, """
                ALTER TABLE t RENAME note TO remark;
                ALTER TABLE t ALTER n TYPE bigint;
                ALTER TABLE t DROP remark;""");
        assertThat(outcome.findings())
                .filteredOn(finding -> !finding.severity().equals("info"))
                .hasSize(3)
                .allMatch(finding -> finding.help()
                        .endsWith("accrete approve app.t rename-column note --and rewrite-values --and drop-column"));
    }

    @Test
    void aChangeThatAnApprovedRebuildLeavesUnprovenIsAnError() {
        String rewrite = "ALTER TABLE t ALTER n TYPE bigint;";
        assertThat(grave(replay(
                        project("approvals: [{rule: drop-column, reason: r}]"),
                        TABLE,
                        "ALTER TABLE t DROP note;" + rewrite)))
                .containsExactly("warning rewrite-values");
        scratch.clear();
        assertThat(grave(replay(
                        project("approvals: [{rule: change-type, reason: r}]"),
                        TABLE,
                        "ALTER TABLE t ALTER note TYPE char(200);" + rewrite)))
                .containsExactly("error rewrite-values");
    }

    @Test
    void ddlBehindAConditionOnRowsGetsAWarning() {
        assertThat(brief(replay(project(""), TABLE, """
                        DO $$ BEGIN IF EXISTS (SELECT FROM pg_tables WHERE false) THEN ALTER TABLE t DROP n; END IF; END $$;
                        DO $$ BEGIN IF EXISTS (SELECT FROM t) THEN ALTER TABLE t DROP n; END IF; END $$;"""))).containsExactly("warning conditional-ddl c1.sql:2");
    }
}
