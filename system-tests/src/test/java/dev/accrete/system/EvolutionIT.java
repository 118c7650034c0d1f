package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.control.project.Project;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.state.AuditEntry;
import dev.accrete.plan.facts.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

class EvolutionIT extends OnSharedProject {
    @Test
    void safeChangesMakeOneCommitAndTheFilesOfAFreshOnboarding() throws IOException {
        source.onboard(TABLE, ROWS).assertCurrent();
        source.sync(
                        "ALTER TABLE t ADD `a.b``${c}` TEXT FIRST, MODIFY id BIGINT, MODIFY n INT AFTER note",
                        "INSERT INTO t VALUES ('before the code', 5000000000, 'big', 1)",
                        "UPDATE t SET `a.b``${c}` = 'also' WHERE id = 1",
                        "DELETE FROM t WHERE id = 2")
                .assertCurrent();
        String folder = "generated/main/" + source.table.database() + "/t";
        assertThat(source.accrete.git("log", "--format=%s", "--", folder).lines())
                .hasSize(2)
                .first()
                .asString()
                .startsWith("Evolve " + source.name + ": widen-type id");
        assertThat(source.accrete.git("status", "--porcelain", "--", folder)).isEmpty();

        Accrete fresh = new Accrete();
        Stream.of("accrete.yaml", ".env").forEach(file -> fresh.rewrite(file, none -> source.accrete.read(file)));
        fresh.succeed("onboard", source.name);
        try (Stream<Path> files = Files.list(fresh.root.resolve(folder))) {
            assertThat(files)
                    .hasSize(9)
                    .allSatisfy(file -> assertThat(
                                    source.accrete.root.resolve(folder).resolve(file.getFileName()))
                            .hasSameBinaryContentAs(file));
        }

        AuditEntry entry = source.history().get(1);
        assertThat(entry.statement()).startsWith("ALTER TABLE t ADD");
        assertThat(List.of(entry.verdict(), entry.rules(), entry.outcome()))
                .containsExactly("apply", "widen-type,add-column,move-column", "applied");
        assertThat(entry.schemaBefore()).doesNotContain("bigint");
        assertThat(entry.schemaAfter()).contains("bigint");
        assertThat(entry.commit())
                .isEqualTo(source.accrete
                        .git("log", "-1", "--format=%H", "--", folder)
                        .strip());
        assertThat(Stream.of(entry.noticedAt(), entry.triedAt(), entry.committedAt(), entry.convergedAt())
                        .map(Instant::parse))
                .isSorted();
    }

    @Test
    void theGeneratedTransformAndMergeAreWhatRuns() {
        source.onboard("CREATE TABLE t (id INT PRIMARY KEY, n INT, x FLOAT)", "INSERT INTO t VALUES (1, 1, 0.5)");
        source.accrete.edit(
                source.id,
                Project.CONTRACT,
                contract -> contract.replace("name: n, type: int", "name: n, type: bigint"));
        source.sink("columns: {x: {rename: renamed}}").sync("INSERT INTO t VALUES (2, 2, 1.5)");
        // The source still has an INT named n and a column x. Only the new transform and merge give these.
        assertThat(Rows.column(source.base(), "n")).containsExactlyInAnyOrder(1L, 2L);
        assertThat(Rows.column(source.base(), "renamed")).containsExactlyInAnyOrder(0.5f, 1.5f);

        source.sink("columns: {x: {rename: renamed}, n: {convert: epoch-seconds}}")
                .approve("change-type", "n")
                .sync();
        source.sync("INSERT INTO t VALUES (3, 60, 2.5)");
        OffsetDateTime converted = Instant.ofEpochSecond(60).atOffset(ZoneOffset.UTC);
        assertThat(Rows.records(source.cdc()))
                .filteredOn(event -> event.getField("id").equals(3))
                .singleElement()
                .satisfies(event -> {
                    assertThat(event.getField("n")).isEqualTo(converted);
                    assertThat(event.getField("_accrete_raw")).isNull();
                });
        assertThat(Rows.column(source.base(), "n")).hasSize(3).contains(converted);
    }

    @Test
    void aGeneratedColumnIsBackfilledUnderWrites() {
        source.onboard(TABLE, ROWS);
        try (Writer writer = source.writer(100)) {
            for (String clause : List.of("ADD a INT", "ADD c INT AS (n * 2)")) {
                source.sql(
                        "SET sql_mode = 'STRICT_ALL_TABLES'",
                        "ALTER TABLE t " + clause,
                        "UPDATE t SET a = id, note = 'touched' WHERE id % 7 = 0");
                writer.awaitMore();
            }
        }
        source.sync().assertCurrent();
    }

    @Test
    void aBackfillBeforeAHoldGivesTheValuesOfItsTime() {
        source.onboard(TABLE, ROWS).sql("ALTER TABLE t ADD c INT DEFAULT (id * 100)");
        List<String> beforeHold = source.rows();
        source.sync(
                "ALTER TABLE t DROP note",
                "UPDATE t SET c = -1 WHERE id = 1",
                "DELETE FROM t WHERE id = 2",
                "UPDATE t SET id = 9, c = 0 WHERE id = 3");
        source.assertHeld("drop-column", beforeHold);
    }

    @Test
    void notNullCarriesOnIfNoNullWasReplaced() {
        source.onboard(TABLE, ROWS)
                .sync("ALTER TABLE t MODIFY note VARCHAR(20) NOT NULL", "INSERT INTO t VALUES (4, 4, 'four')")
                .assertCurrent();
        List<String> before = source.rows();
        source.sync("ALTER TABLE t MODIFY n INT NOT NULL").assertHeld("tighten-null", before);
    }

    @Test
    void aSwapWithOtherRowsHolds() {
        List<String> before = source.onboard(TABLE, ROWS).rows();
        source.sync(
                "CREATE TABLE other LIKE t",
                "INSERT INTO other SELECT id, n, UPPER(note) FROM t",
                "RENAME TABLE t TO old, other TO t");
        source.assertHeld("swap-table", before);
    }

    @Test
    void ptOnlineSchemaChangeUnderWritesCarriesOn() throws IOException {
        boolean installed = Accrete.execute(Path.of("."), List.of("sh", "-c", "command -v pt-online-schema-change"))
                        .exitCode()
                == 0;
        Assumptions.assumeTrue(installed || System.getenv("CI") != null, "percona-toolkit is not installed");
        source.sql(TABLE).fill(3000, "n, 0, 'filler'").onboard();
        Endpoint server = source.server.endpoint();
        Path login = Files.writeString(
                Accrete.folder("login").resolve("my.cnf"), "[client]\nuser=root\npassword=" + server.password() + "\n");
        try (Writer writer = source.writer(3000)) {
            writer.awaitMore();
            Accrete.Result result = Accrete.execute(
                    login.getParent(),
                    List.of(
                            "pt-online-schema-change",
                            "--no-version-check",
                            "--recursion-method=none",
                            "--execute",
                            "--chunk-size=200",
                            "--sleep=0.1",
                            "--alter",
                            "ADD score INT NOT NULL DEFAULT 7, MODIFY n BIGINT",
                            "F=" + login + ",h=" + server.host() + ",P=" + server.port() + ",D="
                                    + source.table.database() + ",t=t"));
            assertThat(result.exitCode()).as(result.toString()).isZero();
            writer.awaitMore();
            source.sync();
        }
        source.sync().assertCurrent();
        assertThat(source.history())
                .extracting(AuditEntry::outcome)
                .contains("proven harmless")
                .doesNotContain("held");
    }

    @Test
    void codeThatFailsItsTrialNeverReachesTheTable() {
        source.sql(TABLE, ROWS)
                .sink("format-version: 3")
                .onboard()
                .sync("UPDATE t SET n = 1")
                .assertCurrent();
        String metadata = source.status().base().metadata();
        source.sink("format-version: 2\ncolumns: {n: {rename: m}}").sync("DELETE FROM t WHERE id = 1");
        assertThat(source.status().state()).isEqualTo(State.FAILED);
        assertThat(source.status().error().message()).contains("failed its trial", "downgrade");
        assertThat(source.status().base().metadata()).isEqualTo(metadata);
        assertThat(source.cdc().schema().findField("m")).isNull();
        source.sink("format-version: 3").sync().assertCurrent();
    }
}
