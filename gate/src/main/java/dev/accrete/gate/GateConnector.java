package dev.accrete.gate;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import java.io.IOException;
import java.util.function.Consumer;

/** A connector's part in this module: the scratch server on which the check runs SQL. */
public interface GateConnector {
    /** A kind that borrows another's SQL borrows this part too. */
    static GateConnector of(Dialect dialect) {
        return dialect.sql().part(GateConnector.class);
    }

    Scratch startScratch(Consumer<String> progress) throws IOException, InterruptedException;

    /** Takes the user's server as the scratch server, and refuses it unless it is known to be empty. */
    Scratch useScratch(Endpoint endpoint);
}
