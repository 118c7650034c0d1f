package dev.accrete.core.schema;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.accrete.core.mysql.MySqlTypeSystem;
import dev.accrete.core.postgres.PostgresTypeSystem;
import dev.accrete.core.text.Names;
import dev.accrete.core.types.TypeSystem;

/** A kind of source database. */
public enum Dialect {
    MYSQL("MySQL", 3306),
    POSTGRES("PostgreSQL", 5432),
    TIDB("TiDB", 4000);

    private final String product;
    private final int port;

    Dialect(String product, int port) {
        this.product = product;
        this.port = port;
    }

    @JsonCreator
    public static Dialect parse(String label) {
        return label.equalsIgnoreCase("postgresql") ? POSTGRES : Names.constant(Dialect.class, label);
    }

    public String product() {
        return product;
    }

    public int port() {
        return port;
    }

    /** The dialect whose SQL and client protocol it has. */
    public Dialect sql() {
        return this == POSTGRES ? POSTGRES : MYSQL;
    }

    public TypeSystem types() {
        return this == POSTGRES ? PostgresTypeSystem.INSTANCE : MySqlTypeSystem.INSTANCE;
    }

    /** Whether the log has what an update or a delete found, so that a later state can be taken back to an earlier one. */
    public boolean logsOldRows() {
        return this != POSTGRES;
    }

    @JsonValue
    @Override
    public String toString() {
        return Names.label(this);
    }
}
