package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.text.Json;
import dev.accrete.source.ScratchServer;
import dev.accrete.source.postgres.ScratchPostgres;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Patterns, policies, tables with no key and cascades, each in a project of its own. scripts/test-whole-database runs it. */
class WholeDatabaseTrial {
    private static ScratchServer server(String kind) throws Exception {
        return kind.equals("postgres") ? ScratchPostgres.start() : Shared.mysql();
    }

    private static Source connect(ScratchServer server, Accrete accrete) {
        return new Source(server.endpoint(), accrete, "main", "shop");
    }

    private static Map<String, JsonNode> status(Accrete accrete) {
        Map<String, JsonNode> tables = new TreeMap<>();
        Json.read(accrete.succeed("status", "--json"), JsonNode.class)
                .get("tables")
                .forEach(table -> tables.put(table.get("name").asText(), table));
        return tables;
    }

    private static List<String> states(Accrete accrete) {
        accrete.sync();
        return status(accrete).entrySet().stream()
                .map(table ->
                        table.getKey() + " " + table.getValue().get("state").asText())
                .toList();
    }

    private static Table base(Accrete accrete, String table) {
        return Rows.table(status(accrete).get(table).get("base").get("metadata").asText());
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "postgres"})
    void tablesComeAndGoAndMasksGoWithThem(String kind) throws Exception {
        try (ScratchServer server = server(kind);
                Accrete accrete = Accrete.on(server, "policy: mirror\n");
                Source source = connect(server, accrete)) {
            source.sql(
                            OnSharedProject.TABLE,
                            OnSharedProject.ROWS,
                            "CREATE TABLE other (id INT PRIMARY KEY)",
                            "CREATE TABLE bare (n INT)")
                    .sink("columns: {note: {mask: 'null'}}");
            accrete.onboard(source.name);
            assertThat(accrete.succeed("status")).contains("2 more tables in shop are not copied");
            assertThat(accrete.call("onboard", "shop.*", "--dry-run").out())
                    .contains("shop.other", "refuse 1 table as no-key", "keyless: copy");
            assertThat(accrete.call("onboard", "--follow", "shop.*", "--except", "shop.tmp_*")
                            .exitCode())
                    .isEqualTo(1);
            accrete.run();
            assertThat(states(accrete)).containsExactly("shop.bare refused", "shop.other current", "shop.t current");
            Table first = source.base();

            accrete.succeed("offboard", "shop.other");
            source.sql(
                    "ALTER TABLE bare ADD PRIMARY KEY (n)",
                    "CREATE TABLE tmp_1 (id INT PRIMARY KEY)",
                    "CREATE TABLE _t_gho (id INT PRIMARY KEY)",
                    "CREATE VIEW seen AS SELECT 1 AS id",
                    "CREATE TABLE backup (id INT PRIMARY KEY, note VARCHAR(20))",
                    "ALTER TABLE t RENAME TO renamed");
            accrete.sync();
            source.sql("DROP TABLE backup");
            assertThat(states(accrete)).containsExactly("shop.bare current", "shop.renamed current");
            assertThat(base(accrete, "shop.renamed").uuid()).isEqualTo(first.uuid());
            assertThat(Rows.column(base(accrete, "shop.renamed"), "note"))
                    .hasSize(3)
                    .containsOnlyNulls();

            String dropped =
                    status(accrete).get("shop.bare").get("base").get("metadata").asText();
            source.sql(
                    "DROP TABLE bare",
                    "ALTER TABLE renamed RENAME TO again",
                    "ALTER TABLE again RENAME COLUMN note TO secret");
            assertThat(states(accrete)).containsExactly("shop.again refused", "shop.renamed evolving");
            assertThat(accrete.succeed("status", "shop.again")).contains("it may be shop.renamed under a new name");
            assertThat(Rows.ofLake(Rows.table(dropped))).containsExactly("n");

            accrete.succeed("offboard", "shop.renamed");
            assertThat(states(accrete))
                    .as("the new name stays out with the old")
                    .isEmpty();
            source.sql(
                    "CREATE TABLE copy (id INT PRIMARY KEY, note TEXT)",
                    "CREATE TABLE bare (id INT PRIMARY KEY)",
                    "INSERT INTO bare VALUES (7)");
            Accrete.eventually().until(() -> status(accrete).containsKey("shop.bare"));
            assertThat(states(accrete)).containsExactly("shop.bare current", "shop.copy refused");
            assertThat(Rows.column(base(accrete, "shop.bare"), "id")).containsExactly(7);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"java", "spark"})
    void aKeptColumnOutlastsUpdatesAndRebuildsButNotItsRow(String engine) throws Exception {
        try (ScratchServer server = server("mysql");
                Accrete accrete = Accrete.on(
                        server, "merge-engine: " + engine + "\npolicy: {drop-column: keep, rename-column: keep}\n");
                Source source = connect(server, accrete)) {
            accrete.run();
            source.onboard(OnSharedProject.TABLE, OnSharedProject.ROWS)
                    .sync(
                            "ALTER TABLE t DROP note, RENAME COLUMN n TO m",
                            "UPDATE t SET m = 5",
                            "DELETE FROM t WHERE id = 2",
                            "INSERT INTO t VALUES (2, 6), (4, 7)",
                            "UPDATE t SET m = m + 1");
            List<String> kept = List.of("id|n|note", "1|6|one", "2|7|null", "3|6|three", "4|8|null");
            assertThat(Rows.ofLake(source.base())).isEqualTo(kept);
            assertThat(source.history()).anyMatch(entry -> entry.decidedBy().equals("policy"));
            assertThat(source.base().refs().values()).anyMatch(tag -> tag.maxRefAgeMs() != null);

            source.sync("ALTER TABLE t MODIFY m VARCHAR(9)").assertHeld("change-type", kept);
            assertThat(accrete.succeed("approve", "shop.*", "--all", "--dry-run"))
                    .contains("approves:    error[change-type]");
            source.sync().assertHeld("change-type", kept);
            accrete.succeed("approve", "shop.*", "--all", "--reason", "a test");
            assertThat(Rows.ofLake(source.sync().base())).isEqualTo(kept);
            accrete.succeed("verify");
            assertThat(source.status().findings()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "postgres"})
    void aTableWithNoKeyIsLoadedBackfilledAndVerifiedUnderWrites(String kind) throws Exception {
        boolean postgres = kind.equals("postgres");
        String one = postgres ? "ctid = (SELECT min(ctid) FROM t WHERE n = %d)" : "n = %d LIMIT 1";
        try (ScratchServer server = server(kind);
                Accrete accrete = Accrete.on(server, "keyless: copy\n");
                Source source = connect(server, accrete)) {
            source.sql("CREATE TABLE t (n INT, note VARCHAR(9))", "INSERT INTO t VALUES (NULL, NULL), (NULL, NULL)");
            if (postgres) {
                assertThat(accrete.call("onboard", source.name).out())
                        .contains("ALTER TABLE shop.t REPLICA IDENTITY FULL;");
                source.sql("ALTER TABLE t REPLICA IDENTITY FULL");
            }
            accrete.run();
            source.whileWriting(
                    dice -> switch (dice / 10 % 4) {
                        case 0 -> "DELETE FROM t WHERE " + one.formatted(dice % 5);
                        case 1 -> "UPDATE t SET n = 4 - n WHERE " + one.formatted(dice % 5);
                        default -> "INSERT INTO t (n) VALUES (" + dice % 5 + ")";
                    },
                    () -> {
                        source.onboard().sync("ALTER TABLE t ADD tier INT NOT NULL DEFAULT 7");
                        source.sync("ALTER TABLE t " + (postgres ? "ALTER n TYPE" : "MODIFY n") + " BIGINT");
                        accrete.succeed("verify");
                    });
            source.sync()
                    .assertCurrent()
                    .sync("INSERT INTO t (n) VALUES (1), (1)")
                    .assertCurrent();
            accrete.succeed("maintain");
            source.assertCurrent();
            if (!postgres) {
                source.sql("SET sql_log_bin = 0", "INSERT INTO t (n) VALUES (1)");
                assertThat(accrete.succeed("verify", "--repair"))
                        .contains("1 row of", "n=1, note=null, tier=7: missing", "repaired");
                source.assertCurrent();
            }
        }
    }

    @Test
    void cascadesAreFollowedUnderWritesAndThroughEveryKindOfKey() throws Exception {
        try (ScratchServer server = server("mysql");
                Accrete accrete = Accrete.on(server, "");
                Source source = connect(server, accrete)) {
            source.sql(
                    "CREATE TABLE top (code VARCHAR(9) PRIMARY KEY, n INT)",
                    "CREATE TABLE middle (code VARCHAR(9), k INT, PRIMARY KEY (code, k),"
                            + " FOREIGN KEY (code) REFERENCES top (code) ON DELETE CASCADE ON UPDATE CASCADE)",
                    "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, code VARCHAR(9), k INT, up INT)",
                    "INSERT INTO top VALUES ('abc', 0), ('def', 0), ('ghi', 0)",
                    "INSERT INTO middle VALUES ('ABC', 1), ('def', 1), ('ghi', 1)",
                    "INSERT INTO t VALUES (1, 'Abc', 1, NULL), (2, 'def', 1, NULL), (3, 'ghi', 1, NULL), (4, NULL, NULL, 3), (5, NULL, NULL, 4)");
            accrete.run();
            source.onboard()
                    .sync(
                            "ALTER TABLE t ADD FOREIGN KEY (code, k) REFERENCES middle (code, k) ON DELETE CASCADE ON UPDATE CASCADE,"
                                    + " ADD FOREIGN KEY (up) REFERENCES t (id) ON DELETE CASCADE",
                            "UPDATE top SET code = 'xyz' WHERE code = 'abc'")
                    .assertCurrent();
            long snapshot = source.base().currentSnapshot().snapshotId();
            source.sync("UPDATE top SET n = 1", "INSERT INTO top VALUES ('new', 0)");
            assertThat(source.base().currentSnapshot().snapshotId())
                    .as("nothing can have cascaded")
                    .isEqualTo(snapshot);
            source.sync("DELETE FROM t WHERE id = 4").assertCurrent();
            source.sync("REPLACE INTO top VALUES ('def', 2)").assertCurrent();

            source.whileWriting(
                    dice -> switch (dice / 10 % 5) {
                        case 0 -> "DELETE FROM middle WHERE k = " + dice % 10;
                        case 1 -> "INSERT IGNORE INTO middle VALUES ('ghi', " + dice % 10 + ")";
                        default -> "INSERT IGNORE INTO t (code, k) VALUES ('ghi', " + dice % 10 + ")";
                    },
                    () -> source.sync().sync("ALTER TABLE t ADD tier INT NOT NULL DEFAULT 7"));
            source.sync().assertCurrent();
            accrete.succeed("verify");
            assertThat(source.base().refs()).containsOnlyKeys("main", "accrete_watermark");
        }
    }
}
