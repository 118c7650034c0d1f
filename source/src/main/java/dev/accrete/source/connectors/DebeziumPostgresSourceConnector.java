package dev.accrete.source.connectors;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.Servers;
import dev.accrete.source.SlotState;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.debezium.ConnectorSettings;
import dev.accrete.source.debezium.DebeziumPostgres;
import java.util.Map;
import java.util.Optional;

/** Opens PostgreSQL for its catalog and its rows alone, since Debezium reads its log. */
public final class DebeziumPostgresSourceConnector extends PostgresSourceConnector {
    @Override
    public SourceDatabase open(Servers servers) {
        return new DebeziumPostgres(servers);
    }

    @Override
    public Map<String, String> settingsToKeep(Servers servers) {
        return ConnectorSettings.of(requireNonNull(servers.debezium())).toKeep();
    }

    @Override
    public Optional<String> setupScript(Endpoint endpoint) {
        return Optional.empty();
    }

    @Override
    public Optional<SlotState> slot(Endpoint endpoint) {
        return Optional.empty();
    }
}
