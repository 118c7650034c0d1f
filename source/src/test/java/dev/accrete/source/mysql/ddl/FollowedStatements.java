package dev.accrete.source.mysql.ddl;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.rules.Classifier;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.text.YamlReader;
import dev.accrete.source.SqlConnection;
import dev.accrete.source.mysql.MySqlCatalog;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.TestServer;
import dev.accrete.source.mysql.ddl.LoggedStatement.Mode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Each statement runs on a real server too, and the shape that it was followed to must be the catalog's. */
abstract class FollowedStatements {
    static final String TABLE = """
            CREATE TABLE t (id INT PRIMARY KEY, a INT, b VARCHAR(10) NOT NULL, c CHAR(3), x TEXT CHARACTER SET latin1,
              f FLOAT, g DOUBLE AS (f * 2) STORED, h INT AS (a + 1) VIRTUAL)""";
    private static final List<String> DECLARATIONS =
            """
            TINYINT(1);BOOL;INT1;SMALLINT UNSIGNED;MIDDLEINT;INT(5) ZEROFILL;INTEGER SIGNED;INT8;DEC;NUMERIC(7);FIXED(9,2) UNSIGNED
            DECIMAL(65,30);FLOAT;FLOAT(10);FLOAT(30);FLOAT(7,2);REAL;DOUBLE PRECISION(12,2);FLOAT8;BIT;BIT(12);CHAR;CHARACTER(0);CHAR(5) BINARY
            CHAR(4) BYTE;CHAR(2) ASCII;CHAR(2) UNICODE;NCHAR(3);NATIONAL CHAR(3);NATIONAL VARCHAR(4);NVARCHAR(4);NCHAR VARYING(4);CHAR VARYING(6)
            VARCHAR(7) CHARSET utf8;VARCHAR(7) COLLATE latin1_bin;VARCHAR(7) NOT NULL COLLATE 'ascii_bin';VARCHAR(7) CHARACTER SET binary
            VARCHAR(20000);VARBINARY(70000);BINARY;VARBINARY(3);TINYBLOB;BLOB(10);BLOB(70000);LONG;LONG VARCHAR;LONG VARBINARY;TEXT(63);TEXT(64)
            TEXT(0);BLOB(0);ENUM(x'c3a9',0x62,b'01100011','pad  ');SET(x'e9','ж') CHARSET latin1;ENUM(x'61') CHARSET ucs2
            TINYTEXT;TEXT CHARSET binary;MEDIUMTEXT CHARSET utf16;LONGTEXT;ENUM('it''s','a,b ','\\\\n\\n',"q") CHARSET latin1;SET('😀','?')
            DATE;TIME(3);DATETIME(0);TIMESTAMP(6);TIMESTAMP NULL;YEAR(4);JSON;POINT;GEOMETRYCOLLECTION;INT NULL NOT NULL
            """.lines().flatMap(line -> Arrays.stream(line.split(";", -1))).toList();

    final MySqlConnection server;
    final MySqlCatalog catalog;
    final TableName table;
    final Map<TableName, Shape> shapes = new HashMap<>();

    long sqlMode;
    String timeZone;
    boolean explicitTimestamps = true;

    final KnownTables known = new KnownTables() {
        @Override
        public Set<TableName> followed() {
            return shapes.keySet();
        }

        @Override
        public Shape shapeOf(TableName name) {
            return shapes.get(name);
        }

        @Override
        public boolean ignoresCase() {
            return false;
        }

        @Override
        public MySqlCatalog catalog() {
            return catalog;
        }

        @Override
        public int serverVersion() {
            return server.version();
        }
    };

    FollowedStatements(MySqlConnection server) {
        this.server = server;
        catalog = new MySqlCatalog(server);
        table = TestServer.table(server, "t");
    }

    @AfterEach
    void disconnect() {
        server.close();
    }

    /** Returns the rules for table t. */
    String run(String sql) {
        server.execute(sql);
        Map<TableName, Change> changes = StatementInterpreter.interpret(
                new LoggedStatement(sql, table.database(), sqlMode, explicitTimestamps, List.of(table.database())),
                known);
        changes.forEach((name, change) -> shapes.compute(name, (key, old) -> change.after()));
        if (changes.containsKey(table)
                && changes.get(table).effects().toString().contains("could not be followed")) {
            assertThat(sql).as("the only kind that may be given up on").contains("CONVERT TO");
        }
        assertThat(Optional.ofNullable(shapes.get(table)).map(StatementsIT::comparable))
                .as(sql)
                .isEqualTo(catalog.describe(table).map(StatementsIT::comparable));
        TableConfig config = new TableConfig(new TableId("main", table), "t", Dialect.MYSQL, Sink.NONE, Sensitive.NONE);
        return !changes.containsKey(table)
                ? ""
                : Classifier.classify(config, changes.get(table)).stream()
                        .map(finding -> finding.rule().toString())
                        .distinct()
                        .collect(joining(" "));
    }

    static String comparable(Shape shape) {
        return shape.columns().stream()
                        .map(column -> column.name() + " " + column.type() + (column.nullable() ? "" : "!")
                                + (column.identity() ? "+" : ""))
                        .toList()
                + " " + shape.uniqueKeys() + shape.cascades() + shape.characterSet() + shape.omitted() + shape.engine();
    }

    Map<TableName, Change> interpret(String sql) {
        return StatementInterpreter.interpret(
                new LoggedStatement(sql, table.database(), sqlMode, true, null, timeZone, null, null), known);
    }

    String rules(Change change, String sink) {
        TableConfig config = new TableConfig(
                new TableId("main", table),
                "t",
                Dialect.MYSQL,
                YamlReader.read("sink.yaml", sink, Sink.class),
                Sensitive.NONE);
        return Finding.rules(Classifier.classify(config, change), " ");
    }

    @Test
    void everyDeclarationGivesTheTypeThatTheServerMakesOfIt() {
        declare(DECLARATIONS);
    }

    void declare(List<String> declarations) {
        run("CREATE TABLE t (id INT PRIMARY KEY)");
        for (String declaration : declarations) {
            run("ALTER TABLE t ADD c " + declaration);
            run("ALTER TABLE t DROP c");
        }
    }

    @Test
    void theSessionsModesDecideWhatAStatementMeans() {
        run(TABLE);
        server.execute(
                "SET sql_mode = 'ANSI_QUOTES,REAL_AS_FLOAT,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH', explicit_defaults_for_timestamp = 0");
        sqlMode = Stream.of(
                        Mode.ANSI_QUOTES, Mode.REAL_AS_FLOAT, Mode.NO_BACKSLASH_ESCAPES, Mode.PAD_CHAR_TO_FULL_LENGTH)
                .mapToLong(Mode::mask)
                .sum();
        explicitTimestamps = false;
        assertThat(run("ALTER TABLE \"t\" ADD \"r\"\"\" REAL, ADD e ENUM('a\\')"))
                .isEqualTo("add-column");
        assertThat(run("ALTER TABLE t ADD s TIMESTAMP")).isEqualTo("add-filled-column");
        assertThat(run("ALTER TABLE t MODIFY c VARCHAR(9)")).isEqualTo("change-type");
    }

    @Test
    void randomStatementsOfSeveralClausesAreFollowed() {
        Random random = new Random(11);
        run("CREATE TABLE t (id INT PRIMARY KEY, a INT, b TEXT) CHARSET latin1");
        int followed = 0;
        for (int i = 0; i < 400; i++) {
            List<String> names = shapes.get(table).names();
            Supplier<String> old = () -> names.get(random.nextInt(names.size()));
            Supplier<String> fresh = () -> "c" + random.nextInt(12);
            Supplier<String> declared = () -> " " + DECLARATIONS.get(random.nextInt(DECLARATIONS.size()))
                    + List.of("", "", " FIRST", " AFTER " + old.get()).get(random.nextInt(4));
            String clauses = IntStream.rangeClosed(0, random.nextInt(3))
                    .mapToObj(clause -> switch (random.nextInt(10)) {
                        case 0, 1, 2 -> "ADD " + fresh.get() + declared.get();
                        case 3, 4 -> "MODIFY " + old.get() + declared.get();
                        case 5 -> "CHANGE " + old.get() + " " + fresh.get() + declared.get();
                        case 6 -> "RENAME COLUMN " + old.get() + " TO " + fresh.get();
                        case 7 -> "DROP " + old.get();
                        case 8 ->
                            "DEFAULT CHARSET "
                                    + List.of("latin1", "utf8mb3", "utf8mb4").get(random.nextInt(3));
                        default ->
                            "CONVERT TO CHARACTER SET "
                                    + List.of("latin1", "utf8mb3", "utf8mb4").get(random.nextInt(3));
                    })
                    .collect(joining(", "));
            try {
                run("ALTER TABLE t " + clauses);
                followed++;
            } catch (SqlConnection.Refused invalid) {
                assertThat(catalog.describe(table)).isPresent();
            }
        }
        assertThat(followed).isGreaterThan(150);
    }
}
