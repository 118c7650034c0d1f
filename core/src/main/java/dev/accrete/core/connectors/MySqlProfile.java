package dev.accrete.core.connectors;

import dev.accrete.core.mysql.MySqlTypeSystem;
import dev.accrete.core.source.Profile;
import dev.accrete.core.source.Trait;
import dev.accrete.core.types.TypeSystem;
import java.util.Set;

/** MySQL, whose changes come from its binary log. */
public class MySqlProfile implements Profile {
    @Override
    public String product() {
        return "MySQL";
    }

    @Override
    public int defaultPort() {
        return 3306;
    }

    @Override
    public String defaultNamespace() {
        return "app";
    }

    @Override
    public TypeSystem types() {
        return MySqlTypeSystem.INSTANCE;
    }

    @Override
    public Set<Trait> traits() {
        return Set.of(Trait.LOGS_OLD_ROWS, Trait.REPLACES_NULLS, Trait.CAN_BE_SHARDED);
    }
}
