package dev.accrete.gate;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import java.io.IOException;
import java.util.function.Consumer;

/** An empty server to run SQL on: one that is started for the purpose, or the user's own. */
public interface Scratch extends AutoCloseable {
    static Scratch start(Dialect dialect, Consumer<String> progress) throws IOException, InterruptedException {
        return GateConnector.of(dialect).startScratch(progress);
    }

    /** Refuses a server that has anything in it, or that might have something which the account cannot see. */
    static Scratch at(Endpoint endpoint) {
        return GateConnector.of(endpoint.dialect()).useScratch(endpoint);
    }

    /** A session like a migration tool's: the server's own settings, in this database or schema. */
    Session session(String namespace);

    /** Leaves the server as it was found. No session may be open. */
    void clear();

    @Override
    void close();

    static AccreteException notEmpty(Endpoint endpoint, String object) {
        return AccreteException.usage(
                endpoint + " is not empty: it has " + object,
                "--scratch runs the migrations, so name a server that has nothing in it");
    }
}
