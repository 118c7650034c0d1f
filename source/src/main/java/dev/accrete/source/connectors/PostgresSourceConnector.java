package dev.accrete.source.connectors;

import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.ScratchServer;
import dev.accrete.source.SlotState;
import dev.accrete.source.SourceConnector;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.SqlConnection;
import dev.accrete.source.postgres.PostgresConnection;
import dev.accrete.source.postgres.PostgresDatabase;
import dev.accrete.source.postgres.Replication;
import dev.accrete.source.postgres.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Opens PostgreSQL databases, and reports on their replication slots. */
public class PostgresSourceConnector implements SourceConnector {
    private static final Map<String, String> SHORT_TIMEOUTS = Map.of("loginTimeout", "1.5", "socketTimeout", "2");

    @Override
    public SqlConnection connect(Endpoint endpoint) {
        return new PostgresConnection(endpoint);
    }

    @Override
    public SourceDatabase open(Endpoint endpoint) {
        return new PostgresDatabase(endpoint);
    }

    @Override
    public boolean awaitReplica(Endpoint primary, Endpoint replica, Duration limit) {
        return PostgresDatabase.awaitReplica(primary, replica, limit);
    }

    @Override
    public Optional<SlotState> slot(Endpoint endpoint) {
        try (PostgresConnection server = new PostgresConnection(endpoint, SHORT_TIMEOUTS)) {
            Replication replication = new Replication(server);
            String detail = replication.triggerState().isEmpty()
                    ? "there is no DDL trigger, so the catalog is compared instead"
                    : "";
            return Optional.of(replication
                    .slot()
                    .map(slot -> slot.lost()
                            ? new SlotState(null, "the server has given it up")
                            : new SlotState(slot.retainedBytes(), detail))
                    .orElse(new SlotState(null, "the next sync creates it")));
        }
    }

    @Override
    public Optional<String> setupScript(Endpoint endpoint) {
        return Optional.of(Replication.script(endpoint));
    }

    @Override
    public boolean canStartScratchServer() {
        // Accrete comes with PostgreSQL's programs.
        return true;
    }

    @Override
    public ScratchServer startScratchServer(Path folder, Consumer<String> progress)
            throws IOException, InterruptedException {
        return ScratchPostgres.start();
    }

    @Override
    public String stopSignal() {
        return "QUIT";
    }

    @Override
    public String changeTypeClause(String column, String type, String conversion) {
        return "ALTER " + column + " TYPE " + type + (conversion.isEmpty() ? "" : " USING " + conversion);
    }
}
