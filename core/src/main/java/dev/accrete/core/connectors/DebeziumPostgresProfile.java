package dev.accrete.core.connectors;

import dev.accrete.core.debezium.CarriedPostgresTypes;
import dev.accrete.core.source.Trait;
import dev.accrete.core.types.TypeSystem;
import java.util.Set;

/** PostgreSQL, whose changes come from the topics of a Debezium connector. */
public final class DebeziumPostgresProfile extends PostgresProfile {
    @Override
    public Set<String> aliases() {
        return Set.of();
    }

    @Override
    public TypeSystem types() {
        return CarriedPostgresTypes.INSTANCE;
    }

    @Override
    public Set<Trait> traits() {
        return Set.of(Trait.URL_NAMES_DATABASE, Trait.READS_DEBEZIUM);
    }
}
