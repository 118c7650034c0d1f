package dev.accrete.source.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.accrete.core.mysql.MySqlType;
import dev.accrete.core.mysql.MySqlTypes;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Names;
import dev.accrete.source.SqlConnection;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads one column of some rows, by their keys. A key's values are spelled as {@link MySqlValues} spells them. */
public record RowLookup(TableName table, List<Column> key, String column) {
    private static final int KEYS_IN_A_QUERY = 500;
    private static final Duration LONGEST_COMMIT = Duration.ofSeconds(30);

    /** The errors for a database, a column and a table that do not exist. */
    private static final Set<Integer> GONE = Set.of(1049, 1054, 1146);

    /**
     * The text of each row's value, after every commit that the log has now. A row that is gone or has a null is left out,
     * and so are all if the table or a column is gone.
     */
    public Map<List<Object>, String> read(MySqlConnection server, List<List<Object>> keys) {
        MySqlCommits.await(server, LONGEST_COMMIT);
        List<MySqlType> types =
                key.stream().map(part -> MySqlTypes.parse(part.type())).toList();
        Map<List<Object>, String> found = new HashMap<>();
        try {
            for (int first = 0; first < keys.size(); first += KEYS_IN_A_QUERY) {
                List<List<Object>> some = keys.subList(first, Math.min(keys.size(), first + KEYS_IN_A_QUERY));
                Object[] parameters = some.stream()
                        .flatMap(one -> IntStream.range(0, types.size())
                                .mapToObj(part -> parameter(types.get(part), one.get(part))))
                        .toArray();
                server.query(select(some.size()), row -> keyAndValue(row, types), parameters)
                        .forEach(row -> found.put(row.getKey(), row.getValue()));
            }
        } catch (SqlConnection.Refused e) {
            if (!GONE.contains(e.code())) {
                throw e;
            }
        }
        return found;
    }

    private String select(int keys) {
        String value = Names.backticks(column);
        String places = key.stream().map(RowLookup::place).collect(joining(", ", "(", ")"));
        return key.stream()
                        .map(part -> Dialect.MYSQL.types().select(part.name(), part.type()))
                        .collect(joining(", ", "SELECT ", ", " + value))
                + " FROM " + table.quoted() + " WHERE " + value + " IS NOT NULL AND "
                + key.stream().map(part -> Names.backticks(part.name())).collect(joining(", ", "(", ")"))
                + " IN (" + String.join(", ", Collections.nCopies(keys, places)) + ")";
    }

    private static Map.Entry<List<Object>, String> keyAndValue(ResultSet row, List<MySqlType> types)
            throws SQLException {
        List<Object> values = new ArrayList<>();
        for (MySqlType type : types) {
            values.add(requireNonNull(MySqlValues.read(row, values.size() + 1, type)));
        }
        return Map.entry(values, row.getString(types.size() + 1));
    }

    /** In a list of rows, MySQL would compare a TIME as text, with the zeros at its end. */
    private static String place(Column part) {
        return MySqlTypes.parse(part.type()) instanceof MySqlType.Temporal time && time.clock() == MySqlType.Clock.TIME
                ? "CAST(? AS TIME(6))"
                : "?";
    }

    /** A number goes as a number, since MySQL would compare its text as a double. */
    private static Object parameter(MySqlType type, Object value) {
        if (!(value instanceof String text) || type.isReadAsText() || type instanceof MySqlType.Temporal) {
            return value;
        }
        if (type instanceof MySqlType.Int || type instanceof MySqlType.Decimal) {
            return new BigDecimal(text);
        }
        byte[] bytes = Base64.getDecoder().decode(text);
        return type instanceof MySqlType.Bit ? new BigDecimal(new BigInteger(1, bytes)) : bytes;
    }
}
