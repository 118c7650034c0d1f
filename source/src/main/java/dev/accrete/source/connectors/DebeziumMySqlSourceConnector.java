package dev.accrete.source.connectors;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.Servers;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.debezium.ConnectorSettings;
import dev.accrete.source.debezium.DebeziumMySql;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Opens MySQL for its catalog and its rows alone, since Debezium reads its log. */
public final class DebeziumMySqlSourceConnector extends MySqlSourceConnector {
    @Override
    public SourceDatabase open(Servers servers) {
        return new DebeziumMySql(servers);
    }

    @Override
    public Map<String, String> settingsToKeep(Servers servers) {
        return ConnectorSettings.of(requireNonNull(servers.debezium())).toKeep();
    }

    @Override
    public Optional<Duration> logRetention(Endpoint endpoint) {
        return Optional.empty();
    }
}
