package dev.accrete.core.schema;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.accrete.core.mysql.MySqlTypeSystem;
import dev.accrete.core.text.Names;

/** A kind of source database. */
public enum Dialect {
    MYSQL;

    @JsonCreator
    public static Dialect parse(String label) {
        return Names.constant(Dialect.class, label);
    }

    public TypeSystem types() {
        return switch (this) {
            case MYSQL -> MySqlTypeSystem.INSTANCE;
        };
    }

    @JsonValue
    @Override
    public String toString() {
        return Names.label(this);
    }
}
