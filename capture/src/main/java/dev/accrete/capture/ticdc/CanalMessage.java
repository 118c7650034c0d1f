package dev.accrete.capture.ticdc;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Json;
import java.io.IOException;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A message of TiCDC's canal-json protocol, with the TiDB extension. Equal messages are duplicates. */
sealed interface CanalMessage {
    /** TiDB's timestamp, which has epoch milliseconds in all but its last 18 bits. */
    long time();

    /** All that was committed before {@code time} has been sent to this partition. */
    record Watermark(long time) implements CanalMessage {}

    record Statement(long time, String database, String sql) implements CanalMessage {}

    /**
     * {@code values} are the row after the change, or the deleted row. {@code old} may have only the changed columns.
     *
     * @param binary the columns whose bytes are sent as ISO 8859-1 characters
     */
    record Row(
            long time, TableName table, RowEvent.Operation operation, JsonNode values, JsonNode old, Set<String> binary)
            implements CanalMessage {}

    /** A message that cannot be used. A null table means that it could have been about any. */
    record Unusable(long time, @Nullable TableName table, String why) implements CanalMessage {}

    /** A message that does not say when it happened counts at {@code earliest}. */
    static List<CanalMessage> read(byte @Nullable [] bytes, long earliest) {
        JsonNode message;
        try {
            message = Json.MAPPER.readTree(requireNonNullElse(bytes, new byte[0]));
        } catch (IOException e) {
            // The exception's text quotes the message, which may hold masked values.
            LoggerFactory.getLogger(CanalMessage.class)
                    .warn("a message of TiCDC is not JSON: {}", e.getClass().getName());
            return List.of(new Unusable(earliest, null, "a message in TiCDC's topic is not JSON"));
        }
        JsonNode extension = message.path("_tidb");
        String type = message.path("type").asText();
        JsonNode stamp = extension.path(type.equals("TIDB_WATERMARK") ? "watermarkTs" : "commitTs");
        String database = message.path("database").asText("");
        TableName table = database.isEmpty() || message.path("table").asText("").isEmpty()
                ? null
                : new TableName(database, message.path("table").asText());
        if (!stamp.isIntegralNumber() || !stamp.canConvertToLong() || stamp.asLong() < 0) {
            return List.of(new Unusable(
                    earliest, table, "a message in TiCDC's topic is not canal-json with the TiDB extension"));
        }
        long time = stamp.asLong();
        if (type.equals("TIDB_WATERMARK")) {
            return List.of(new Watermark(time));
        }
        if (message.path("isDdl").asBoolean() && message.path("sql").isTextual()) {
            return List.of(new Statement(time, database, message.path("sql").asText()));
        }
        if (extension.path("onlyHandleKey").asBoolean()
                || !extension.path("claimCheckLocation").asText("").isEmpty()) {
            return List.of(
                    new Unusable(time, table, "TiCDC sent a stub in place of a row that was too large for its topic"));
        }
        JsonNode rows = message.path("data");
        if (table == null
                || !type.matches("INSERT|UPDATE|DELETE")
                || !rows.isArray()
                || rows.isEmpty()
                || (type.equals("UPDATE") && message.path("old").size() != rows.size())) {
            return List.of(new Unusable(time, table, "a message in TiCDC's topic is no row change, DDL or watermark"));
        }
        Set<String> binary = message.path("sqlType")
                .propertyStream()
                .filter(column -> column.getValue().asInt() == Types.BLOB)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        return IntStream.range(0, rows.size())
                .<CanalMessage>mapToObj(i -> new Row(
                        time,
                        table,
                        RowEvent.Operation.valueOf(type),
                        rows.get(i),
                        message.path("old").path(i),
                        binary))
                .toList();
    }
}
