package dev.accrete.capture.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.schema.Column;
import dev.accrete.source.debezium.Message;
import org.jspecify.annotations.Nullable;

/** Converts one connector's values to exactly those that a SELECT gives. */
interface Values {
    /** The value is not null. Throws an unchecked exception if it is none of the column's type. */
    Object read(Column column, JsonNode value, Message.@Nullable Field field);
}
