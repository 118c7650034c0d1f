package dev.accrete.capture.ticdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.mysql.Statements;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.mysql.MySqlType;
import dev.accrete.core.mysql.MySqlTypes;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.mysql.ddl.LoggedStatement;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts TiCDC's messages into the stream, as the binary log's events would go. */
final class CanalPublisher {
    private static final Logger LOG = LoggerFactory.getLogger(CanalPublisher.class);
    /** TiDB's own clauses that change no row, and that MySQL's grammar lacks. */
    private static final Pattern HARMLESS = Pattern.compile(
            "(?is)ALTER TABLE (`([^`]|``)+`\\.)?`([^`]|``)+` (SET TIFLASH REPLICA \\d+|NOCACHE|CACHE|(AUTO_ID_CACHE|SHARD_ROW_ID_BITS|AUTO_RANDOM_BASE) ?= ?\\d+)");

    private final ChangeStream stream;
    private final Statements statements;
    private final ZoneId zone;
    private final Map<String, MySqlType> types = new HashMap<>();

    CanalPublisher(ChangeStream stream, Statements statements, ZoneId zone) {
        this.stream = stream;
        this.statements = statements;
        this.zone = zone;
    }

    void publish(CanalMessage message) {
        if (message instanceof CanalMessage.Statement statement
                && !HARMLESS.matcher(statement.sql()).matches()) {
            // The statement may retire a column type, which would otherwise stay cached for ever.
            types.clear();
            // TiCDC writes each statement out again, with backticks, and does not tell the session's sql_mode.
            statements.apply(new LoggedStatement(statement.sql(), statement.database(), 0, true, null));
        } else if (message instanceof CanalMessage.Unusable unusable) {
            (unusable.table() == null ? stream.published() : Set.of(statements.resolve(unusable.table())))
                    .stream().filter(stream::publishes).forEach(table -> stream.incomplete(table, unusable.why()));
        } else if (message instanceof CanalMessage.Row row && stream.publishes(statements.resolve(row.table()))) {
            row(statements.resolve(row.table()), row);
        }
    }

    private void row(TableName table, CanalMessage.Row row) {
        Shape shape = stream.shapeOf(table);
        if (shape != null && !shape.hasAll(row.values().propertyStream().map(Map.Entry::getKey))) {
            stream.change(
                    table,
                    new Change(
                            shape,
                            null,
                            List.of(Effect.onTable(
                                    Effect.Kind.UNKNOWN,
                                    "rows arrived with other columns than the changefeed's DDL gave"))),
                    "(rows of another shape)");
        } else if (shape != null) {
            try {
                @Nullable Object[] values = image(table, shape, row, false);
                stream.row(
                        table,
                        switch (row.operation()) {
                            case INSERT -> null;
                            case UPDATE -> image(table, shape, row, true);
                            case DELETE -> values;
                        },
                        row.operation() == RowEvent.Operation.DELETE ? null : values);
                return;
            } catch (AccreteException unusable) {
                stream.incomplete(table, unusable.getMessage());
            }
        }
        stream.opaque(table, row.operation(), row.values().toString().getBytes(UTF_8));
    }

    private @Nullable Object[] image(TableName table, Shape shape, CanalMessage.Row row, boolean old) {
        @Nullable Object[] values = new Object[shape.columns().size()];
        for (int i = 0; i < values.length; i++) {
            Column column = shape.columns().get(i);
            JsonNode value = (old && row.old().has(column.name()) ? row.old() : row.values()).path(column.name());
            if (value.isNull() || !requireNonNull(stream.tables().get(table)).needsValue(column.name())) {
                continue;
            }
            if (!value.isTextual()) {
                throw AccreteException.broken(
                        "TiCDC's rows lack " + column.name()
                                + (column.expression() == null
                                        ? ""
                                        : "; it never sends a virtual column, so exclude that in sink.yaml"),
                        "");
            }
            try {
                values[i] = CanalValues.read(
                        types.computeIfAbsent(column.type(), MySqlTypes::parse),
                        value.asText(),
                        row.binary().contains(column.name()),
                        zone);
            } catch (ArithmeticException | DateTimeException | IllegalArgumentException | IndexOutOfBoundsException e) {
                // The exception's text quotes the value, which may be a masked one.
                LOG.warn(
                        "a value of {}.{} could not be read: {}",
                        table,
                        column.name(),
                        e.getClass().getName());
                throw AccreteException.broken(
                        "TiCDC sent a value of " + column.name() + " that is no " + column.type() + " for certain", "");
            }
        }
        return values;
    }
}
