package dev.accrete.core.settings;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.accrete.core.text.Names;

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

    public boolean needsValue() {
        return this == CLEAR || this == HASH;
    }

    @JsonValue
    @Override
    public String toString() {
        return Names.label(this);
    }
}
