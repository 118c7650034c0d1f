package dev.accrete.core.schema;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * A source column.
 *
 * @param type the source's type, in its normalized spelling
 * @param identity whether the server gives it its values, as with AUTO_INCREMENT
 * @param expression what computes a generated column
 * @param virtual whether that is computed whenever it is read, and not stored
 * @param invisible whether SELECT * leaves it out
 */
public record Column(
        String name,
        String type,
        boolean nullable,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean identity,
        @Nullable String expression,
        @Nullable String comment,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean virtual,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean invisible) {
    public Column(
            String name,
            String type,
            boolean nullable,
            boolean identity,
            @Nullable String expression,
            @Nullable String comment) {
        this(name, type, nullable, identity, expression, comment, false, false);
    }

    public Column(String name, String type, boolean nullable) {
        this(name, type, nullable, false, null, null);
    }

    public Column withName(String other) {
        return new Column(other, type, nullable, identity, expression, comment, virtual, invisible);
    }

    public Column withType(String other) {
        return new Column(name, other, nullable, identity, expression, comment, virtual, invisible);
    }

    public Column required() {
        return new Column(name, type, false, identity, expression, comment, virtual, invisible);
    }

    public Column withInvisible(boolean other) {
        return new Column(name, type, nullable, identity, expression, comment, virtual, other);
    }
}
