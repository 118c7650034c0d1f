package dev.accrete.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MigrationsTest {
    private static Map<String, String> files(String names) {
        return Arrays.stream(names.split(" +", -1)).collect(Collectors.toMap(name -> name, name -> "SELECT 1"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            V1__a.sql V1.1__b.sql x/V1_2__c.sql V2__d.sql v10__e.SQL R__view.sql | U2__d.sql afterMigrate.sql B2__all.sql
            B5__all.sql V6__a.sql                                                | beforeEachMigrate__x.sql
            1_a.up.sql 2_countdown.up.sql 10_c.up.sql                            | 1_a.down.sql 10_c.DOWN.sql
            2023-12-31-235959_a/up.sql 2024-01-02-000000_b/up.sql                | 2024-01-02-000000_b/down.sql
            001.sql 2_shut_down.sql 2a_more.sql 010-x.sql                        | 002.down.sql
            v1.2/a.sql v1.2/b.sql v1.10/a.sql                                    | v1.2/undo.sql
            """)
    void eachLayoutRunsInItsToolsOrder(String ordered, String skipped) {
        assertThat(Migrations.of("", Map.of(), files(ordered + " " + skipped)).change())
                .extracting(SqlFile::name)
                .containsExactly(ordered.split(" +", -1));
    }

    @Test
    void editedRemovedAndLateMigrationsAreReported() {
        Map<String, String> now = new HashMap<>(files("V1__a.sql V2.5__late.sql V4__new.sql"));
        now.putAll(Map.of("V3__c.sql", "SELECT 2", "R__view.sql", "SELECT 2"));
        Migrations migrations = Migrations.of("db/", files("V1__a.sql V2__b.sql V3__c.sql R__view.sql"), now);
        assertThat(migrations.findings())
                .extracting(finding -> finding.severity() + " " + finding.rule() + " " + finding.file())
                .containsExactly(
                        "error edited-migration db/V2__b.sql",
                        "error edited-migration db/V3__c.sql",
                        "warning migration-order db/V2.5__late.sql");
        assertThat(migrations.change())
                .extracting(SqlFile::name)
                .containsExactly("db/V2.5__late.sql", "db/V4__new.sql", "db/R__view.sql");
    }

    @Test
    void aFileWithNoNumberHasNoPlace() {
        assertThatThrownBy(() -> Migrations.of("db/", Map.of(), files("1.sql seed.sql")))
                .hasMessageContaining("db/seed.sql has no number");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            V2__drop.java             | anything                                        | true
            002_drop.xml              | anything                                        | true
            x/002_drop.pgsql          | anything                                        | true
            V2__drop.txt              | anything                                        | true
            changelog.yaml            | anything                                        | true
            afterMigrate.sql          | GRANT SELECT ON t TO r; alter table t drop c    | true
            beforeEachMigrate__x.sql  | DO $$ BEGIN TRUNCATE t; END $$                  | true
            afterMigrate.sql          | GRANT SELECT, TRUNCATE ON t TO r -- ; DROP TABLE t | false
            README.md                 | ALTER TABLE t DROP c                            | false
            README                    | anything                                        | false
            migration_lock.toml       | anything                                        | false
            meta/0002_snapshot.json   | anything                                        | false
            """)
    void aNewOrChangedFileThatMayBeAMigrationAndIsNotRunIsAnError(String file, String text, boolean error) {
        Map<String, String> now = UnreadFiles.mayBeMigration(file) ? Map.of(file, text) : Map.of();
        for (Map<String, String> before : List.of(Map.<String, String>of(), Map.of(file, "earlier"))) {
            assertThat(Migrations.of("db/", before, now).findings())
                    .extracting(finding -> finding.rule() + " " + finding.file())
                    .isEqualTo(error ? List.of("unread-migration db/" + file) : List.of());
        }
        assertThat(Migrations.of("db/", now, now).findings()).isEmpty();
    }
}
