package dev.accrete.gate.mysql;

import dev.accrete.core.rules.Drift;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.gate.Observer;
import dev.accrete.source.SqlConnection;
import dev.accrete.source.mysql.Binlog;
import dev.accrete.source.mysql.MySqlCatalog;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.ddl.KnownTables;
import dev.accrete.source.mysql.ddl.LoggedStatement;
import dev.accrete.source.mysql.ddl.StatementInterpreter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Watches the scratch server as capture watches a source: it follows DDL in the binary log, and checks the result
 * against the catalog.
 */
final class MySqlObserver implements Observer, KnownTables {
    private static final int LOCK_WAIT_TIMEOUT = 1205;

    private final Function<Binlog.Place, List<LoggedStatement>> statementsSince;
    private final BooleanSupplier wasLogged;
    private final MySqlCatalog catalog;
    private final Binlog binlog;
    private final int version;
    private final boolean ignoresCase;
    private final Map<TableName, Shape> shapes = new TreeMap<>();
    private Binlog.Place reached;

    /** {@code wasLogged} is false if the last statement is known to have run with the log off. */
    MySqlObserver(
            MySqlConnection server,
            Function<Binlog.Place, List<LoggedStatement>> statementsSince,
            BooleanSupplier wasLogged) {
        this.statementsSince = statementsSince;
        this.wasLogged = wasLogged;
        server.execute("SET lock_wait_timeout = 1");
        catalog = new MySqlCatalog(server);
        binlog = new Binlog(server, catalog);
        version = server.version();
        ignoresCase = !server.variable("lower_case_table_names").equals("0");
        reached = binlog.end();
        scan();
    }

    @Override
    public Map<TableName, Shape> shapes() {
        return shapes;
    }

    @Override
    public List<TableChange> changes() {
        List<TableChange> seen = new ArrayList<>();
        for (LoggedStatement statement : newStatements()) {
            if (!statement.sql().matches("(?s)(BEGIN|COMMIT|ROLLBACK|XA) ?.*")) {
                StatementInterpreter.interpret(statement, this).forEach((table, change) -> {
                    // How the scratch server logs writes says nothing about production, so an incomplete log is not
                    // reported.
                    if (!change.has(Effect.Kind.LOG_INCOMPLETE)) {
                        seen.add(new TableChange(table, change));
                        shapes.compute(table, (name, old) -> change.after());
                    }
                });
            }
        }
        seen.addAll(
                wasLogged.getAsBoolean()
                        ? compare(
                                seen.stream().map(TableChange::table).distinct().toList())
                        : scan());
        return seen;
    }

    @Override
    public List<TableChange> scan() {
        return compare(Stream.concat(shapes.keySet().stream(), catalog.tables().stream())
                .distinct()
                .toList());
    }

    private List<TableChange> compare(List<TableName> tables) {
        List<TableChange> drifted = new ArrayList<>();
        for (TableName table : tables) {
            try {
                Shape actual = catalog.describe(table).orElse(null);
                // A table that was not known has been reported already, or does not count.
                Drift.between(shapes.get(table), actual, false)
                        .filter(change -> change.before() != null)
                        .ifPresent(change -> drifted.add(new TableChange(table, change)));
                shapes.compute(table, (name, old) -> actual);
            } catch (SqlConnection.Refused e) {
                // The migration holds LOCK TABLES. The scan at its end sees the table.
                if (e.code() != LOCK_WAIT_TIMEOUT) {
                    throw e;
                }
            }
        }
        return drifted;
    }

    private List<LoggedStatement> newStatements() {
        Binlog.Place end = binlog.end();
        List<LoggedStatement> statements = end.equals(reached) ? List.of() : statementsSince.apply(reached);
        reached = end;
        return statements;
    }

    @Override
    public Set<TableName> followed() {
        return shapes.keySet();
    }

    @Override
    public @Nullable Shape shapeOf(TableName table) {
        return shapes.get(table);
    }

    @Override
    public boolean ignoresCase() {
        return ignoresCase;
    }

    @Override
    public MySqlCatalog catalog() {
        return catalog;
    }

    @Override
    public int serverVersion() {
        return version;
    }
}
