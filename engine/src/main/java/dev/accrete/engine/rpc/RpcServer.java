package dev.accrete.engine.rpc;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Json;
import dev.accrete.engine.threads.Threads;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers requests from a stream, each on a thread of its own. */
public final class RpcServer {
    private static final Logger LOG = LoggerFactory.getLogger(RpcServer.class);

    private final String help;
    private final Map<String, BiFunction<Line, Consumer<Object>, Callable<Object>>> handlers = new HashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.daemons("request"));

    @FunctionalInterface
    public interface Handler<T, R> {
        R handle(T request, Consumer<Object> notes) throws Exception;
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
        handlers.put(type.getName(), (line, notes) -> () -> handler.handle(line.bodyAs(type), notes));
        return this;
    }

    public <T extends Request.Command> RpcServer onCommand(Class<T> type, Action<T> action) {
        return on(type, (request, notes) -> {
            action.run(request);
            return new Request.Done();
        });
    }

    /** Returns when the other side has gone. */
    public void serve(BufferedReader in, PrintStream out) throws IOException {
        for (String text = in.readLine(); text != null; text = in.readLine()) {
            Line line = Json.read(text, Line.class);
            threads.execute(() -> answer(line, out));
        }
    }

    private void answer(Line line, PrintStream out) {
        try {
            Consumer<Object> notes = note -> {
                Line.send(out, line.id(), Line.NOTE, note);
                if (out.checkError()) {
                    throw AccreteException.broken("the caller has gone", help);
                }
            };
            Line.send(
                    out,
                    line.id(),
                    Line.RESULT,
                    requireNonNull(handlers.get(line.type()), line.type())
                            .apply(line, notes)
                            .call());
        } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
            LOG.error("{} failed", line.type(), e);
            AccreteException told = AccreteException.from(e, help);
            Line.send(out, line.id(), Line.FAILURE, new Line.Failure(told.kind(), told.getMessage(), told.help()));
        }
    }
}
