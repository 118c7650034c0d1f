package dev.accrete.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.Tls;
import dev.accrete.core.types.TypeChange;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.SqlConnection;
import dev.accrete.source.TableReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresDatabaseIT {
    private static final TableName TABLE = new TableName("public", "t");

    private static ScratchPostgres server;
    private static PostgresConnection admin;
    private static Endpoint endpoint;

    @BeforeAll
    static void start() throws IOException, InterruptedException {
        server = NewestServer.start("timezone=Asia/Kolkata", "bytea_output=escape", "extra_float_digits=0");
        endpoint = server.endpoint().withSlot("accrete_test");
        admin = new PostgresConnection(endpoint);
        admin.execute("SET search_path = public");
    }

    @AfterEach
    void clear() {
        new Replication(admin).keepOnly(Set.of(), notice -> {});
        admin.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    }

    @AfterAll
    static void stop() {
        admin.close();
        server.close();
    }

    private static List<Map<String, Object>> read(int rowsARange) {
        try (SourceDatabase source = SourceDatabase.open(endpoint)) {
            Shape shape = source.describe(TABLE).orElseThrow();
            TableReader reader = source.reader(TABLE, shape);
            List<Map<String, Object>> rows = new ArrayList<>();
            List<String> after = List.of();
            do {
                List<String> through = reader.boundary(shape.key(), after, rowsARange);
                reader.read("SELECT * FROM public.t", shape.key(), after, through)
                        .forEachRemaining(rows::add);
                after = through;
            } while (!after.isEmpty());
            return rows;
        }
    }

    @Test
    void rangesCoverEachOfTheTablesOwnRowsOnce() {
        admin.execute(
                "CREATE TABLE t (a text, b bytea, PRIMARY KEY (a, b)); CREATE TABLE child () INHERITS (t); INSERT INTO child VALUES ('child', '')");
        admin.execute(
                "INSERT INTO t SELECT a, int4send(b) FROM unnest(ARRAY['it''s', 'back\\slash', '?', 'é', '']) a, generate_series(1, 7) b");
        assertThat(read(3)).hasSize(35).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            smallint     | -32768                      | bigint           | WIDEN
            bigint       | 1                           | integer          | NARROW
            integer      | 1                           | numeric(12,0)    | OTHER
            integer      | 1                           | numeric(9,0)     | NARROW
            numeric(6,2) | 9999.99                     | numeric(38,2)    | WIDEN
            numeric(6,2) | 1.50                        | numeric(10,4)    | OTHER
            numeric(6,2) | 1.50                        | numeric(7,4)     | NARROW
            numeric(6,2) | 1.50                        | numeric          | OTHER
            numeric(50,2)| 1.50                        | numeric          | WIDEN
            numeric      | 1.5                         | numeric(50,2)    | NARROW
            real         | 0.1                         | double precision | WIDEN
            real[]       | {0.1}                       | float8[]         | OTHER
            float8       | 0.1                         | real             | NARROW
            int[]        | {1,NULL}                    | bigint[]         | WIDEN
            varchar(3)   | ~a ~                        | text             | WIDEN
            text         | a                           | varchar(9)       | NARROW
            char(3)      | a                           | char(6)          | OTHER
            char(3)      | a                           | text             | OTHER
            varbit(3)    | 101                         | varbit           | WIDEN
            time(1)      | 24:00                       | time             | WIDEN
            timestamp    | 2024-01-02 03:04:05.6       | timestamp(0)     | NARROW
            timestamptz(1)| 0044-03-15 12:00:00.5+02 BC| timestamptz      | WIDEN
            timestamp    | 2024-01-02                  | timestamptz      | OTHER
            interval(1)  | 1 day 0.5 sec               | interval         | WIDEN
            json         | {}                          | jsonb            | OTHER
            """)
    void aWideningKeepsTheValue(String from, String value, String to, TypeChange verdict) {
        admin.execute("CREATE TABLE t (v " + from + "); INSERT INTO t VALUES ('" + value + "')");
        Supplier<String> type = () -> new PostgresCatalog(admin)
                .describe(List.of(TABLE))
                .get(TABLE)
                .columns()
                .get(0)
                .type();
        String before = type.get();
        List<Map<String, Object>> rows = read(1);
        admin.execute("ALTER TABLE t ALTER v TYPE " + to);
        assertThat(Dialect.POSTGRES.types().compare(before, type.get())).isEqualTo(verdict);
        if (verdict == TypeChange.WIDEN) {
            assertThat(read(1)).isEqualTo(rows);
        }
    }

    @Test
    void theTriggerNeverMakesTheApplicationFail() {
        Replication replication = new Replication(admin);
        replication.prepare(notice -> {});
        replication.restartSlot(true, notice -> {});
        admin.execute("CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1)");
        replication.publish(TABLE);
        admin.execute("ALTER TABLE t DROP CONSTRAINT t_pkey; UPDATE t SET n = 2");

        admin.execute(
                "CREATE ROLE owner; ALTER TABLE t OWNER TO owner; GRANT USAGE ON SCHEMA public TO owner; REVOKE SELECT ON pg_description FROM PUBLIC");
        admin.execute("SET ROLE owner; ALTER TABLE t ADD late int; UPDATE t SET late = n; RESET ROLE");
        assertThat(admin.string("SELECT late FROM t")).isEqualTo("2");
        assertThat(NewestServer.readLog(admin))
                .as("the word that it failed")
                .contains(new LogMessage.Note("accrete_test", "{}"));
        admin.execute("GRANT SELECT ON pg_description TO PUBLIC");
    }

    @Test
    void aReportComesBeforeTheNextRowOfItsTransaction() {
        Replication replication = new Replication(admin);
        replication.prepare(notice -> {});
        admin.execute("CREATE TABLE t (id int PRIMARY KEY, a text); INSERT INTO t VALUES (1, 'old')");
        replication.publish(TABLE);
        replication.restartSlot(true, notice -> {});
        admin.execute("BEGIN; ALTER TABLE t RENAME a TO b; UPDATE t SET b = 'new'; COMMIT");
        assertThat(NewestServer.readLog(admin))
                .filteredOn(message -> message instanceof LogMessage.Row
                        || (message instanceof LogMessage.Note note
                                && note.prefix().equals("accrete_test")))
                .extracting(message -> message instanceof LogMessage.Row ? "row" : "report")
                .containsExactly("report", "row");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "transaction_timeout = 100",
                "statement_timeout = 100",
                "exit_on_error = on",
                "default_transaction_isolation = serializable"
            })
    void theDatabasesSettingsDoNotReachTheConnection(String setting) {
        admin.execute("ALTER DATABASE postgres SET " + setting);
        try (PostgresConnection other = new PostgresConnection(endpoint)) {
            other.execute("SELECT pg_sleep(0.2)");
            assertThatThrownBy(() -> other.execute("SELECT 1 / 0")).isInstanceOf(SqlConnection.Refused.class);
            assertThat(other.string("SHOW transaction_isolation")).isEqualTo("read committed");
        } finally {
            admin.execute("ALTER DATABASE postgres RESET ALL");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"DATABASE postgres", "ROLE migrator"})
    void aTriggerThatASettingTurnsOffIsNotTrusted(String owner) {
        Replication replication = new Replication(admin);
        replication.prepare(notice -> {});
        admin.execute("CREATE ROLE migrator");
        assertThat(replication.triggerState()).isNotEmpty();
        admin.execute("ALTER " + owner + " SET event_triggers = off");
        String state = replication.triggerState();
        admin.execute("ALTER " + owner + " RESET ALL; DROP ROLE migrator");
        assertThat(state).isEmpty();
    }

    @Test
    void aColumnMayBeNullUntilItsConstraintIsValidated() {
        admin.execute("CREATE TABLE t (k int UNIQUE); INSERT INTO t VALUES (NULL), (NULL)");
        admin.execute("ALTER TABLE t ADD CONSTRAINT filled NOT NULL k NOT VALID");
        Supplier<List<String>> key = () ->
                new PostgresCatalog(admin).describe(List.of(TABLE)).get(TABLE).key();
        assertThat(key.get()).isEmpty();
        admin.execute("DELETE FROM t; ALTER TABLE t VALIDATE CONSTRAINT filled");
        assertThat(key.get()).containsExactly("k");
    }

    @Test
    void theTriggerReportsInUtf8WhateverTheDatabasesEncoding() {
        admin.execute("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0");
        try (PostgresConnection latin = new PostgresConnection(endpoint.withDatabase("latin"))) {
            Replication replication = new Replication(latin);
            replication.prepare(notice -> {});
            replication.restartSlot(true, notice -> {});
            latin.execute("CREATE TABLE public.t (café int PRIMARY KEY)");
            List<LogMessage> log = NewestServer.readLog(latin);
            replication.keepOnly(Set.of(), notice -> {});
            assertThat(log)
                    .anyMatch(message -> message instanceof LogMessage.Note note
                            && note.content().contains("café"));
        }
    }

    @Test
    void saysWhatAnAccountLacks() {
        admin.execute(
                "CREATE ROLE bare LOGIN PASSWORD 'bare'; CREATE TABLE t (id int PRIMARY KEY); GRANT USAGE ON SCHEMA public TO bare; GRANT SELECT ON t TO bare; ALTER TABLE t ENABLE ROW LEVEL SECURITY");
        try (SourceDatabase bare = SourceDatabase.open(endpoint.as("bare", "bare"))) {
            assertThatThrownBy(bare::checkReady)
                    .hasMessageContainingAll("lacks REPLICATION", "may not create a publication");
            assertThatThrownBy(() -> bare.describe(TABLE)).hasMessageContaining("may not read all of public.t");
        }
        assertThatThrownBy(() -> SourceDatabase.open(endpoint.withPassword("wrong")))
                .hasMessageContaining("refused the user name or the password");
        assertThatThrownBy(() -> SourceDatabase.open(endpoint.withTls(new Tls(Tls.Mode.REQUIRE, ""))))
                .hasMessageContaining("no secure connection");
    }

    @Test
    void allThatAnAdministratorHasToRunIsNamedAtOnceAndIsEnough() {
        admin.execute("""
                CREATE ROLE guest LOGIN REPLICATION PASSWORD 'guest'; CREATE TABLE t (id int PRIMARY KEY);
                CREATE TABLE guarded (id int PRIMARY KEY); ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
                CREATE TABLE keyless (id int)""");
        List<TableName> tables = List.of(TABLE, new TableName("public", "guarded"), new TableName("public", "keyless"));
        try (SourceDatabase source = SourceDatabase.open(endpoint.as("guest", "guest"))) {
            source.missingSetUp(tables).forEach(admin::execute);

            assertThat(source.missingSetUp(tables)).isEmpty();
            assertThat(tables).allMatch(table -> source.describe(table).isPresent());
            assertThat(admin.strings("SELECT tablename FROM pg_publication_tables"))
                    .containsExactlyInAnyOrder("t", "guarded");
            assertThat(source.warnings()).noneMatch(warning -> warning.contains("does not own the publication"));

            admin.execute(
                    "ALTER PUBLICATION accrete_test OWNER TO postgres; CREATE TABLE own (id int PRIMARY KEY); ALTER TABLE own OWNER TO guest");
            assertThat(source.warnings()).anyMatch(warning -> warning.contains("does not own the publication"));
            assertThat(source.missingSetUp(List.of(TABLE, new TableName("public", "own"))))
                    .containsExactly("ALTER PUBLICATION accrete_test ADD TABLE ONLY \"public\".\"own\";");
        }
    }
}
