package dev.accrete.engine.rpc;

/** A record that asks another process for an answer of type {@code R}. */
public interface Request<R> {
    Class<R> answer();

    /** The answer to a request that has nothing to tell. */
    record Done() {}

    interface Command extends Request<Done> {
        @Override
        default Class<Done> answer() {
            return Done.class;
        }
    }
}
