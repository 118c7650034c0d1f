package dev.accrete.engine.rpc;

import java.time.Duration;

/** A record that asks another process for an answer of type {@code R}. */
public interface Request<R> {
    Class<R> answer();

    /** How long the request may go without an answer or progress, before it is cancelled and fails. */
    default Duration deadline() {
        return Timeouts.DEADLINE;
    }

    /** The answer to a request that has nothing to tell. */
    record Done() {}

    interface Command extends Request<Done> {
        @Override
        default Class<Done> answer() {
            return Done.class;
        }
    }
}
