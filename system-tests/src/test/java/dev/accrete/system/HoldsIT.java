package dev.accrete.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.event.RowEvent;
import dev.accrete.core.state.AuditEntry;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HoldsIT extends OnSharedProject {
    @Test
    void aHeldTableStopsJustBeforeTheStatementAndItsLaterEventsAreAllInItsCdcTable() {
        List<String> before = source.onboard(TABLE, ROWS)
                .sql("UPDATE t SET note = 'the last before' WHERE id = 1")
                .rows();
        source.sync(
                "ALTER TABLE t MODIFY note VARCHAR(4), ADD extra INT",
                "INSERT INTO t VALUES (4, 4, 'four', 44)",
                "DELETE FROM t WHERE id = 2");
        source.sync("UPDATE t SET extra = 33 WHERE id = 3").assertHeld("narrow-type", before);

        assertThat(Rows.records(source.cdc()).stream()
                        .sorted(Comparator.comparing(event -> (String) event.getField("_accrete_position")))
                        .map(event -> event.getField("_accrete_op") + " " + event.getField("id") + " "
                                + Optional.ofNullable((String) event.getField("_accrete_raw"))
                                        .map(raw -> RowEvent.decode(raw.getBytes(UTF_8))
                                                .row()
                                                .get("extra"))
                                        .orElse("-")))
                .containsExactly("update 1 -", "insert 4 44", "delete 2 -", "update 3 33");
        assertThat(source.base().properties()).containsEntry("accrete.hold.rule", "narrow-type");
        assertThat(source.accrete.succeed("status", source.name))
                .contains(
                        "held",
                        "--> ALTER TABLE t MODIFY note VARCHAR(4)",
                        "accrete approve " + source.name + " narrow-type note");
        assertThat(source.accrete.call("sync", source.name).exitCode()).isEqualTo(1);

        assertThat(source.accrete.succeed("approve", source.name, "narrow-type", "note", "--reason", "x", "--dry-run"))
                .contains("approves:", "rebuilt");
        assertThat(source.accrete.succeed("reonboard", source.name, "--reason", "x", "--dry-run"))
                .contains("takes in: error[narrow-type]");
        source.sync().assertHeld("narrow-type", before);
        source.approve("narrow-type", "note").sync().assertCurrent();
        assertThat(source.base().properties()).doesNotContainKey("accrete.hold.rule");
        assertThat(source.history())
                .extracting(entry -> entry.kind() + " " + entry.outcome())
                .containsExactly(
                        "schema-event onboarded", "hold held", "decision approved for note", "schema-event accepted");
        assertThat(source.history().get(3).reason()).isEqualTo("a test");

        assertThat(Rows.column(source.cdc(), "extra")).contains(44, 33);
        assertThat(source.cdc().snapshots())
                .filteredOn(snapshot -> snapshot.operation().equals("append"))
                .extracting(snapshot -> Integer.parseInt(snapshot.summary().getOrDefault("added-records", "0")))
                .as("an incremental reader sees each event once")
                .satisfies(added -> assertThat(
                                added.stream().mapToInt(Integer::intValue).sum())
                        .isEqualTo(4));
    }

    @Test
    void anApprovedNarrowingAndAnOnlineRebuildThatChangeNoValueWriteNoRow() {
        Table before = source.onboard(
                        "ALTER DATABASE CHARACTER SET latin1",
                        "CREATE TABLE t (id INT PRIMARY KEY, note VARCHAR(20), at TIMESTAMP NULL, day DATE AS (DATE(at)), n INT)",
                        "INSERT INTO t (id, note, n) VALUES (1, 'café', 7)")
                .base();
        source.approve("narrow-type", "note")
                .sync(
                        "CREATE TABLE shadow (id INT PRIMARY KEY, note VARCHAR(20), at TIMESTAMP NULL, day DATE AS (DATE(at)), n INT)",
                        "ALTER DATABASE CHARACTER SET utf8mb4",
                        "INSERT INTO shadow (id, note, n) SELECT id, note, n FROM t",
                        "RENAME TABLE t TO old, shadow TO t",
                        "ALTER TABLE t MODIFY note VARCHAR(5)",
                        "INSERT INTO t (id, note, n) VALUES (2, 'été', 8)");
        assertThat(Rows.ofLake(source.base())).containsExactly("id|note|at|n", "1|café|null|7", "2|été|null|8");
        assertThat(SnapshotUtil.currentAncestorIds(source.base()))
                .contains(before.currentSnapshot().snapshotId());
        assertThat(source.history()).extracting(AuditEntry::outcome).doesNotContain("held");
    }

    @Test
    void approvalsMadeAheadApplyInPlace() {
        Table before = source.onboard(TABLE, ROWS).base();
        source.approve("rename-column", "note").approve("drop-column").approve("remove-rows", "--always");
        source.sync(
                        "ALTER TABLE t RENAME COLUMN note TO remark",
                        "INSERT INTO t VALUES (4, 4, 'four')",
                        "ALTER TABLE t DROP n")
                .assertCurrent();
        assertThat(source.base().schema().findField("remark").fieldId())
                .isEqualTo(before.schema().findField("note").fieldId());
        source.sync("TRUNCATE t", "INSERT INTO t VALUES (1, 'lost')", "TRUNCATE t", "INSERT INTO t VALUES (2, 'again')")
                .assertCurrent();
        assertThat(source.history()).extracting(AuditEntry::outcome).doesNotContain("held");
        assertThat(SnapshotUtil.currentAncestorIds(source.base()))
                .as("never rebuilt")
                .contains(before.currentSnapshot().snapshotId());

        assertThat(source.accrete
                        .read("tables/main/" + source.table.database() + "/t/sink.yaml")
                        .lines())
                .filteredOn(line -> line.contains("used: true"))
                .hasSize(2);
    }

    @Test
    void aColumnDroppedAndAddedAgainHasNoOldValuesOnceApproved() {
        List<String> before = source.onboard(TABLE, ROWS).rows();
        source.sync(
                        "ALTER TABLE t DROP note",
                        "ALTER TABLE t ADD note VARCHAR(20)",
                        "UPDATE t SET note = 'newer' WHERE id = 1")
                .assertHeld("drop-column", before);
        source.approve("drop-column", "note")
                .sync()
                .assertCurrent()
                .sync("UPDATE t SET note = 'newest' WHERE id = 3")
                .assertCurrent();
    }

    @Test
    void aRebuildKeepsTheTablesIdentityAndCanBeUndone() {
        List<String> before = source.onboard(TABLE, ROWS).rows();
        Table old = source.base();
        source.sync("ALTER TABLE t DROP id, MODIFY n VARCHAR(9), ADD PRIMARY KEY (note)")
                .assertHeld("change-primary-key", before);
        source.reonboard()
                .assertCurrent()
                .sync("UPDATE t SET n = 'text' WHERE note = 'one'")
                .assertCurrent();
        assertThat(source.accrete.succeed("verify", source.name)).contains("equal to the source");
        assertThat(source.base().uuid()).isEqualTo(old.uuid());
        assertThat(source.base().history())
                .extracting(entry -> entry.snapshotId())
                .contains(old.currentSnapshot().snapshotId());

        String tag = source.accrete.succeed("restore", source.name).strip();
        assertThat(source.accrete.succeed(
                        "query",
                        "--format=csv",
                        "SELECT sum(n) AS total FROM " + source.name + " VERSION AS OF '" + tag + "'"))
                .isEqualTo("total\n30\n");
        source.accrete.succeed("restore", source.name, tag, "--reason", "it was a slip");
        source.sync("DELETE FROM t WHERE note = 'two'").assertHeld("unknown-change", before);
    }

    @Test
    void ddlOutsideTheLogIsFoundByTheScanOrByTheNextRow() {
        List<String> before = source.onboard(TABLE, ROWS).rows();
        source.sync("SET sql_log_bin = 0", "ALTER TABLE t RENAME COLUMN n TO m", "SET sql_log_bin = 1")
                .assertHeld("unknown-change", before);
        before = source.reonboard().assertCurrent().rows();
        source.sql(
                "SET sql_log_bin = 0",
                "ALTER TABLE t ADD head INT FIRST",
                "SET sql_log_bin = 1",
                "UPDATE t SET head = 1");
        source.sync().assertHeld("unknown-change", before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"binlog_format = 'STATEMENT'", "binlog_row_image = 'MINIMAL'"})
    void aSessionThatLogsLessHoldsBeforeItsWholeTransaction(String setting) {
        List<String> before = source.onboard(TABLE, ROWS).rows();
        source.sync(
                "SET " + setting,
                "BEGIN",
                "INSERT INTO t VALUES (4, 4, 'four')",
                "UPDATE t SET n = 5 WHERE id = 1",
                "COMMIT");
        source.assertHeld("incomplete-log", before);
    }

    @Test
    void anOffboardedTableStaysInTheLakeAndCanComeBack() {
        List<String> before =
                source.onboard(TABLE, ROWS).sync("DELETE FROM t WHERE id = 1").rows();
        source.offboard();
        source.sql("DELETE FROM t WHERE id = 2").accrete.succeed("sync", "resident_main.t");
        source.tamper(table -> assertThat(Rows.ofLake(table)).isEqualTo(before));
        assertThat(new Topics(source.accrete).partitions("." + source.name + "."))
                .isEmpty();
        assertThat(source.accrete.root.resolve("generated/main/" + source.table.database()))
                .doesNotExist();
        source.onboard()
                .assertCurrent()
                .sync("INSERT INTO t VALUES (7, 7, 'back')")
                .assertCurrent();
    }
}
