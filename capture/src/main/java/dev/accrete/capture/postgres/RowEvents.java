package dev.accrete.capture.postgres;

import static java.util.Objects.requireNonNull;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.FollowedTable;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.postgres.PostgresValues;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Relation;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.postgres.LogMessage;
import dev.accrete.source.postgres.PostgresCatalog;
import dev.accrete.source.postgres.SchemaChanges;
import dev.accrete.source.postgres.TableHistory;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Publishes the rows of followed tables, a partition's as its table's. */
final class RowEvents {
    private final ChangeStream stream;
    private final SchemaChanges changes;
    private final PostgresCatalog catalog;
    private final Runnable distrustTrigger;
    private final Map<Long, LogMessage.Columns> described = new HashMap<>();
    private final Map<Long, List<Reader>> readers = new HashMap<>();

    /**
     * For each column of the table's shape, its place in the log's images, or -1, and how its text is read.
     *
     * @param unloggedKey the key that the transaction began with, if the replica identity has lost a part of it since
     */
    private record Reader(
            TableName table,
            List<LogMessage.Field> fields,
            List<Integer> places,
            List<Function<String, Object>> values,
            List<Column> columns,
            List<String> unloggedKey) {}

    /** {@code distrustTrigger} is run when rows reveal DDL that the trigger did not report. */
    RowEvents(ChangeStream stream, SchemaChanges changes, PostgresCatalog catalog, Runnable distrustTrigger) {
        this.stream = stream;
        this.changes = changes;
        this.catalog = catalog;
        this.distrustTrigger = distrustTrigger;
    }

    void describe(LogMessage.Columns columns) {
        described.put(columns.table(), columns);
        readers.remove(columns.table());
    }

    /** The oids of the tables and partitions that the log has described. */
    Set<Long> relations() {
        return Set.copyOf(described.keySet());
    }

    /** The log describes a relation only once, so only one that can have no more rows may be forgotten. */
    void forgetRelations(Collection<Long> dropped) {
        dropped.forEach(described::remove);
        dropped.forEach(readers::remove);
    }

    /** Must be called after anything that may have changed a shape, or which tables are followed. */
    void forgetReaders() {
        readers.clear();
    }

    void publish(LogMessage.Row row) {
        for (Reader reader : readersOf(row.table())) {
            if (!stream.publishes(reader.table)) {
                continue;
            }
            TableHistory history = changes.histories().get(reader.table);
            if (history != null) {
                history.writing();
            }
            if (!reader.unloggedKey.isEmpty() && (row.isUpdate() || row.after() == null)) {
                changes.of(reader.table).writingWithout(reader.unloggedKey, row.after() == null);
            }
            stream.row(reader.table, oldImage(reader, row), newImage(reader, row));
        }
    }

    private @Nullable Object @Nullable [] oldImage(Reader reader, LogMessage.Row row) {
        List<@Nullable Object> known = row.before() != null ? row.before() : row.isUpdate() ? row.after() : null;
        // Only the identity's old values are logged, and they too only if they changed.
        return known == null
                ? null
                : image(
                        reader,
                        place -> reader.fields.get(place).identity() && !RowEvent.UNCHANGED.equals(known.get(place))
                                ? known.get(place)
                                : FollowedTable.ABSENT);
    }

    private @Nullable Object @Nullable [] newImage(Reader reader, LogMessage.Row row) {
        List<@Nullable Object> before = row.before();
        List<@Nullable Object> after = row.after();
        return after == null
                ? null
                : image(
                        reader,
                        place -> RowEvent.UNCHANGED.equals(after.get(place))
                                        && before != null
                                        && reader.fields.get(place).identity()
                                ? before.get(place)
                                : after.get(place));
    }

    private interface Cells {
        @Nullable
        Object at(int place);
    }

    private @Nullable Object[] image(Reader reader, Cells cells) {
        @Nullable Object[] values = new Object[reader.places.size()];
        for (int i = 0; i < values.length; i++) {
            Object cell = reader.places.get(i) < 0 ? FollowedTable.ABSENT : cells.at(reader.places.get(i));
            values[i] = cell instanceof String text
                    ? reader.values.get(i).apply(text)
                    : cell instanceof LogMessage.NotText
                            ? unreadable(reader.table, reader.columns.get(i).name())
                            : cell;
        }
        return values;
    }

    private Object unreadable(TableName table, String column) {
        if (requireNonNull(stream.tables().get(table)).needsValue(column)) {
            changes.of(table)
                    .incomplete("a value of " + column
                            + " has bytes that are no text in the database's encoding, which for SQL_ASCII is taken to be UTF-8;"
                            + " convert such values, or exclude the column");
        }
        return FollowedTable.ABSENT;
    }

    private List<Reader> readersOf(long leaf) {
        List<Reader> known = readers.get(leaf);
        if (known == null) {
            List<TableName> owners = changes.owners(leaf);
            if (owners.isEmpty()) {
                owners = changes.withOids(catalog.ancestors(leaf));
                owners.forEach(table -> changes.of(table).doubt("rows came from a partition that was not known"));
            }
            known = owners.stream()
                    .map(table -> reader(table, requireNonNull(described.get(leaf))))
                    .toList();
            readers.put(leaf, known);
        }
        return known;
    }

    private Reader reader(TableName name, LogMessage.Columns logged) {
        FollowedTable table = requireNonNull(stream.tables().get(name));
        Shape known = changes.shapeOf(name);
        Relation relation = requireNonNull(known.relation());
        List<LogMessage.Field> fields = logged.fields();
        List<String> names = fields.stream().map(LogMessage.Field::name).toList();
        List<Column> columns = fields.stream()
                .map(field -> known.column(field.name())
                        .filter(column -> requireNonNull(relation.attributes().get(field.name()))
                                .declared()
                                .equals(field.declared()))
                        .orElseGet(() -> new Column(field.name(), catalog.baseType(field.type()), true)))
                .toList();
        // A partition may have its columns in an order of its own.
        boolean same = logged.table() == relation.oid()
                ? columns.equals(known.columns())
                : Set.copyOf(columns).equals(Set.copyOf(known.columns()));
        if (same && relation.leaf(logged.table()).isPresent() && known.equals(table.shape())) {
            return reader(name, known, fields, names);
        }
        distrustTrigger.run();
        TableHistory history = changes.of(name);
        boolean appended = logged.table() == relation.oid()
                ? Collections.indexOfSubList(names, known.names()) == 0
                : names.containsAll(known.names());
        if (!appended) {
            history.doubt("rows were written while the table had other column names");
        }
        // Until the catalog is seen, any column in doubt may be a masked one under another name.
        List<String> certain = names.stream()
                .map(column ->
                        !table.withholds() || (appended ? known.names() : known.key()).contains(column) ? column : "")
                .toList();
        Shape guessed = new Shape(columns, known.uniqueKeys(), List.of(), "", relation, List.of());
        Change soFar = history.sinceOpening();
        table.preview(new Change(soFar.before(), guessed, soFar.effects()));
        // The readers of the table's other partitions were made for its old shape.
        readers.values()
                .removeIf(others ->
                        others.stream().anyMatch(other -> other.table.equals(name) && !other.columns.equals(columns)));
        return reader(name, guessed, fields, certain);
    }

    private Reader reader(TableName name, Shape shape, List<LogMessage.Field> fields, List<String> names) {
        return new Reader(
                name,
                fields,
                shape.names().stream().map(names::indexOf).toList(),
                shape.columns().stream()
                        .map(column -> PostgresValues.reader(column.type()))
                        .toList(),
                shape.columns(),
                unloggedKey(name, fields));
    }

    /** The log's own description of the table says which old values it has, whether or not a trigger tells. */
    private List<String> unloggedKey(TableName name, List<LogMessage.Field> fields) {
        TableHistory history = changes.histories().get(name);
        Shape initial = history == null ? changes.shapeOf(name) : history.initial();
        List<String> key = requireNonNull(stream.tables().get(name)).keyIn(initial);
        return requireNonNull(initial.relation()).identifies(key)
                        && fields.stream().anyMatch(field -> key.contains(field.name()) && !field.identity())
                ? key
                : List.of();
    }
}
