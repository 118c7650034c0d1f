package dev.accrete.engine.rpc;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.AccreteException;
import dev.accrete.engine.threads.Threads;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers requests from a stream, each on a thread of its own. */
public final class RpcServer {
    private static final Logger LOG = LoggerFactory.getLogger(RpcServer.class);

    private final String help;
    private final Map<String, Handler<Line, Object>> handlers = new HashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.daemons("request"));

    @FunctionalInterface
    public interface Handler<T, R> {
        R handle(T request, Caller caller) throws Exception;
    }

    @FunctionalInterface
    public interface Action<T> {
        void run(T request) throws Exception;
    }

    /** {@code help} is the next step for a failure that has none of its own. */
    public RpcServer(String help) {
        this.help = help;
    }

    public <R, T extends Request<R>> RpcServer on(Class<T> type, Handler<T, R> handler) {
        handlers.put(type.getName(), (line, caller) -> handler.handle(line.bodyAs(type), caller));
        return this;
    }

    public <T extends Request.Command> RpcServer onCommand(Class<T> type, Action<T> action) {
        return on(type, (request, caller) -> {
            action.run(request);
            return new Request.Done();
        });
    }

    /** Returns when the client has gone. {@code silent} is told how long a client that seems frozen has sent nothing. */
    public void serve(InputStream in, OutputStream out, Timeouts timeouts, Consumer<Duration> silent) {
        Connection connection = new Connection(in, out, timeouts, silent);
        Map<Long, Caller> running = new ConcurrentHashMap<>();
        connection.receive(line -> {
            switch (line.type()) {
                case Line.CANCEL -> Optional.ofNullable(running.get(line.id())).ifPresent(Caller::cancel);
                case Line.MORE -> Optional.ofNullable(running.get(line.id())).ifPresent(Caller::makeRoom);
                default -> {
                    Caller caller = new Caller(connection, line.id());
                    running.put(line.id(), caller);
                    threads.execute(() -> {
                        answer(line, caller, connection);
                        running.remove(line.id());
                    });
                }
            }
        });
        running.values().forEach(Caller::cancel);
    }

    private void answer(Line line, Caller caller, Connection connection) {
        try {
            Handler<Line, Object> handler = requireNonNull(handlers.get(line.type()), line.type());
            connection.send(line.id(), Line.RESULT, handler.handle(line, caller));
        } catch (Throwable e) {
            // An Error too, since the caller would otherwise wait out its deadline.
            AccreteException failure = AccreteException.from(e, help);
            if (caller.isCancelled()) {
                LOG.info("{} was cancelled: {}", line.type(), failure.getMessage());
            } else {
                LOG.error("{} failed", line.type(), e);
            }
            connection.send(
                    line.id(), Line.FAILURE, new Line.Failure(failure.kind(), failure.getMessage(), failure.help()));
        }
    }
}
