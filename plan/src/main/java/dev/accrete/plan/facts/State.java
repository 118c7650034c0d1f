package dev.accrete.plan.facts;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.accrete.core.text.Names;

/** Where a table stands. */
public enum State {
    PENDING,
    BOOTSTRAPPING,
    CURRENT,
    EVOLVING,
    IN_REVIEW,
    HELD,
    FAILED,
    /** A table that a pattern wants, and that cannot be onboarded as it is. */
    REFUSED;

    @JsonCreator
    public static State parse(String label) {
        return Names.constant(State.class, label);
    }

    @JsonValue
    @Override
    public String toString() {
        return Names.label(this);
    }
}
