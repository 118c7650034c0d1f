package dev.accrete.source.connectors;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.Servers;
import dev.accrete.source.ScratchServer;
import dev.accrete.source.SourceConnector;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.SqlConnection;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.MySqlDatabase;
import dev.accrete.source.mysql.MySqlHosting;
import dev.accrete.source.mysql.ScratchMySql;
import dev.accrete.source.mysql.ShardedDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Opens MySQL servers, alone or as shards. */
public class MySqlSourceConnector implements SourceConnector {
    @Override
    public SqlConnection connect(Endpoint endpoint) {
        return new MySqlConnection(endpoint);
    }

    @Override
    public SourceDatabase open(Endpoint endpoint) {
        return new MySqlDatabase(endpoint);
    }

    @Override
    public Dialect recognise(Endpoint endpoint) {
        try (MySqlConnection server = new MySqlConnection(endpoint)) {
            return server.kind();
        }
    }

    @Override
    public SourceDatabase openShards(Servers servers, Predicate<String> wanted) {
        return new ShardedDatabase(servers, wanted);
    }

    @Override
    public boolean awaitReplica(Endpoint primary, Endpoint replica, Duration limit) {
        return MySqlDatabase.awaitReplica(primary, replica, limit);
    }

    @Override
    public Optional<Duration> logRetention(Endpoint endpoint) {
        try (MySqlConnection server = new MySqlConnection(endpoint)) {
            return MySqlHosting.of(server).retention(server);
        }
    }

    @Override
    public boolean canStartScratchServer() {
        return ScratchMySql.isAvailable();
    }

    @Override
    public ScratchServer startScratchServer(Path folder, Consumer<String> progress)
            throws IOException, InterruptedException {
        return ScratchMySql.start(folder, progress);
    }

    @Override
    public String changeTypeClause(String column, String type, String conversion) {
        return "MODIFY " + column + " " + type;
    }
}
