package dev.accrete.engine.rpc;

import dev.accrete.core.AccreteException;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** A handler's view of whoever sent its request. */
public final class Caller implements Consumer<Object> {
    private final Connection connection;
    private final long id;
    private final Semaphore room = new Semaphore(2 * Line.BATCH);
    private volatile boolean cancelled;

    Caller(Connection connection, long id) {
        this.connection = connection;
        this.id = id;
    }

    /**
     * Sends a note, and throws if the request is cancelled. Text is a line of progress, which never holds up the work.
     * Any other note is data, such as a row, and waits until the caller has room for it.
     */
    @Override
    public void accept(Object note) {
        if (!cancelled && !(note instanceof String)) {
            room.acquireUninterruptibly();
        }
        requireWanted();
        connection.send(id, Line.NOTE, note);
    }

    /** Renews the request's deadline, as a note does, but shows the caller nothing. */
    public void progress() {
        if (!cancelled) {
            connection.send(id, Line.PROGRESS, "");
        }
    }

    /** Renews the request's deadline, or throws if the request is cancelled. */
    public void carryOn() {
        requireWanted();
        progress();
    }

    private void requireWanted() {
        if (cancelled) {
            throw AccreteException.broken("the caller no longer waits for an answer", "ask again");
        }
    }

    /** Whether the caller has cancelled the request or has gone. A long handler should then end soon. */
    public boolean isCancelled() {
        return cancelled;
    }

    void makeRoom() {
        room.release(Line.BATCH);
    }

    void cancel() {
        cancelled = true;
        makeRoom();
    }
}
