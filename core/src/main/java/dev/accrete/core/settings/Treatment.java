package dev.accrete.core.settings;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.text.Names;
import java.util.List;

/** What capture does with a column's values before anything stores them. */
public enum Treatment {
    CLEAR,
    EXCLUDE,
    NULL,
    HASH;

    @JsonCreator
    public static Treatment parse(String label) {
        return Names.constant(Treatment.class, label);
    }

    /** The mask that a column's values were stored with. */
    public static Treatment of(LakeColumn stored) {
        String value = stored.value();
        return value != null && value.startsWith(LakeColumn.MASK)
                ? parse(value.substring(LakeColumn.MASK.length()))
                : CLEAR;
    }

    public boolean needsValue() {
        return this == CLEAR || this == HASH;
    }

    /** Whether it lets out more than the other does. */
    public boolean showsMoreThan(Treatment other) {
        List<Treatment> order = List.of(EXCLUDE, NULL, HASH, CLEAR);
        return order.indexOf(this) > order.indexOf(other);
    }

    @JsonValue
    @Override
    public String toString() {
        return Names.label(this);
    }
}
