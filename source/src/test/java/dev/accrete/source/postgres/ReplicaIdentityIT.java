package dev.accrete.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.rules.Refusals;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Relation;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Sink;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever an application does to a published table, its updates and deletes go on working. */
class ReplicaIdentityIT {
    private static final TableName TABLE = new TableName("public", "t");
    private static final String SLOT = "accrete_test";

    private static ScratchPostgres server;
    private static PostgresConnection admin;
    private static PostgresConnection application;
    private static Replication replication;

    @BeforeAll
    static void start() throws IOException, InterruptedException {
        server = NewestServer.start();
        admin = new PostgresConnection(server.endpoint().withSlot(SLOT));
        admin.execute("CREATE ROLE app LOGIN PASSWORD 'app'; GRANT CREATE ON SCHEMA public TO app");
        application = new PostgresConnection(server.endpoint().as("app", "app"));
        application.execute("SET search_path = public");
        replication = new Replication(admin);
    }

    @BeforeEach
    void prepare() {
        replication.prepare(notice -> {});
        replication.restartSlot(true, notice -> {});
    }

    @AfterEach
    void clear() {
        replication.keepOnly(Set.of(), notice -> assertThat(notice).doesNotContain("warning"));
        application.execute("DROP TABLE t");
    }

    @AfterAll
    static void stop() {
        application.close();
        admin.close();
        server.close();
    }

    private static Shape shape() {
        return new PostgresCatalog(admin).describe(List.of(TABLE)).get(TABLE);
    }

    private static void publish(boolean partitioned) {
        application.execute("CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL)"
                + (partitioned ? " PARTITION BY RANGE (id); CREATE TABLE part PARTITION OF t DEFAULT" : ""));
        application.execute("INSERT INTO t VALUES (1, 1), (2, 2)");
        replication.publish(TABLE);
    }

    /** Transactions have a slash between them. The application writes after every statement. */
    private static void migrate(String transactions) {
        for (String transaction : transactions.split(" / ", -1)) {
            application.execute(transaction.replace(";", "; UPDATE t SET n = n + 1;") + "; UPDATE t SET n = n + 1");
        }
        application.execute("DELETE FROM t WHERE id = 1");
        assertThat(NewestServer.readLog(admin))
                .as("the word that the trigger failed")
                .doesNotContain(new LogMessage.Note(SLOT, "{}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            false | ALTER TABLE t DROP CONSTRAINT t_pkey; ALTER TABLE t ADD PRIMARY KEY (id)                  | false
            true  | ALTER TABLE t DROP CONSTRAINT t_pkey; ALTER TABLE t ADD PRIMARY KEY (id)                  | false
            false | ALTER TABLE t DROP CONSTRAINT t_pkey / ALTER TABLE t ADD x int / ALTER TABLE t ADD PRIMARY KEY (id) | false
            false | ALTER TABLE t DROP CONSTRAINT t_pkey; CREATE UNIQUE INDEX u ON t (id); ALTER TABLE t REPLICA IDENTITY USING INDEX u | false
            false | ALTER TABLE t REPLICA IDENTITY FULL / ALTER TABLE t DROP CONSTRAINT t_pkey; ALTER TABLE t ADD PRIMARY KEY (id) | true
            false | ALTER TABLE t DROP CONSTRAINT t_pkey / ALTER TABLE t REPLICA IDENTITY FULL / ALTER TABLE t ADD PRIMARY KEY (id) | true
            """)
    void aTableThatWasWithoutAKeyEndsAsTheApplicationLeftIt(boolean partitioned, String transactions, boolean full) {
        publish(partitioned);
        migrate(transactions);
        assertThat(shape().relation().leaves().get(0).full()).isEqualTo(full);
        assertThat(shape().relation().membership()).isNotEmpty();
        assertThat(admin.strings("SELECT conname FROM pg_constraint WHERE conname LIKE 'accrete%'"))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            false | ALTER TABLE t REPLICA IDENTITY FULL / ALTER TABLE t ADD g int GENERATED ALWAYS AS (id) STORED
            false | ALTER TABLE t ADD g int GENERATED ALWAYS AS (id) VIRTUAL / ALTER TABLE t REPLICA IDENTITY FULL
            true  | ALTER TABLE part REPLICA IDENTITY FULL; ALTER TABLE t ADD g int GENERATED ALWAYS AS (id) STORED
            false | ALTER TABLE t ADD g int GENERATED ALWAYS AS (id) STORED; ALTER TABLE t DROP CONSTRAINT t_pkey
            false | ALTER TABLE t ADD g int GENERATED ALWAYS AS (id) STORED, DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (g)
            """)
    void aTableWithAGeneratedColumnInItsIdentityLeavesThePublicationAndIsRefused(
            boolean partitioned, String transactions) {
        publish(partitioned);
        migrate(transactions);
        assertThat(shape().relation().membership()).isEmpty();
        assertThat(shape().relation().canBePublished()).isFalse();
        TableConfig config =
                new TableConfig(new TableId("main", TABLE), "t", Dialect.POSTGRES, Sink.NONE, Sensitive.NONE);
        assertThat(Refusals.of(config, shape()))
                .extracting(Finding::message)
                .anyMatch(message -> message.contains("has the generated column g"));
    }

    @Test
    void eachPartitionIsAlteredOnceEachWay() {
        publish(true);
        for (int i = 10; i < 20; i++) {
            application.execute(
                    "CREATE TABLE part" + i + " PARTITION OF t FOR VALUES FROM (" + i + ") TO (" + (i + 1) + ")");
        }
        NewestServer.readLog(admin);
        application.execute("ALTER TABLE t DROP CONSTRAINT t_pkey; ALTER TABLE t ADD PRIMARY KEY (id)");
        assertThat(NewestServer.readLog(admin))
                .filteredOn(message ->
                        message instanceof LogMessage.Note note && note.prefix().equals(SLOT))
                .hasSize(2 * (1 + 11));
        assertThat(shape().relation().leaves()).noneMatch(Relation.Leaf::full);
    }

    @Test
    void aGeneratedColumnOutsideTheIdentityDoesNoHarmAndNoOneCanWithdrawItsTable() {
        publish(false);
        migrate(
                "ALTER TABLE t ADD g int GENERATED ALWAYS AS (id) STORED, DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id) INCLUDE (g)");
        application.execute("SELECT " + SLOT + ".withdraw('t'::regclass)");
        assertThat(shape().relation().membership()).isNotEmpty();
        assertThat(shape().relation().canBePublished()).isTrue();
    }
}
