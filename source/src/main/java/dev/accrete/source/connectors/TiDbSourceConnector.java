package dev.accrete.source.connectors;

import dev.accrete.core.settings.Endpoint;
import java.time.Duration;
import java.util.Optional;

/** Opens TiDB through MySQL's protocol. It has no binary log whose retention could be asked. */
public final class TiDbSourceConnector extends MySqlSourceConnector {
    @Override
    public Optional<Duration> logRetention(Endpoint endpoint) {
        return Optional.empty();
    }
}
