package dev.accrete.source.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.accrete.core.mysql.MySqlType;
import dev.accrete.core.mysql.MySqlTypes;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Names;
import dev.accrete.source.TableReader;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a table in ranges of its key. It finds them by walking the key's index, so skewed keys give equal ranges. */
final class MySqlTableReader implements TableReader {
    /** The fetch size at which the driver streams. */
    private static final int ONE_AT_A_TIME = Integer.MIN_VALUE;

    private final MySqlConnection server;
    private final TableName table;
    private final Map<String, MySqlType> types = new HashMap<>();

    MySqlTableReader(MySqlConnection server, TableName table, Shape shape) {
        this.server = server;
        this.table = table;
        shape.columns().forEach(column -> types.put(column.name(), MySqlTypes.parse(column.type())));
    }

    @Override
    public long estimatedRows() {
        return statistic("table_rows");
    }

    @Override
    public long estimatedBytes() {
        return statistic("data_length");
    }

    private long statistic(String name) {
        return server
                .query(
                        "SELECT " + name + " FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                        row -> row.getLong(1),
                        table.database(),
                        table.table())
                .stream()
                .findFirst()
                .orElse(0L);
    }

    @Override
    public String ordering(List<String> key) {
        return key.stream()
                .flatMap(column -> server
                        .strings(
                                "SELECT collation_name FROM information_schema.columns WHERE table_schema = ? AND table_name = ? AND column_name = ?",
                                table.database(),
                                table.table(),
                                column)
                        .stream())
                .collect(joining(","));
    }

    @Override
    public List<String> boundary(List<String> key, List<String> after, int rows) {
        List<String> columns =
                key.stream().takeWhile(column -> literal(column) != null).toList();
        if (columns.isEmpty()) {
            return List.of();
        }
        String sql = "SELECT "
                + columns.stream()
                        .map(column -> literal(column) + " AS " + Names.backticks(column))
                        .collect(joining(", "))
                + " FROM (SELECT "
                + quoted(columns)
                + " FROM " + table.quoted() + " WHERE " + range(key, after, List.of()) + " ORDER BY " + quoted(columns)
                + " LIMIT 1 OFFSET " + (rows - 1) + ") AS boundary";
        List<String> literals = new ArrayList<>();
        server.stream(sql, ONE_AT_A_TIME, name -> ResultSet::getString)
                .forEachRemaining(row -> row.values().forEach(literal -> literals.add(String.valueOf(literal))));
        return literals;
    }

    @Override
    public Iterator<Map<String, @Nullable Object>> read(
            String select, List<String> key, List<String> after, List<String> through) {
        return server.stream(select + "WHERE " + range(key, after, through), ONE_AT_A_TIME, name -> {
            MySqlType type = requireNonNull(types.get(name), name);
            return (row, index) -> MySqlValues.read(row, index, type);
        });
    }

    /** SQL that makes the server spell a value as a literal. Null for types that do not compare as they sort. */
    private @Nullable String literal(String column) {
        MySqlType type = types.get(column);
        String name = Names.backticks(column);
        if (type instanceof MySqlType.Int || type instanceof MySqlType.Decimal) {
            return "CAST(" + name + " AS CHAR)";
        }
        if (type instanceof MySqlType.Chars text) {
            return "CONCAT('_" + text.characterSet() + " x''', HEX(" + name + "), '''')";
        }
        if (type instanceof MySqlType.Binary) {
            return "CONCAT('x''', HEX(" + name + "), '''')";
        }
        return type instanceof MySqlType.Temporal || type instanceof MySqlType.Identifier
                ? "QUOTE(CAST(" + name + " AS CHAR))"
                : null;
    }

    private static String range(List<String> key, List<String> after, List<String> through) {
        return (after.isEmpty() ? "TRUE" : compare(key, after, ">", ">")) + " AND "
                + (through.isEmpty() ? "TRUE" : compare(key, through, "<", "<="));
    }

    /** Written out, because MySQL uses no index range for (a, b) > (1, 2). */
    private static String compare(List<String> key, List<String> values, String strictly, String last) {
        String column = Names.backticks(key.get(0));
        if (values.size() == 1) {
            return column + " " + last + " " + values.get(0);
        }
        String rest = compare(key.subList(1, key.size()), values.subList(1, values.size()), strictly, last);
        return "(" + column + " " + strictly + " " + values.get(0) + " OR " + column + " = " + values.get(0) + " AND "
                + rest + ")";
    }

    private static String quoted(List<String> columns) {
        return columns.stream().map(Names::backticks).collect(joining(", "));
    }
}
