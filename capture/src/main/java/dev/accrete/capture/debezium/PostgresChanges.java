package dev.accrete.capture.debezium;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.FollowedTable;
import dev.accrete.capture.debezium.ConnectValues.Lost;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Relation;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.debezium.ConnectorSettings;
import dev.accrete.source.postgres.SchemaChanges;
import dev.accrete.source.postgres.TableHistory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Follows PostgreSQL's tables by the catalog, since Debezium sends no DDL. The catalog is read after each batch. If it is
 * as before, the batch's rows have the known shapes. If not, the DDL lies somewhere between the batch and that reading,
 * so all of that stretch counts as one transaction.
 */
final class PostgresChanges implements Changes {
    private static final long NO_STRETCH = Long.MIN_VALUE;

    private final ChangeStream stream;
    private final PostgresServer server;
    private final PostgresConnectorValues values;

    /** The shapes at the last boundary, and in the last reading of the catalog. */
    private final Map<TableName, Shape> settled = new HashMap<>();

    private Map<TableName, Shape> seen = Map.of();
    private final SchemaChanges changes = new SchemaChanges(() -> settled);

    /** The time after which a commit ends the stretch. */
    private long stretchUntil = NO_STRETCH;

    PostgresChanges(ChangeStream stream, PostgresServer server, ConnectorSettings settings) {
        this.stream = stream;
        this.server = server;
        values = new PostgresConnectorValues(
                new ConnectValues(settings),
                settings.get("unavailable.value.placeholder").orElse("__debezium_unavailable_value"));
    }

    @Override
    public void prepare(Backlog batch) {
        if (stretchUntil == NO_STRETCH) {
            noteShapes();
            seen = Map.copyOf(settled);
        }
        Map<TableName, Shape> now = server.describe(settled.keySet());
        for (TableName table : settled.keySet()) {
            if (!Objects.equals(now.get(table), seen.get(table))) {
                changes.of(table).compared(now.get(table), false, false);
                followed(table).preview(changes.of(table).sinceOpening());
                stretchUntil = server.now();
            }
        }
        seen = now;
    }

    private void noteShapes() {
        settled.clear();
        stream.tables().attached().forEach(table -> settled.compute(table.name(), (name, none) -> table.shape()));
    }

    private FollowedTable followed(TableName table) {
        return requireNonNull(stream.tables().get(table));
    }

    @Override
    public void row(TableName table, Event.@Nullable Row before, Event.@Nullable Row after) {
        if (settled.containsKey(table)) {
            try {
                Optional.ofNullable(changes.histories().get(table)).ifPresent(TableHistory::writing);
                // An update that leaves the replica identity as it was has no old row.
                RowImage old = before == null
                        ? null
                        : RowImage.before(before).columns().isObject()
                                ? RowImage.before(before)
                                : RowImage.after(before);
                stream.row(
                        table,
                        old == null ? null : image(table, old, true, true),
                        after == null ? null : image(table, RowImage.after(after), false, before != null));
                return;
            } catch (Lost e) {
                incomplete(table, String.valueOf(e.getMessage()));
            }
        }
        RowImage.publishOpaque(stream, table, before, after);
    }

    private @Nullable Object[] image(TableName table, RowImage image, boolean isOld, boolean mayBeUnchanged) {
        Shape shape = changes.shapeOf(table);
        SentColumns sent = new SentColumns(requireNonNull(settled.get(table)), shape, image);
        List<String> key = followed(table).keyIn(shape);
        return shape.columns().stream()
                .map(column -> {
                    if (!followed(table).needsValue(column.name())) {
                        return null;
                    }
                    if (isOld && !requireNonNull(shape.relation()).identifies(List.of(column.name()))) {
                        return FollowedTable.ABSENT;
                    }
                    Optional<String> name = sent.nameOf(column);
                    if (name.isEmpty() && key.contains(column.name())) {
                        throw new Lost("rows were written while the key's columns changed");
                    }
                    return name.isEmpty()
                            ? FollowedTable.ABSENT
                            : cell(column, name.get(), image, isOld, mayBeUnchanged);
                })
                .toArray();
    }

    private @Nullable Object cell(Column column, String name, RowImage image, boolean isOld, boolean mayBeUnchanged) {
        JsonNode value = image.columns().path(name);
        if (mayBeUnchanged
                && RowImage.about(
                        column,
                        () -> values.isPlaceholder(
                                column, value, image.message().field(name)))) {
            return isOld ? FollowedTable.ABSENT : RowEvent.UNCHANGED;
        }
        return image.read(column, name, values);
    }

    @Override
    public void truncate(TableName table) {
        if (settled.containsKey(table)) {
            changes.truncate(requireNonNull(changes.shapeOf(table).relation()).leaves().stream()
                    .map(Relation.Leaf::oid)
                    .collect(Collectors.toSet()));
        }
    }

    @Override
    public void statement(List<Event.Statement> parts) {
        throw new IllegalStateException("Debezium sends no statement of PostgreSQL's");
    }

    @Override
    public void doubt(TableName table, String why) {
        if (settled.containsKey(table)) {
            changes.of(table).doubt(why);
        }
    }

    @Override
    public void incomplete(TableName table, String why) {
        if (settled.containsKey(table)) {
            changes.of(table).incomplete(why);
        }
    }

    @Override
    public boolean tryToEnd(long time, boolean endsBatch) {
        if (stretchUntil != NO_STRETCH && !(endsBatch && time > stretchUntil)) {
            return false;
        }
        boolean stretched = stretchUntil != NO_STRETCH;
        stretchUntil = NO_STRETCH;
        changes.histories()
                .forEach((table, history) -> history.result()
                        .ifPresent(change -> stream.change(
                                table,
                                stream.touched().contains(table)
                                        ? change.with(Effect.onTable(Effect.Kind.WITH_ROWS, ""))
                                        : change,
                                // In a stretch not even a TRUNCATE has a time of its own.
                                stretched ? SchemaEvent.READ_FROM_CATALOG : history.statement())));
        if (!changes.histories().isEmpty()) {
            changes.histories().clear();
            noteShapes();
        }
        return true;
    }
}
