package dev.accrete.source;

import dev.accrete.core.event.RowValues;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A result's rows by their column names. */
final class StreamedRows implements Iterator<Map<String, @Nullable Object>> {
    private final SqlConnection server;
    private final ResultSet result;
    private final List<String> names = new ArrayList<>();
    private final List<SqlConnection.Cell> cells;
    private boolean more;

    StreamedRows(SqlConnection server, ResultSet result, Function<String, SqlConnection.Cell> cellOf)
            throws SQLException {
        this.server = server;
        this.result = result;
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            names.add(result.getMetaData().getColumnLabel(i));
        }
        cells = names.stream().map(cellOf).toList();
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
            RowValues row = new RowValues(names.size());
            for (int i = 0; i < names.size(); i++) {
                row.add(names.get(i), cells.get(i).read(result, i + 1));
            }
            more = result.next();
            return row;
        } catch (SQLException e) {
            throw server.failure(e);
        }
    }
}
