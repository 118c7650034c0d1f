package dev.accrete.core.connectors;

import dev.accrete.core.source.Trait;
import java.util.Optional;
import java.util.Set;

/** TiDB, which has MySQL's types and whose changes come from TiCDC. */
public final class TiDbProfile extends MySqlProfile {
    @Override
    public String product() {
        return "TiDB";
    }

    @Override
    public int defaultPort() {
        return 4000;
    }

    @Override
    public Set<Trait> traits() {
        return Set.of(Trait.LOGS_OLD_ROWS, Trait.REPLACES_NULLS, Trait.NEEDS_CHANGEFEED);
    }

    @Override
    public Optional<String> keylessTableRefusal() {
        return Optional.of("TiCDC leaves out a table with no primary key and no unique key that cannot be null");
    }
}
