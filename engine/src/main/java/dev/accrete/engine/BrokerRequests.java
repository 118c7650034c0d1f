package dev.accrete.engine;

import dev.accrete.engine.rpc.Request;

/** What the embedded Kafka broker is asked. */
public interface BrokerRequests {
    /** The largest row event, in bytes. Every Kafka client and topic is set to pass it. */
    int LARGEST_EVENT = 100 << 20;

    record Start(String host, int port, int controllerPort) implements Request.Command {}
}
