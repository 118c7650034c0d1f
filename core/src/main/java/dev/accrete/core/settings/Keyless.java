package dev.accrete.core.settings;

import com.fasterxml.jackson.annotation.JsonCreator;
import dev.accrete.core.text.Names;

/** What becomes of a table that has no key. */
public enum Keyless {
    REFUSE,
    /** It is copied as a bag of rows, in which equal rows are counted. */
    COPY;

    @JsonCreator
    public static Keyless parse(String label) {
        return Names.constant(Keyless.class, label);
    }
}
