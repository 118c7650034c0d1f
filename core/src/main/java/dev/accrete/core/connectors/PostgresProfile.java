package dev.accrete.core.connectors;

import dev.accrete.core.postgres.PostgresTypeSystem;
import dev.accrete.core.source.Profile;
import dev.accrete.core.source.Trait;
import dev.accrete.core.types.TypeSystem;
import java.util.Set;

/** PostgreSQL, whose changes come from logical decoding. */
public class PostgresProfile implements Profile {
    @Override
    public String product() {
        return "PostgreSQL";
    }

    @Override
    public int defaultPort() {
        return 5432;
    }

    @Override
    public Set<String> aliases() {
        return Set.of("postgresql");
    }

    @Override
    public String defaultNamespace() {
        return "public";
    }

    @Override
    public TypeSystem types() {
        return PostgresTypeSystem.INSTANCE;
    }

    @Override
    public Set<Trait> traits() {
        return Set.of(Trait.URL_NAMES_DATABASE, Trait.HAS_SLOT);
    }
}
