package dev.accrete.gate.fuzz;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

record PostgresGenerator(Dice dice) implements Generator {
    private static final List<Family> FAMILIES = Family.all("""
            smallint|integer|bigint
            smallint; integer; integer; bigint; bigint; amount; filled; numeric(22,0)
            '0'; '1'; '-1'; '32767'; '2147483647'; '9007199254740993'

            numeric.*
            numeric(6,2); numeric(10,2); numeric(12,4); numeric(45,2); numeric
            '0'; '1.255'; '-9999.99'; '1.50'; 'NaN'

            real|double precision
            real; double precision
            '0.1'; '-0'; '16777217'; '1e-30'; 'Infinity'

            (text|character)[^\\[]*
            char(3); char(9); varchar(3); varchar(9); varchar(40); varchar; text; text; text COLLATE "C"; label
            ''; 'a '; 'A'; 'é'; '😀'; 'low'; '007'

            timestamp.*|date
            date; timestamp(0); timestamp(3); timestamp; timestamptz(3); timestamptz
            '2024-10-27 00:30:00'; '2024-03-31 02:30:00'; '2024-12-31 23:59:59.6'; 'infinity'; '0001-01-01 BC'

            time.*|interval.*
            time(0); time; timetz(2); timetz; interval(0); interval; interval hour to minute
            '00:00:00'; '24:00:00'; '12:00:00.999'; '01:02:03+05'

            enum\\(.*\\)
            mood; mood; other_mood; text
            'low'; 'high'; 'mid'

            record
            pair; pair; text
            '(1,low)'; '(,)'; '(2,high,3)'; '(4)'

            .*\\[\\]
            integer[]; bigint[]; real[]; double precision[]; varchar(3)[]; text[]; mood[]; pair[]; numeric(6,2)[]; numeric[]
            '{}'; '{1,NULL}'; '{0.1}'; '{low}'; '{"(1,low)"}'; '[2:2]={7}'

            json.*
            json; jsonb
            '{"b":1,  "a":1.50,"b":2}'; 'null'

            bit.*
            bit(3); bit(6); varbit(3); varbit(9); varbit
            '101'; '101000'; ''
            """);

    private static final String TYPES = """
            CREATE TYPE mood AS ENUM ('low', 'high');
            CREATE TYPE other_mood AS ENUM ('high', 'mid', 'low');
            CREATE TYPE pair AS (x int, m mood);
            CREATE DOMAIN amount AS bigint;
            CREATE DOMAIN filled AS int DEFAULT 1 CHECK (VALUE <> 7);
            CREATE DOMAIN label AS varchar(9);
            """;
    private static final List<String> NAMES = List.of("a", "b", "c", "d", "e", "f", "g");
    private static final List<String> SETTINGS = List.of(
            "TimeZone = 'Europe/Berlin'",
            "TimeZone = 'UTC'",
            "DateStyle = 'ISO, DMY'",
            "IntervalStyle = 'iso_8601'",
            "extra_float_digits = -3",
            "session_replication_role = replica");

    @Override
    public String table() {
        String columns = NAMES.subList(0, 3 + dice.below(3)).stream()
                .map(name -> ", " + name + " " + type(dice.among(FAMILIES)))
                .collect(joining());
        // Without a checkpoint, each read of the slot would decode all of the WAL since the last one again.
        return "CHECKPOINT; DROP TABLE IF EXISTS t, p0, p1, p2, spare; DROP TYPE IF EXISTS pair, mood, other_mood, amount, filled, label CASCADE;\nBEGIN;\n"
                + TYPES + "CREATE TABLE t (id int PRIMARY KEY" + columns + ")"
                + (dice.oneIn(3)
                        ? " PARTITION BY RANGE (id); CREATE TABLE p0 PARTITION OF t FOR VALUES FROM (0) TO (3);"
                                + " CREATE TABLE p1 PARTITION OF t FOR VALUES FROM (3) TO (50)"
                        : "")
                + ";\nCOMMIT";
    }

    private String type(Family family) {
        return dice.among(family.types());
    }

    /** One block, in which a value that its column refuses leaves the column as it was. */
    @Override
    public List<String> rows(Shape shape) {
        List<String> writes = new ArrayList<>();
        for (int id = 0; id < 5; id++) {
            writes.add("INSERT INTO t (id) VALUES (" + id + ") ON CONFLICT DO NOTHING");
            for (Column column : shape.columns()) {
                if (!column.name().equals("id")) {
                    writes.add("UPDATE t SET " + column.name() + " = "
                            + dice.among(Family.of(FAMILIES, column.type()).values()) + " WHERE id = " + id);
                }
            }
        }
        return List.of(writes.stream()
                .map(write -> "BEGIN " + write + "; EXCEPTION WHEN OTHERS THEN NULL; END;\n")
                .collect(joining("", "DO $$ BEGIN\n", "END $$")));
    }

    @Override
    public String migration(Shape shape) {
        String settings = SETTINGS.stream()
                .filter(setting -> dice.oneIn(5))
                .map(setting -> "SET " + setting + ";\n")
                .collect(joining());
        return settings
                + IntStream.rangeClosed(0, dice.oneIn(2) ? dice.below(3) : 0)
                        .mapToObj(i -> statement(shape))
                        .collect(joining(";\n", "BEGIN;\n", ";\nCOMMIT"));
    }

    private String statement(Shape shape) {
        String leaf = shape.relation().leaves().isEmpty()
                ? "t"
                : dice.among(shape.relation().leaves()).name();
        return switch (dice.below(20)) {
            case 0 ->
                "ALTER TYPE mood "
                        + dice.among(
                                "ADD VALUE 'mid'",
                                "ADD VALUE 'least' BEFORE 'high'",
                                "RENAME VALUE 'low' TO 'down'",
                                "RENAME VALUE 'down' TO 'low'");
            case 1 ->
                "ALTER TYPE pair "
                        + dice.among(
                                "ADD ATTRIBUTE y int",
                                "DROP ATTRIBUTE y",
                                "DROP ATTRIBUTE x",
                                "RENAME ATTRIBUTE m TO n");
            case 2 ->
                dice.among(
                        "ALTER DOMAIN amount SET DEFAULT 5",
                        "ALTER DOMAIN filled DROP DEFAULT",
                        "ALTER DOMAIN label SET DEFAULT 'x'",
                        "DROP TYPE " + dice.among("mood", "label") + " CASCADE");
            case 3 ->
                dice.among(
                        "CREATE TABLE p2 PARTITION OF t FOR VALUES FROM (50) TO (99)",
                        "ALTER TABLE t DETACH PARTITION p0",
                        "ALTER TABLE t ATTACH PARTITION p0 FOR VALUES FROM (0) TO (3)",
                        "CREATE TABLE spare (LIKE t); ALTER TABLE t ATTACH PARTITION spare FOR VALUES FROM (100) TO (200)",
                        "TRUNCATE " + leaf);
            case 4 ->
                "ALTER TABLE " + leaf + " SET UNLOGGED; "
                        + dice.among("SELECT 1", "DELETE FROM ONLY " + leaf + " WHERE id IN (1, 4)") + "; ALTER TABLE "
                        + leaf + " SET LOGGED";
            case 5 ->
                dice.among(
                        "CREATE INDEX ON t (" + dice.among(shape.names()) + ")",
                        "COMMENT ON TABLE t IS 'c'",
                        "CLUSTER t USING t_pkey",
                        "ALTER TABLE " + leaf + " REPLICA IDENTITY " + dice.among("FULL", "DEFAULT"));
            case 6 -> "ALTER TABLE t RENAME " + dice.among(NAMES) + " TO " + dice.among(NAMES);
            default ->
                "ALTER TABLE t "
                        + IntStream.rangeClosed(0, dice.oneIn(3) ? 1 : 0)
                                .mapToObj(i -> clause(shape))
                                .collect(joining(", "));
        };
    }

    private String clause(Shape shape) {
        Column column = dice.among(shape.columns());
        String name = column.name();
        String fresh = dice.among(NAMES);
        Family family = dice.among(FAMILIES);
        return switch (dice.below(14)) {
            case 0, 1 -> "ADD " + fresh + " " + type(family);
            case 2, 3 ->
                "ADD " + fresh + " " + type(family) + " DEFAULT " + dice.among(family.values())
                        + dice.among(
                                "",
                                "",
                                ", ALTER " + fresh + " SET DEFAULT NULL",
                                "; ALTER TABLE t ALTER " + fresh + " DROP DEFAULT");
            case 4 ->
                "ADD " + fresh
                        + dice.among(
                                " real DEFAULT random()",
                                " timestamptz DEFAULT now()",
                                " serial",
                                " int GENERATED ALWAYS AS IDENTITY",
                                " int GENERATED ALWAYS AS (id + 1) STORED",
                                " int; ALTER TABLE t ALTER " + fresh + " TYPE bigint USING id");
            case 5 -> name.equals("id") ? "ADD CHECK (id >= 0)" : "DROP " + name;
            case 6 ->
                "ALTER " + name
                        + dice.among(" SET NOT NULL", " DROP NOT NULL", " SET DEFAULT NULL", " SET STORAGE MAIN");
            case 7 -> "ALTER " + fresh + " DROP EXPRESSION";
            default -> {
                String type = name.equals("id")
                        ? "bigint"
                        : type(dice.oneIn(10) ? family : Family.of(FAMILIES, column.type()));
                String cast = type.replaceFirst(" COLLATE.*", "");
                yield "ALTER " + name + " TYPE " + type
                        + (name.equals("id")
                                ? ""
                                : dice.among("", "", " USING " + name + "::text::" + cast, " USING NULL"));
            }
        };
    }

    @Override
    public String reset() {
        return "ROLLBACK";
    }

    @Override
    public String text(Column column) {
        // format() prints a value as the log does, and a cast to text does not.
        String value = column.name() + (column.type().equals("real") ? "::float8" : "");
        return "CASE WHEN num_nulls(" + column.name() + ") = 0 THEN format('%s', " + value + ") END";
    }
}
