package dev.accrete.gate.connectors;

import dev.accrete.gate.Scratch;
import dev.accrete.gate.mysql.MySqlScratch;
import java.io.IOException;
import java.util.function.Consumer;

/** Runs the check on a MariaDB server. */
public final class MariaDbGateConnector extends MySqlGateConnector {
    @Override
    public Scratch startScratch(Consumer<String> progress) throws IOException, InterruptedException {
        return MySqlScratch.startMariaDb();
    }
}
