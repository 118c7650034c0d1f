package dev.accrete.gate.connectors;

import dev.accrete.core.settings.Endpoint;
import dev.accrete.gate.GateConnector;
import dev.accrete.gate.Scratch;
import dev.accrete.gate.postgres.PostgresScratch;
import java.io.IOException;
import java.util.function.Consumer;

/** Runs the check on a PostgreSQL server. */
public final class PostgresGateConnector implements GateConnector {
    @Override
    public Scratch startScratch(Consumer<String> progress) throws IOException, InterruptedException {
        return PostgresScratch.start();
    }

    @Override
    public Scratch useScratch(Endpoint endpoint) {
        return PostgresScratch.checked(endpoint);
    }
}
