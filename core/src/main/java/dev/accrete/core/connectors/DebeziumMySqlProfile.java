package dev.accrete.core.connectors;

import dev.accrete.core.source.Trait;
import java.util.Set;

/** MySQL, whose changes come from the topics of a Debezium connector. */
public final class DebeziumMySqlProfile extends MySqlProfile {
    @Override
    public Set<Trait> traits() {
        return Set.of(Trait.LOGS_OLD_ROWS, Trait.REPLACES_NULLS, Trait.READS_DEBEZIUM);
    }
}
