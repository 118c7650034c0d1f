package dev.accrete.source;

import dev.accrete.core.settings.Endpoint;

/** A real database server on loopback, with no data. It ends with this process, even if that is killed. */
public interface ScratchServer extends AutoCloseable {
    /** The server's address, with an account that may do anything. */
    Endpoint endpoint();

    @Override
    void close();
}
