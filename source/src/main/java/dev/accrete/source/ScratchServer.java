package dev.accrete.source;

import dev.accrete.core.settings.Endpoint;
import java.io.IOException;

/** A real database server on loopback, with no data. It ends with this process, even if that is killed. */
public interface ScratchServer extends AutoCloseable {
    /** The server's address, with an account that may do anything. */
    Endpoint endpoint();

    /** Stops the server as a crash would, and starts it again at the same address. */
    void restart(Runnable meanwhile) throws IOException, InterruptedException;

    @Override
    void close();
}
