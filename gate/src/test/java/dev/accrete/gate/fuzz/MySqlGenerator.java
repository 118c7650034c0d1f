package dev.accrete.gate.fuzz;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

record MySqlGenerator(Dice dice, boolean mariaDb) implements Generator {
    /** A zone with summer time, in which the hour after midnight UTC on 27 October 2024 comes twice. */
    static final String ZONE = """
            INSERT INTO mysql.time_zone VALUES (9001, 'N');
            INSERT INTO mysql.time_zone_name VALUES ('Made/Up', 9001);
            INSERT INTO mysql.time_zone_transition_type VALUES (9001, 0, 3600, 0, 'W'), (9001, 1, 7200, 1, 'S');
            INSERT INTO mysql.time_zone_transition VALUES (9001, 1711846800, 1), (9001, 1729990800, 0);
            """;

    private static final List<Family> FAMILIES = Family.all("""
            (tiny|small|medium|big)?int( unsigned)?
            TINYINT; SMALLINT; SMALLINT UNSIGNED; INT; INT; INT(5) ZEROFILL; INT(8) ZEROFILL; BIGINT; BIGINT; BIGINT UNSIGNED; DECIMAL(22,0)
            0; 1; -1; 42; 127; -128; 65535; 2147483647; 16777217; 9007199254740993

            decimal.*
            DECIMAL(6,2); DECIMAL(10,2); DECIMAL(12,2); DECIMAL(12,4); DECIMAL(30,2); DECIMAL(45,2); DECIMAL(24,0)
            0; 1.255; -9999.99; 0.01; 12345678.9

            (float|double).*
            FLOAT; FLOAT; DOUBLE; DOUBLE; FLOAT(7,2); DOUBLE(12,2); FLOAT UNSIGNED; REAL
            0; 0.1; -1.2345678; 16777217; 1e-30; 3e38

            (char|varchar|(tiny|medium|long)?text).*
            CHAR(3); CHAR(9); VARCHAR(9); VARCHAR(9); VARCHAR(40); VARCHAR(300); TINYTEXT; TEXT; TEXT(0); MEDIUMTEXT; LONGTEXT
            ''; 'a '; ' a'; 'A'; 'é'; 'ıI'; 'ß'; '€'; '😀'; '¥\\\\'; '007'; '2024-01-01'; x'81'; x'00'; 'a\\tb '

            (enum|set).*
            ENUM('a','b'); ENUM('a','b','c'); ENUM('c','b','a'); ENUM('a','b','é'); ENUM('A','b'); ENUM('a','b',x'63','é ','ж'); ENUM('','a','b'); ENUM('2','1'); SET('a','b'); SET('a','b','é'); SET('b','c','a')
            1; 2; 3; 0; 'a'; 'b'; 'é'

            (binary|varbinary|(tiny|medium|long)?blob).*
            BINARY(2); BINARY(4); VARBINARY(4); VARBINARY(300); BLOB(0); BLOB; LONGBLOB
            ''; x'00'; x'6100'; x'6120'; x'ff'

            bit.*
            BIT(1); BIT(3); BIT(8); BIT(12); BIT(16)
            0; 1; 5; 255

            timestamp.*
            TIMESTAMP; TIMESTAMP(3); TIMESTAMP(6)
            '2024-10-27 00:30:00'; '2024-10-27 01:30:00'; '2024-01-01 23:59:59.6'; '1970-01-01 00:00:01'; '2038-01-19 03:14:07'; 0

            (date|year).*
            DATE; DATETIME; DATETIME; DATETIME(3); DATETIME(6); YEAR
            '2024-03-31 02:30:00'; '2024-12-31 23:59:59.6'; '2023-02-31'; '2024-00-00'; '0000-00-00'; '0001-01-01'; '9999-12-31 23:59:59'

            time.*
            TIME; TIME(2); TIME(6)
            '00:00:00'; '-838:59:59'; '838:59:59'; '-00:00:00.55'; '12:00:00.999999'

            json
            JSON
            '{"a": 1.50, "b": "é"}'; '{"a": "2024-01-01"}'; '[]'; 'null'; '{"a": 1e2}'
            """);

    private static final List<String> CHARACTER_SETS = List.of(
            "utf8mb4", "utf8mb4", "utf8mb4", "utf8mb3", "latin1", "latin1", "ascii", "ucs2", "utf16", "sjis", "cp1251");
    private static final List<String> COLLATIONS =
            List.of("utf8mb4_bin", "utf8mb4_turkish_ci", "utf8mb4_general_ci", "latin1_bin", "latin1_german2_ci");
    private static final List<String> NAMES =
            List.of("a", "b", "c", "d", "e", "f", "url", "auto", "vector", "day", "online");
    private static final List<String> EXPRESSIONS = List.of(
            "# + 1",
            "# * #",
            "# / 7",
            "# - 1",
            "CONCAT(#, '|')",
            "UPPER(#)",
            "LENGTH(#)",
            "HEX(#)",
            "# = 'a'",
            "# IS NULL",
            "DATE(#)",
            "WEEK(#)",
            "DAYNAME(#)",
            "FROM_UNIXTIME(#)",
            "# ->> '$.a'",
            "#",
            "COALESCE(#, #)");
    private static final List<String> MODES = List.of(
            "NO_ZERO_DATE",
            "NO_ZERO_IN_DATE",
            "ALLOW_INVALID_DATES",
            "PAD_CHAR_TO_FULL_LENGTH",
            "TIME_TRUNCATE_FRACTIONAL",
            "NO_AUTO_VALUE_ON_ZERO",
            "NO_UNSIGNED_SUBTRACTION",
            "REAL_AS_FLOAT",
            "ANSI_QUOTES",
            "PIPES_AS_CONCAT");
    private static final List<String> SETTINGS = List.of(
            "time_zone = 'Made/Up'",
            "time_zone = 'Made/Up'",
            "time_zone = '-11:00'",
            "old_alter_table = ON",
            "div_precision_increment = 9",
            "lc_time_names = 'de_DE'",
            "default_week_format = 3",
            "explicit_defaults_for_timestamp = OFF",
            "collation_connection = 'latin1_bin'");

    @Override
    public String table() {
        List<String> names = new ArrayList<>(List.of("id"));
        StringBuilder columns = new StringBuilder("id INT " + dice.among("", "AUTO_INCREMENT ") + "PRIMARY KEY");
        for (String name : NAMES.subList(0, 3 + dice.below(3))) {
            columns.append(", " + name + " " + (dice.oneIn(5) ? generated(names) : declared(dice.among(FAMILIES))));
            names.add(name);
        }
        return "DROP TABLE IF EXISTS t; CREATE TABLE t (" + columns + ") CHARSET " + dice.among(CHARACTER_SETS)
                + (dice.oneIn(10)
                        ? " PARTITION BY RANGE (id) (PARTITION p0 VALUES LESS THAN (3), PARTITION p1 VALUES LESS THAN (50))"
                        : "");
    }

    private String declared(Family family) {
        String type = dice.among(family.types());
        boolean textual = type.matches("(VAR)?CHAR.*|.*TEXT.*|ENUM.*|SET.*");
        return type
                + (textual && dice.oneIn(4) ? " CHARSET " + dice.among(CHARACTER_SETS) : "")
                + (textual && dice.oneIn(8) ? " COLLATE " + dice.among(COLLATIONS) : "")
                + (dice.oneIn(6) ? " NOT NULL" : "");
    }

    private String generated(List<String> inputs) {
        String expression = dice.among(EXPRESSIONS);
        while (expression.contains("#")) {
            expression = expression.replaceFirst("#", dice.among(inputs));
        }
        return dice.among("VARCHAR(60)", "VARCHAR(60)", "BIGINT", "SMALLINT", "DECIMAL(30,10)", "DATETIME", "TIMESTAMP")
                + " AS (" + expression + ") " + dice.among("STORED", "VIRTUAL");
    }

    @Override
    public List<String> rows(Shape shape) {
        List<Column> written = shape.columns().stream()
                .filter(column -> column.expression() == null && !column.name().equals("id"))
                .toList();
        // Each row has a statement of its own, since a generated column can refuse one.
        return Stream.of(
                        Stream.of("SET sql_mode = 'ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO'", "DELETE FROM t"),
                        IntStream.range(0, 6)
                                .mapToObj(id -> "INSERT IGNORE INTO t SET id = " + id
                                        + written.stream()
                                                .map(column -> ", `" + column.name() + "` = " + value(column))
                                                .collect(joining())))
                .flatMap(statements -> statements)
                .toList();
    }

    private String value(Column column) {
        return column.nullable() && dice.oneIn(8)
                ? "NULL"
                : dice.among(Family.of(FAMILIES, column.type()).values());
    }

    @Override
    public String migration(Shape shape) {
        String modes = Stream.concat(
                        Stream.of("STRICT_TRANS_TABLES").filter(strict -> dice.oneIn(2)),
                        MODES.stream().filter(mode -> dice.oneIn(6)))
                .collect(joining(","));
        String settings = SETTINGS.stream()
                .filter(setting -> dice.oneIn(5))
                .map(setting -> ", " + setting)
                .collect(joining());
        return "SET sql_mode = '" + modes + "'" + spelled(settings) + ";\n" + statement(shape.logged());
    }

    private String statement(Shape shape) {
        String name = dice.among(shape.names());
        return switch (dice.below(25)) {
            case 0 -> "OPTIMIZE TABLE t";
            case 1 ->
                "CREATE " + dice.among("", "UNIQUE ") + "INDEX i" + dice.below(3) + " ON t (" + name + ")"
                        + dice.among("", " ALGORITHM = COPY");
            case 2 ->
                "ALTER TABLE t "
                        + dice.among(
                                "PARTITION BY HASH (id) PARTITIONS 2",
                                "REMOVE PARTITIONING",
                                "ADD PARTITION (PARTITION p2 VALUES LESS THAN (99))",
                                "REORGANIZE PARTITION p0, p1 INTO (PARTITION p1 VALUES LESS THAN (50))",
                                "TRUNCATE PARTITION p0",
                                "REBUILD PARTITION p1");
            default ->
                "ALTER TABLE t "
                        + IntStream.rangeClosed(0, dice.oneIn(3) ? dice.below(3) : 0)
                                .mapToObj(i -> clause(shape))
                                .collect(joining(", "))
                        + dice.among("", "", "", "", ", ALGORITHM = COPY", ", ALGORITHM = INPLACE");
        };
    }

    private String clause(Shape shape) {
        Column column = dice.among(shape.columns());
        String name = column.name();
        String place = dice.among("", "", "", "", " FIRST", " AFTER " + dice.among(shape.names()));
        return switch (dice.below(20)) {
            case 0, 1 -> "ADD " + dice.among(NAMES) + " " + declared(dice.among(FAMILIES)) + place;
            case 2 -> {
                Family family = dice.among(FAMILIES);
                yield "ADD " + dice.among(NAMES) + " " + declared(family) + " DEFAULT "
                        + dice.among(dice.among(family.values()), dice.among(family.values()), "NULL", "(id)") + place;
            }
            case 3 -> "ADD " + dice.among(NAMES) + " " + generated(shape.names()) + place;
            case 4 ->
                name.equals("id")
                        ? "FORCE"
                        : dice.among("DROP " + name, "RENAME COLUMN " + name + " TO " + dice.among(NAMES));
            case 5 -> "CONVERT TO CHARACTER SET " + dice.among(CHARACTER_SETS);
            case 6 ->
                dice.among(
                        "DEFAULT CHARSET " + dice.among(CHARACTER_SETS),
                        "ENGINE = InnoDB",
                        "ENGINE = MyISAM",
                        "ROW_FORMAT = COMPACT",
                        "COMMENT 'c'");
            case 7 -> "ALTER " + name + dice.among(" SET DEFAULT 1", " DROP DEFAULT", " SET INVISIBLE", " SET VISIBLE");
            case 8 -> dice.among("ADD INDEX (" + name + ")", "ADD CHECK (id >= 0)", "FORCE");
            default -> "MODIFY " + name + " " + redeclared(column) + place;
        };
    }

    private String redeclared(Column column) {
        Family family = Family.of(FAMILIES, column.type());
        if (column.expression() != null) {
            return dice.among(column.type(), column.type(), dice.among(family.types())) + " AS (" + column.expression()
                    + ") " + (column.virtual() ? "VIRTUAL" : "STORED") + dice.among("", " COMMENT 'c'");
        }
        if (column.name().equals("id")) {
            return dice.among("INT", "BIGINT", "BIGINT")
                    + (column.identity() ^ dice.oneIn(10) ? " AUTO_INCREMENT" : "");
        }
        return dice.oneIn(4)
                ? column.type() + dice.among("", " NOT NULL")
                : declared(dice.oneIn(10) ? dice.among(FAMILIES) : family);
    }

    @Override
    public String reset() {
        return spelled(
                "SET sql_mode = '', time_zone = '+00:00', old_alter_table = OFF, div_precision_increment = 4, lc_time_names = 'en_US',"
                        + " default_week_format = 0, explicit_defaults_for_timestamp = ON, collation_connection = 'utf8mb4_0900_ai_ci'");
    }

    private String spelled(String sql) {
        return !mariaDb
                ? sql
                : sql.replace("old_alter_table = OFF", "alter_algorithm = DEFAULT")
                        .replace("old_alter_table = ON", "alter_algorithm = COPY")
                        .replace("0900", "uca1400")
                        .replace("'$1'", "'\\\\1'");
    }

    @Override
    public String text(Column column) {
        String name = "`" + column.name() + "`";
        String type = column.type();
        if (type.matches("(float|double).*")) {
            return "CAST(" + name + " AS DOUBLE)";
        }
        if (type.matches("(bit|decimal|(tiny|small|medium|big)?int).*")) {
            return name + " + 0";
        }
        if (type.matches("(time|date).*")) {
            String text = spelled("REGEXP_REPLACE(CAST(# AS CHAR), '[.]0*$|([.][0-9]*[1-9])0+$', '$1')");
            // The lake has null for every date that is no real day.
            return (type.startsWith("date")
                            ? "IF(MONTH(#) = 0 OR DAY(#) = 0 OR DAY(#) > DAY(LAST_DAY(CONCAT(LEFT(#, 8), '01'))), 'invalid', "
                                    + text + ")"
                            : text)
                    .replace("#", name);
        }
        return "HEX(" + (type.matches("((var)?binary|\\w*blob).*") ? name : "CONVERT(" + name + " USING utf8mb4)")
                + ")";
    }
}
