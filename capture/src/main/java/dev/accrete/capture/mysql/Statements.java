package dev.accrete.capture.mysql;

import com.github.shyiko.mysql.binlog.event.Event;
import dev.accrete.capture.ChangeSink;
import dev.accrete.capture.SourceLog;
import dev.accrete.capture.SourceLog.Sighting;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.mysql.MySqlCatalog;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.binlog.QueryEvents;
import dev.accrete.source.mysql.binlog.TextDecoders;
import dev.accrete.source.mysql.ddl.DatabaseDefault;
import dev.accrete.source.mysql.ddl.KnownTables;
import dev.accrete.source.mysql.ddl.LoggedStatement;
import dev.accrete.source.mysql.ddl.StatementInterpreter;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the log's statements with the settings of their sessions, and passes on what they did to tables. */
public final class Statements implements KnownTables {
    private static final int LONGEST_STORED_TEXT = 20_000;

    private final ChangeSink stream;
    private final MySqlCatalog catalog;
    private final QueryEvents queries;
    private final Server server;
    private final Function<TableName, Sighting> look;

    /**
     * What the reading of a statement depends on, beyond its session.
     *
     * @param version as MySQL counts them: 80402 is 8.4.2
     * @param systemZone what the time zone SYSTEM stands for
     */
    public record Server(int version, boolean mariaDb, boolean ignoresCase, String systemZone) {
        public static Server of(MySqlConnection connection, int version) {
            return new Server(
                    version,
                    connection.isMariaDb(),
                    !connection.variable("lower_case_table_names").equals("0"),
                    connection.variable("system_time_zone"));
        }
    }

    /** {@code look} reads a table's shape from the catalog, with its place in the log. */
    public Statements(
            ChangeSink stream,
            Server server,
            MySqlCatalog catalog,
            TextDecoders texts,
            Function<TableName, Sighting> look) {
        this.stream = stream;
        this.server = server;
        this.catalog = catalog;
        queries = new QueryEvents(texts, server.mariaDb, server.systemZone);
        this.look = look;
    }

    public void apply(LoggedStatement statement) {
        DatabaseDefault.after(statement, this)
                .ifPresent(now -> stream.change(
                        DatabaseShadows.name(now.database()),
                        new Change(null, DatabaseShadows.shape(now.characterSet()), List.of()),
                        statement.sql()));
        StatementInterpreter.interpret(statement, this).forEach((table, change) -> {
            // The text of a write has values in it, which may be masked ones.
            String sql = change.has(Effect.Kind.LOG_INCOMPLETE)
                    ? "(a write that was logged as a statement)"
                    : statement.sql();
            stream.change(
                    table,
                    change,
                    sql.length() > LONGEST_STORED_TEXT ? sql.substring(0, LONGEST_STORED_TEXT) + "..." : sql);
        });
    }

    LoggedStatement read(Event event) {
        return queries.read(event);
    }

    @Override
    public Set<TableName> followed() {
        return stream.known().stream()
                .filter(table -> !DatabaseShadows.isOne(table))
                .collect(Collectors.toSet());
    }

    @Override
    public @Nullable Shape shapeOf(TableName table) {
        return stream.shapeOf(table);
    }

    @Override
    public boolean ignoresCase() {
        return server.ignoresCase;
    }

    @Override
    public String characterSetOf(String database) {
        Shape followed = stream.shapeOf(DatabaseShadows.name(database));
        return followed != null ? followed.characterSet() : catalog.characterSetOf(database);
    }

    /**
     * The catalog is later than the statement, so the shape is provisional until the log reaches the place of this look.
     * If another statement comes first, the rows between the two may have been decoded by the wrong columns.
     */
    @Override
    public @Nullable Shape lookUp(TableName table) {
        Shape followed = stream.shapeOf(table);
        if (!stream.publishes(table)
                || (followed != null && followed.provisional() && stream.mayHaveRowsInProvisionalShape(table))) {
            return null;
        }
        try {
            Sighting sighting = look.apply(table);
            stream.expect(sighting);
            return sighting.shape() == null ? null : sighting.shape().asProvisional();
        } catch (RuntimeException e) {
            SourceLog.unreadable(table, e);
            return null;
        }
    }

    @Override
    public MySqlCatalog catalog() {
        return catalog;
    }

    @Override
    public boolean isMariaDb() {
        return server.mariaDb;
    }

    @Override
    public int serverVersion() {
        return server.version;
    }
}
