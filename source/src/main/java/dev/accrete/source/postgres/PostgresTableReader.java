package dev.accrete.source.postgres;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.postgres.PostgresValues;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.Names;
import dev.accrete.source.TableReader;
import java.sql.ResultSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a table in ranges of its key. It finds them by walking the key's index, so skewed keys give equal ranges. */
final class PostgresTableReader implements TableReader {
    private static final int ROWS_A_FETCH = 500;

    /** Types whose operators need no search path, and whose order no DDL changes short of a new collation. */
    private static final Pattern RANGEABLE =
            Pattern.compile("smallint|integer|bigint|numeric.*|uuid|text|character.*|bytea|date|timestamp.*");

    private final PostgresConnection server;
    private final String table;
    private final Shape shape;

    PostgresTableReader(PostgresConnection server, TableName table, Shape shape) {
        this.server = server;
        this.table = PostgresConnection.quoted(table);
        this.shape = shape;
    }

    @Override
    public long estimatedRows() {
        return sum("greatest(reltuples, 0)");
    }

    @Override
    public long estimatedBytes() {
        return sum("pg_table_size(oid)");
    }

    private long sum(String ofPartition) {
        return Long.parseLong(server.string(
                "SELECT coalesce(sum(" + ofPartition + "), 0)::int8 FROM pg_class WHERE relkind = 'r'"
                        + " AND (oid = ?::regclass OR oid IN (SELECT relid FROM pg_partition_tree(?::regclass)))",
                table,
                table));
    }

    @Override
    public String ordering(List<String> key) {
        return server.string(
                "SELECT string_agg(attcollation::text, ',' ORDER BY attnum) FROM pg_attribute WHERE attrelid = ?::regclass AND attname = ANY (?::name[])",
                table,
                key.toArray(String[]::new));
    }

    @Override
    public List<String> boundary(List<String> key, List<String> after, int rows) {
        List<String> columns = key.stream()
                .takeWhile(column -> RANGEABLE.matcher(typeOf(column)).matches())
                .toList();
        if (columns.isEmpty()) {
            return List.of();
        }
        String literals = columns.stream()
                .map(column -> "quote_literal(" + Names.doubleQuotes(column) + ")")
                .collect(joining(", "));
        Iterator<Map<String, @Nullable Object>> found = server.stream(
                "SELECT to_json(ARRAY[" + literals + "]) AS literals FROM (SELECT " + quoted(columns) + " FROM " + table
                        + where(key, after, List.of()) + " ORDER BY " + quoted(columns) + " LIMIT 1 OFFSET "
                        + (rows - 1) + ") AS boundary",
                0,
                name -> ResultSet::getString);
        return found.hasNext()
                ? List.of(Json.read(String.valueOf(found.next().get("literals")), String[].class))
                : List.of();
    }

    @Override
    public Iterator<Map<String, @Nullable Object>> read(
            String select, List<String> key, List<String> after, List<String> through) {
        server.begin();
        return server.stream(select + where(key, after, through), ROWS_A_FETCH, column -> {
            Function<String, Object> reader = PostgresValues.reader(typeOf(column));
            return (row, index) -> {
                String text = row.getString(index);
                return text == null ? null : reader.apply(text);
            };
        });
    }

    private String typeOf(String column) {
        return shape.column(column).orElseThrow().type();
    }

    /** The rows of tables that inherit from this one are logged under their own names, so they are not its own. */
    private String where(List<String> key, List<String> after, List<String> through) {
        String own = server.string(
                "SELECT CASE relkind WHEN 'p' THEN 'true' ELSE 'tableoid = ' || oid END FROM pg_class WHERE oid = ?::regclass",
                table);
        return " WHERE " + own + compare(key, ">", after) + compare(key, "<=", through);
    }

    private static String compare(List<String> key, String operator, List<String> values) {
        return values.isEmpty()
                ? ""
                : " AND (" + quoted(key.subList(0, values.size())) + ") " + operator + " (" + String.join(", ", values)
                        + ")";
    }

    private static String quoted(List<String> columns) {
        return columns.stream().map(Names::doubleQuotes).collect(joining(", "));
    }
}
