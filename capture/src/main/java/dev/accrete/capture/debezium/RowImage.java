package dev.accrete.capture.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.capture.ChangeSink;
import dev.accrete.capture.debezium.ConnectValues.Lost;
import dev.accrete.core.event.RowEvent.Operation;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.debezium.Message;
import java.time.DateTimeException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One side of a change, as a message has it. */
record RowImage(JsonNode columns, Message message) {
    static RowImage before(Event.Row row) {
        return new RowImage(row.message().payload().path("before"), row.message());
    }

    static RowImage after(Event.Row row) {
        return new RowImage(row.message().payload().path("after"), row.message());
    }

    /** Throws {@link Lost} if the value is missing or cannot be read. {@code name} is the column's in the message. */
    @Nullable
    Object read(Column column, String name, Values values) {
        JsonNode value = columns.get(name);
        if (value == null) {
            throw new Lost("Debezium's rows lack " + column.name()
                    + "; exclude it in sink.yaml if the connector leaves it out or renames it");
        }
        return value.isNull() ? null : about(column, () -> values.read(column, value, message.field(name)));
    }

    boolean isAmbiguous(Column column) {
        return Lookalikes.isAmbiguous(column, columns.path(column.name()));
    }

    /** Replaces the exceptions of a parser, whose texts quote a value that may be a masked one. */
    static <T> T about(Column column, Supplier<T> reading) {
        try {
            return reading.get();
        } catch (Lost e) {
            throw new Lost("a value of " + column.name() + " " + e.getMessage());
        } catch (ArithmeticException | DateTimeException | IllegalArgumentException e) {
            throw new Lost("a value of " + column.name() + " is no " + column.type() + " in Debezium's message");
        }
    }

    /** Keeps in the CDC table a change that cannot be read as a row. */
    static void publishOpaque(
            ChangeSink stream, TableName table, Event.@Nullable Row before, Event.@Nullable Row after) {
        Operation operation = before == null ? Operation.INSERT : after == null ? Operation.DELETE : Operation.UPDATE;
        Stream.concat(Stream.ofNullable(before), Stream.ofNullable(after))
                .distinct()
                .forEach(row -> stream.opaque(
                        table, operation, row.message().payload().toString().getBytes(UTF_8)));
    }
}
