package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.control.project.Project;
import dev.accrete.core.text.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** `accrete check` as a command, in an application's repository and in a project. */
class CheckIT {
    private static List<String> rules(Accrete.Result result) {
        assertThat(result.exitCode()).as(result.toString()).isLessThan(2);
        return Json.read(result.out(), JsonNode.class)
                .get("findings")
                .valueStream()
                .map(finding -> finding.get("severity").asText() + " "
                        + finding.get("rule").asText())
                .toList();
    }

    @Test
    void migrationsSinceTheBaseAreJudgedHoweverTheyWereSaved() throws IOException {
        Accrete application = new Accrete();
        application.git("init", "--initial-branch=main");
        String first = "CREATE TABLE orders (\n  id INT PRIMARY KEY,\n  `né` VARCHAR(200)\n);\n";
        application.rewrite("db/V1__orders.sql", none -> first);
        application.git("add", ".");
        application.git("commit", "--message", "First");
        application.rewrite("db/V1__orders.sql", old -> first.replace("\n", "\r\n"));
        application.rewrite(
                "db/v2__Shorten.SQL", none -> "\uFEFF-- réglé\r\n\r\nalter table orders\r\n  modify `né` varchar(50)");
        String[] check = {"check", "--migrations", "db", "--base", "main", "--dialect", "MySQL"};
        Accrete.Result result = application.call(check);
        assertThat(result.out()).startsWith("""
                error[narrow-type] app.orders.né: VARCHAR(200) to VARCHAR(50) can cut or round stored values
                  --> db/v2__Shorten.SQL:4
                  type: varchar(200) -> varchar(50)
                  Deployed as it is, this holds the lake table app.orders until a person decides.
                  help: accept the change, which rebuilds the table if a value or the Iceberg type is different:
                        accrete approve app.orders narrow-type 'né'
                """).endsWith("Errors: 1. Warnings: 0. Safe or accepted: 0.\n");
        assertThat(result.exitCode()).isEqualTo(1);

        application.rewrite("db/v2__Shorten.SQL", old -> "-- saved with CR alone\rALTER TABLE orders DROP ${gone}");
        application.rewrite("db/V3__more.java", none -> "class V3__more {}");
        application.rewrite("db/tool.sh", none -> "true");
        application.rewrite("db/README.md", none -> "About these files");
        assertThat(rules(application.call(
                        "check",
                        "--migrations=db",
                        "--base=main",
                        "--dialect=mysql",
                        "--format=json",
                        "--ignore=*.sh",
                        "--placeholder=gone=né")))
                .containsExactly("error unread-migration", "error drop-column");
        application.rewrite("db/v2__Shorten.SQL", old -> "SELECT 1;\nSELECT\0");
        assertThat(application.call(check).error()).startsWith("error: db/v2__Shorten.SQL:2 has a NUL byte");

        Files.writeString(application.root.resolve("db/V3__old_editor.sql"), "-- é", StandardCharsets.ISO_8859_1);
        assertThat(application.call(check))
                .extracting(
                        Accrete.Result::exitCode,
                        failed -> failed.error().lines().findFirst().orElseThrow())
                .containsExactly(2, "error: db/V3__old_editor.sql is not UTF-8 text");
        assertThat(application.call("check", "--change", "db/V1__orders.sql").error())
                .contains("--dialect");
        assertThat(application.succeed("init", "--workflow", "example/accrete@main"))
                .contains(".github/workflows/accrete.yml");
        assertThat(application.read(".github/workflows/accrete.yml"))
                .contains("uses: example/accrete@main", "migrations: db/migration");
    }

    @Test
    void aCommandRunsInACheckoutOfTheBaseAndThenInTheWorkingTree() {
        Accrete application = new Accrete();
        application.git("init", "--initial-branch=main");
        application.rewrite("app/bin/migrate", none -> """
                #!/bin/sh
                git ls-files | grep -q migrations/1.sql && for file in migrations/*; do psql -v ON_ERROR_STOP=1 -f "$file" || exit; done
                """);
        assertThat(application.root.resolve("app/bin/migrate").toFile().setExecutable(true))
                .isTrue();
        application.rewrite(
                "app/migrations/1.sql", none -> "CREATE TABLE IF NOT EXISTS orders (id INT PRIMARY KEY, note TEXT)");
        application.git("add", ".");
        application.git("commit", "--message", "First");
        application.rewrite("app/migrations/2.sql", none -> "\uFEFF\r\nALTER TABLE orders RENAME note TO remark;\r\n");
        List<String> check =
                List.of(Accrete.COMMAND.toString(), "check", "--run=bin/migrate", "--base=main", "--dialect=postgres");

        Accrete.Result result = Accrete.execute(application.root.resolve("app"), check);

        assertThat(result.out()).contains("error[rename-column] public.orders.note", "--> migrations/2.sql:2");
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(application.git("status", "--short")).isEqualTo("?? app/migrations/2.sql\n");

        application.rewrite("app/migrations/2.sql", old -> "ALTER TABLE absent DROP note");
        result = Accrete.execute(application.root.resolve("app"), check);

        assertThat(result.error()).contains("in the working tree:", "relation \"absent\" does not exist");
        assertThat(result.exitCode()).isEqualTo(2);
    }

    @Test
    void thePolicyAndThePatternsSayWhatAMigrationWillGet() {
        Accrete project = Accrete.on(Shared.MYSQL, "policy: {default: mirror, drop-column: keep, remove-rows: hold}\n");
        try (Source source = new Source(Shared.MYSQL, project)) {
            String database = source.sql(OnSharedProject.TABLE).table.database();
            project.succeed("onboard", "--follow", database + ".*", "--except", database + ".tmp_*");
            project.rewrite("schema.sql", none -> OnSharedProject.TABLE);
            project.rewrite("change.sql", none -> """
                    ALTER TABLE t DROP note;
                    CREATE TABLE lines_ (id INT PRIMARY KEY);
                    CREATE TABLE tmp_1 (id INT PRIMARY KEY);
                    CREATE TABLE bare (n INT);
                    """);
            assertThat(project.succeed("check", "--schema", "schema.sql", "--change", "change.sql"))
                    .contains(
                            "warning[drop-column] " + source.name + ".note",
                            "It will be onboarded by itself, as the lake table " + database + ".lines_.",
                            "It will not be copied.",
                            "warning[no-key] " + database + ".bare");

            project.rewrite("change.sql", old -> "ALTER TABLE t MODIFY n TEXT; TRUNCATE t;");
            assertThat(rules(project.call("check", "--format=json", "--schema=schema.sql", "--change=change.sql")))
                    .containsExactly("warning change-type", "error remove-rows");
        }
    }

    @Test
    void aProjectIsCheckedAgainstItsBaseAgainstSqlAndAgainstADatabase() {
        Accrete project = Accrete.on(Shared.MYSQL, "");
        try (Source source = new Source(Shared.MYSQL, project)) {
            project.onboard(source.sql(OnSharedProject.TABLE).name);
            assertThat(project.succeed("check", "--base", "HEAD")).isEqualTo("Nothing changes for the lake.\n");

            project.rewrite("schema.sql", none -> OnSharedProject.TABLE);
            project.rewrite("change.sql", none -> "ALTER TABLE t ADD coupon TEXT");
            assertThat(project.succeed("check", "--schema", "schema.sql", "--change", "change.sql", "--diff"))
                    .contains("info[add-column] " + source.name + ".coupon", "+            row.asString(\"coupon\"),");
            assertThat(project.call(
                                    "check",
                                    "--change",
                                    "change.sql",
                                    "--scratch",
                                    Accrete.url(Shared.MYSQL.endpoint()))
                            .error())
                    .contains("is not empty");

            String copy = source.table.database() + "_test";
            source.sql(
                    "CREATE DATABASE " + copy,
                    "CREATE TABLE " + copy + ".t (id BIGINT PRIMARY KEY, n INT, note VARCHAR(5))");
            assertThat(rules(project.call(
                            "check", "--format=json", "--database", Accrete.url(Shared.MYSQL.endpoint()) + "/" + copy)))
                    .containsExactly("info widen-type", "error narrow-type");

            String folder = "tables/main/" + source.table.database() + "/t/";
            project.rewrite(folder + "schema.yaml", contract -> contract.replaceAll(".*name: n,.*\n", ""));
            project.rewrite(folder + "sink.yaml", none -> "\uFEFFColumns:\r\n  NOTE: {Mask: Null} # privé");
            assertThat(rules(project.call("check", "--format=json", "--base=HEAD")))
                    .containsOnly("error stale-generated", "error drop-column", "error change-type");
            source.approve("drop-column", "n").approve("change-type", "note");
            assertThat(rules(project.call("check", "--format=json", "--base=HEAD~2")))
                    .containsExactly("info drop-column", "info change-type");

            project.edit(
                    source.id,
                    Project.CONTRACT,
                    contract ->
                            contract.replace("last-column-id", "  - {id: 2, name: again, type: int}\nlast-column-id"));
            assertThat(rules(project.call("check", "--format=json", "--base=HEAD")))
                    .containsExactly("error reused-column-id", "info add-column");
        }
    }
}
