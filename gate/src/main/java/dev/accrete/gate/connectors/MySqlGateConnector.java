package dev.accrete.gate.connectors;

import dev.accrete.core.settings.Endpoint;
import dev.accrete.gate.GateConnector;
import dev.accrete.gate.Scratch;
import dev.accrete.gate.mysql.MySqlScratch;
import java.io.IOException;
import java.util.function.Consumer;

/** Runs the check on a MySQL server. */
public class MySqlGateConnector implements GateConnector {
    @Override
    public Scratch startScratch(Consumer<String> progress) throws IOException, InterruptedException {
        return MySqlScratch.start(progress);
    }

    @Override
    public Scratch useScratch(Endpoint endpoint) {
        return MySqlScratch.checked(endpoint);
    }
}
