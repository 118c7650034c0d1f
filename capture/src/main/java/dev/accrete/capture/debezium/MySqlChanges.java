package dev.accrete.capture.debezium;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.FollowedTable;
import dev.accrete.capture.mysql.Statements;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.mysql.RowLookup;
import dev.accrete.source.mysql.ddl.LoggedStatement;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Follows MySQL's tables by the statements in Debezium's schema topic. */
final class MySqlChanges implements Changes {
    private static final Pattern RENAME = Pattern.compile("(?is)^\\s*RENAME\\s+TABLES?\\b");

    private final ChangeStream stream;
    private final Statements statements;
    private final Values values;
    private final ReadBack readBack;

    MySqlChanges(ChangeStream stream, Statements statements, Values values, ReadBack readBack) {
        this.stream = stream;
        this.statements = statements;
        this.values = values;
        this.readBack = readBack;
    }

    @Override
    public void prepare(Backlog batch) {
        readBack.open(batch);
    }

    @Override
    public void row(TableName table, Event.@Nullable Row before, Event.@Nullable Row after) {
        Shape shape = stream.shapeOf(table);
        if (shape != null
                && after != null
                && !shape.hasAll(
                        RowImage.after(after).columns().propertyStream().map(Map.Entry::getKey))) {
            Effect why =
                    Effect.onTable(Effect.Kind.UNKNOWN, "rows arrived with other columns than Debezium's DDL gave");
            stream.change(table, new Change(shape, null, List.of(why)), "(rows of another shape)");
        } else if (shape != null) {
            try {
                stream.row(
                        table,
                        before == null ? null : image(table, shape, RowImage.before(before), after),
                        after == null ? null : image(table, shape, RowImage.after(after), after));
                return;
            } catch (ConnectValues.Lost e) {
                incomplete(table, String.valueOf(e.getMessage()));
            }
        }
        RowImage.publishOpaque(stream, table, before, after);
    }

    /** Both sides of an update are read back, so that a value which it left alone does not look changed. */
    private @Nullable Object[] image(TableName name, Shape shape, RowImage image, Event.@Nullable Row after) {
        FollowedTable table = requireNonNull(stream.tables().get(name));
        return shape.columns().stream()
                .map(column -> {
                    Object sent = table.needsValue(column.name()) ? image.read(column, column.name(), values) : null;
                    return sent == null || after == null || !image.isAmbiguous(column)
                            ? sent
                            : readBack.resolve(lookup(table, shape, column), column, RowImage.after(after), sent);
                })
                .toArray();
    }

    /** The table's own key goes first, since one from the settings need not have an index. */
    private static RowLookup lookup(FollowedTable table, Shape shape, Column column) {
        List<String> key = shape.key().isEmpty() ? table.keyIn(shape) : shape.key();
        return new RowLookup(
                table.name(),
                key.stream().flatMap(name -> shape.column(name).stream()).toList(),
                column.name());
    }

    @Override
    public void truncate(TableName table) {
        apply("TRUNCATE TABLE " + table.quoted(), table.database());
    }

    /** Debezium splits a RENAME of several tables, whose steps would each look like a table that has gone. */
    @Override
    public void statement(List<Event.Statement> parts) {
        List<String> texts = parts.stream().map(Event.Statement::sql).distinct().toList();
        String database = parts.get(0).database();
        if (texts.stream().allMatch(sql -> RENAME.matcher(sql).find())) {
            apply(
                    texts.stream()
                            .map(sql -> RENAME.matcher(sql).replaceFirst(""))
                            .collect(joining(",", "RENAME TABLE", "")),
                    database);
        } else {
            texts.forEach(sql -> apply(sql, database));
        }
    }

    /** The session's sql_mode is not told, so the statement is read as outside strict mode, where it can do most. */
    private void apply(String sql, String database) {
        statements.apply(new LoggedStatement(sql, database, 0, true, null));
    }

    @Override
    public void doubt(TableName table, String why) {
        Shape shape = stream.shapeOf(table);
        stream.change(
                table,
                new Change(shape, shape, List.of(Effect.onTable(Effect.Kind.TABLE_REWRITTEN, why))),
                "(" + why + ")");
    }

    @Override
    public void incomplete(TableName table, String why) {
        stream.incomplete(table, why);
    }
}
