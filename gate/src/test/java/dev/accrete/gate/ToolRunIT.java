package dev.accrete.gate;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.text.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Real migration tools on real servers. Each narrows a column, renames one and adds one. */
class ToolRunIT {
    private static final String JAVA = "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp 'classes:"
            + System.getProperty("java.class.path") + "' ";
    private static final String TABLE = "CREATE TABLE orders (id INT PRIMARY KEY, note VARCHAR(200), n INT)";
    private static final Map<Dialect, Scratch> SERVERS = new EnumMap<>(Dialect.class);

    @TempDir
    Path base;

    @TempDir
    Path now;

    private final List<ChangedFile> changed = new ArrayList<>();

    @AfterEach
    void clear() {
        SERVERS.values().forEach(Scratch::clear);
    }

    @AfterAll
    static void stop() {
        SERVERS.values().forEach(Scratch::close);
    }

    private static Scratch server(Dialect kind) throws IOException, InterruptedException {
        if (!SERVERS.containsKey(kind)) {
            SERVERS.put(kind, Scratch.start(kind, System.err::println));
        }
        return SERVERS.get(kind);
    }

    /** {@code before} is empty for a new file. */
    private void file(String name, String before, String after) throws IOException {
        for (Map.Entry<Path, String> version : Map.of(base, before, now, after).entrySet()) {
            if (!version.getValue().isEmpty()) {
                Path file = version.getKey().resolve(name);
                Files.createDirectories(file.getParent());
                Files.writeString(file, version.getValue());
            }
        }
        if (!before.equals(after)) {
            changed.add(ChangedFile.of(name, before, after));
        }
    }

    private CheckResult run(Dialect kind, String command, String limit) throws IOException, InterruptedException {
        return new ToolRun(new MigrationCommand(command, Span.parse(limit)), base, now, changed)
                .on(server(kind), kind.profile().defaultNamespace(), Scope.everyTable(kind));
    }

    private static List<String> statements(Dialect kind) {
        return List.of(
                "ALTER TABLE orders " + (kind == Dialect.POSTGRES ? "ALTER note TYPE" : "MODIFY note") + " VARCHAR(50)",
                "ALTER TABLE orders RENAME COLUMN n TO amount",
                "ALTER TABLE orders ADD coupon VARCHAR(20)");
    }

    private static List<String> verdicts(CheckResult result) {
        return result.findings().stream()
                .map(found -> String.join(
                        " ", found.severity(), found.rule(), found.subject(), found.before(), found.after()))
                .sorted()
                .toList();
    }

    private void assertSameAsPlainSql(Dialect kind, CheckResult ofTool, String... places)
            throws IOException, InterruptedException {
        server(kind).clear();
        CheckResult ofSql = Replay.of(
                server(kind),
                kind.profile().defaultNamespace(),
                List.of(new SqlFile("schema.sql", TABLE)),
                List.of(new SqlFile("change.sql", String.join(";", statements(kind)))),
                false,
                Scope.everyTable(kind));
        assertThat(verdicts(ofTool)).isEqualTo(verdicts(ofSql));
        assertThat(OnScratch.brief(ofTool))
                .containsExactlyInAnyOrder(
                        "error narrow-type " + places[0],
                        "error rename-column " + places[1],
                        "info add-column " + places[2]);
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "POSTGRES"})
    void liquibase(Dialect kind) throws IOException, InterruptedException {
        String changelog = """
                <databaseChangeLog xmlns="http://www.liquibase.org/xml/ns/dbchangelog" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
                    xsi:schemaLocation="http://www.liquibase.org/xml/ns/dbchangelog http://www.liquibase.org/xml/ns/dbchangelog/dbchangelog-latest.xsd">
                  <changeSet id="1" author="test">
                    <createTable tableName="orders">
                      <column name="id" type="int"><constraints primaryKey="true"/></column>
                      <column name="note" type="varchar(200)"/>
                      <column name="n" type="int"/>
                    </createTable>
                  </changeSet>
                %s</databaseChangeLog>
                """;
        file("db/master.xml", changelog.formatted(""), changelog.formatted("""
                  <changeSet id="2" author="test">
                    <modifyDataType tableName="orders" columnName="note" newDataType="varchar(50)"/>
                    <renameColumn tableName="orders" oldColumnName="n" newColumnName="amount" columnDataType="int"/>
                    <addColumn tableName="orders"><column name="coupon" type="varchar(20)"/></addColumn>
                  </changeSet>
                """));
        String command = "LIQUIBASE_ANALYTICS_ENABLED=false LIQUIBASE_COMMAND_URL=$JDBC_URL " + JAVA
                + "liquibase.integration.commandline.LiquibaseCommandLine update --changelog-file=db/master.xml";

        assertSameAsPlainSql(
                kind, run(kind, command, "5m"), "db/master.xml:11", "db/master.xml:12", "db/master.xml:13");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "POSTGRES"})
    void flywayWithAJavaMigration(Dialect kind) throws IOException, InterruptedException {
        BiFunction<String, List<String>, String> migration = (name, sql) -> """
                package db.migration;
                public class %s extends org.flywaydb.core.api.migration.BaseJavaMigration {
                  public void migrate(org.flywaydb.core.api.migration.Context context) throws Exception {
                %s}}
                """.formatted(
                        name,
                        sql.stream()
                                .map("context.getConnection().createStatement().execute(\"%s\");\n"::formatted)
                                .collect(joining()));
        String first = migration.apply("V1__Orders", List.of(TABLE));
        String second = "db/migration/V2__Tidy.java";
        file("db/migration/V1__Orders.java", first, first);
        file(second, "", migration.apply("V2__Tidy", statements(kind)));
        String command = JAVA + "com.sun.tools.javac.Main -proc:none -d classes db/migration/*.java && " + JAVA
                + FlywayMain.class.getName();

        assertSameAsPlainSql(kind, run(kind, command, "5m"), second + ":4", second + ":5", second + ":6");
    }

    @Test
    void alembic() throws IOException, InterruptedException {
        String settings = "[alembic]\nscript_location = db\n";
        String environment = """
                import os, sqlalchemy
                from alembic import context
                with sqlalchemy.create_engine(os.environ["DATABASE_URL"]).connect() as connection:
                    context.configure(connection=connection)
                    with context.begin_transaction():
                        context.run_migrations()
                """;
        String revision =
                "import sqlalchemy as sa\nfrom alembic import op\nrevision, down_revision = %s\ndef upgrade():\n    op.%s\n";
        String first = revision.formatted("'a', None", "execute('" + TABLE + "')");
        file("alembic.ini", settings, settings);
        file("db/env.py", environment, environment);
        file("db/versions/a.py", first, first);
        file(
                "db/versions/b.py",
                "",
                revision.formatted("'b', 'a'", "alter_column('orders', 'note', type_=sa.String(50))"));
        file(
                "db/versions/c.py",
                "",
                revision.formatted("'c', 'b'", "alter_column('orders', 'n', new_column_name='amount')"));
        file(
                "db/versions/d.py",
                "",
                revision.formatted("'d', 'c'", "add_column('orders', sa.Column('coupon', sa.String(20)))"));
        file("models.py", "orders = ['note', 'n']", "orders = ['note', 'amount', 'coupon']");

        assertSameAsPlainSql(
                Dialect.POSTGRES,
                run(Dialect.POSTGRES, "alembic upgrade head", "5m"),
                "db/versions/b.py:5",
                "db/versions/c.py:5",
                "db/versions/d.py:5");
    }

    @Test
    void eachStatementIsReadWithItsSessionsSettingsAndAWaiverCountsInAnyLanguage()
            throws IOException, InterruptedException {
        file("migrate.sh", "echo '" + TABLE + "; CREATE TABLE schema_migrations (version INT)'", """
                # accrete: allow drop-column nobody reads it
                echo "SET sql_mode = 'ANSI_QUOTES', binlog_alter_two_phase = ON;"
                echo 'ALTER TABLE "orders" DROP "note";'
                echo 'ALTER TABLE orders MODIFY n INT NOT NULL; TRUNCATE schema_migrations'
                """);

        assertThat(OnScratch.brief(run(
                        Dialect.MARIADB,
                        "sh migrate.sh | mariadb --no-defaults -u $DATABASE_USER $DATABASE_NAME",
                        "1m")))
                .containsExactly("info drop-column migrate.sh:3", "warning tighten-null migrate.sh:4");
    }

    @Test
    void aNewMigrationThatWroteNothingIsAWarning() throws IOException, InterruptedException {
        file("migrations/2.sql", "", "ALTER TABLE orders DROP note");

        assertThat(OnScratch.brief(run(
                        Dialect.POSTGRES, "psql -c 'CREATE TABLE IF NOT EXISTS orders (id INT PRIMARY KEY)'", "1m")))
                .containsExactly("warning unrun-migration migrations/2.sql:1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            POSTGRES | echo $DATABASE_URL; exit 4           | 1m | (?s).*exit code 4, in a checkout of the base:.*postgres:\\*\\*\\*@.*
            POSTGRES | echo begun; sleep 600                | 1s | (?s).*did not end within 1s.*begun
            POSTGRES | true                                 | 1m | .*never connected.*, and printed nothing
            MARIADB  | echo up to date                      | 1m | (?s).*never connected.*up to date
            POSTGRES | test -f new && exit; psql -c 'SELECT 1' | 1m | .*never connected.*the working tree.*
            POSTGRES | psql -c 'SELECT 1'                   | 1m | .*made no table.*
            """)
    void aCommandThatShowsNothingIsNeverAPass(Dialect kind, String command, String limit, String message)
            throws IOException {
        file("new", "", "only in the working tree");

        assertThatThrownBy(() -> run(kind, command, limit))
                .isInstanceOfSatisfying(
                        AccreteException.class,
                        failure -> assertThat(failure.kind().exitCode()).isEqualTo(2))
                .hasMessageMatching(message);
    }
}
