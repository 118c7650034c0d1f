package dev.accrete.core.schema;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * A source column.
 *
 * @param type the source's type, in its normalized spelling
 * @param identity whether the server gives it its values, as with AUTO_INCREMENT
 * @param expression what computes a generated column
 */
public record Column(
        String name,
        String type,
        boolean nullable,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean identity,
        @Nullable String expression,
        @Nullable String comment) {
    public Column(String name, String type, boolean nullable) {
        this(name, type, nullable, false, null, null);
    }

    public Column withName(String other) {
        return new Column(other, type, nullable, identity, expression, comment);
    }

    public Column withType(String other) {
        return new Column(name, other, nullable, identity, expression, comment);
    }

    public Column required() {
        return new Column(name, type, false, identity, expression, comment);
    }
}
