package dev.accrete.engine.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Json;
import dev.accrete.engine.threads.Threads;
import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Sends requests to an {@link RpcServer}. When the other side goes, every open request fails. */
public final class RpcClient {
    private final PrintStream out;
    private final Supplier<RuntimeException> gone;
    private final AtomicLong ids = new AtomicLong();
    private final Map<Long, Call> open = new ConcurrentHashMap<>();
    private volatile boolean ended;

    private record Call(CompletableFuture<Line> result, Consumer<JsonNode> notes) {}

    public RpcClient(InputStream in, OutputStream out, Supplier<RuntimeException> gone) {
        this.out = new PrintStream(out, false, UTF_8);
        this.gone = gone;
        Threads.start("answers", () -> listen(in));
    }

    public <R> CompletableFuture<R> send(Request<R> request, Consumer<JsonNode> notes) {
        long id = ids.incrementAndGet();
        Call call = new Call(new CompletableFuture<>(), notes);
        open.put(id, call);
        Line.send(out, id, request.getClass().getName(), request);
        if (ended) {
            call.result.completeExceptionally(gone.get());
        }
        return call.result.thenApply(line -> line.bodyAs(request.answer()));
    }

    public <R> R call(Request<R> request, Consumer<JsonNode> notes) {
        return Threads.join(send(request, notes));
    }

    public <R> R call(Request<R> request) {
        return call(request, note -> {});
    }

    private void listen(InputStream in) {
        try (Stream<String> lines = new BufferedReader(new InputStreamReader(in, UTF_8)).lines()) {
            // A JVM can print warnings of its own before our code takes over its output.
            lines.filter(text -> text.startsWith("{")).forEach(text -> deliver(Json.read(text, Line.class)));
        } catch (UncheckedIOException cutOff) {
            ended = true;
        } finally {
            ended = true;
            open.values().forEach(call -> call.result.completeExceptionally(gone.get()));
        }
    }

    private void deliver(Line line) {
        Call call = requireNonNull(line.type().equals(Line.NOTE) ? open.get(line.id()) : open.remove(line.id()));
        switch (line.type()) {
            case Line.NOTE -> {
                try {
                    if (!call.result.isDone()) {
                        call.notes.accept(line.body());
                    }
                } catch (RuntimeException e) {
                    // That ends this call, and no other.
                    call.result.completeExceptionally(e);
                }
            }
            case Line.RESULT -> call.result.complete(line);
            default -> {
                Line.Failure failure = line.bodyAs(Line.Failure.class);
                call.result.completeExceptionally(
                        new AccreteException(failure.kind(), failure.message(), failure.help()));
            }
        }
    }
}
