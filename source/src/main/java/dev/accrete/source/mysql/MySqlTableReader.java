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
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** Ranges come from walking the key's index, so they are even however the keys are spread. */
final class MySqlTableReader implements TableReader {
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
        return server
                .query(
                        "SELECT table_rows FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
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
        String sql = "SELECT " + columns.stream().map(this::literal).collect(joining(", ")) + " FROM (SELECT "
                + quoted(columns)
                + " FROM " + table.quoted() + " WHERE " + range(key, after, List.of()) + " ORDER BY " + quoted(columns)
                + " LIMIT 1 OFFSET " + (rows - 1) + ") AS boundary";
        try (ResultSet row = server.stream(sql)) {
            List<String> literals = new ArrayList<>();
            if (row.next()) {
                for (int i = 1; i <= columns.size(); i++) {
                    literals.add(row.getString(i));
                }
            }
            return literals;
        } catch (SQLException e) {
            throw server.failure(e);
        }
    }

    @Override
    public Iterator<Map<String, @Nullable Object>> read(
            String select, List<String> key, List<String> after, List<String> through) {
        try {
            return new Rows(server.stream(select + "WHERE " + range(key, after, through)));
        } catch (SQLException e) {
            throw server.failure(e);
        }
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
        return type instanceof MySqlType.Temporal ? "QUOTE(CAST(" + name + " AS CHAR))" : null;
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

    private final class Rows implements Iterator<Map<String, @Nullable Object>> {
        private final ResultSet result;
        private final List<String> names = new ArrayList<>();
        private boolean more;

        Rows(ResultSet result) throws SQLException {
            this.result = result;
            for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                names.add(result.getMetaData().getColumnLabel(i));
            }
            more = result.next();
        }

        @Override
        public boolean hasNext() {
            return more;
        }

        @Override
        public Map<String, @Nullable Object> next() {
            if (!more) {
                throw new NoSuchElementException();
            }
            try {
                Map<String, @Nullable Object> row = new LinkedHashMap<>();
                for (int i = 0; i < names.size(); i++) {
                    row.put(
                            names.get(i),
                            MySqlValues.read(result, i + 1, requireNonNull(types.get(names.get(i)), names.get(i))));
                }
                more = result.next();
                return row;
            } catch (SQLException e) {
                throw server.failure(e);
            }
        }
    }
}
