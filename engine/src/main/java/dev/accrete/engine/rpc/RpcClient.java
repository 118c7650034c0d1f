package dev.accrete.engine.rpc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Span;
import dev.accrete.engine.threads.Threads;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests to an {@link RpcServer}. A call ends only once the server's handler has ended or the server is gone,
 * so nothing that a failed or cancelled call asked for can happen later.
 */
public final class RpcClient {
    /** Put into each open call's inbox when the server has gone. */
    private static final Line GONE = Line.of(0, "gone", "");

    private final Peer peer;
    private final Timeouts timeouts;
    private final Connection connection;
    private final AtomicLong ids = new AtomicLong();
    private final Map<Long, BlockingQueue<Line>> inboxes = new ConcurrentHashMap<>();
    private volatile boolean ended;

    /** The process behind the streams. */
    public interface Peer {
        /** What a call throws when the peer has gone. */
        RuntimeException gone();

        /** The failure of a call that ran out of time. {@code why} is a sentence whose subject is the peer. */
        AccreteException failure(String why);

        /** Gets rid of a peer that is frozen or will not stop a request, and returns once that is done. */
        void abandon(String why);
    }

    public RpcClient(InputStream in, OutputStream out, Timeouts timeouts, Peer peer) {
        this.peer = peer;
        this.timeouts = timeouts;
        connection = new Connection(
                in, out, timeouts, silence -> abandon("it has not responded for " + Span.roughly(silence)));
        Threads.start("rpc-read", () -> {
            connection.receive(
                    line -> Optional.ofNullable(inboxes.get(line.id())).ifPresent(inbox -> inbox.add(line)));
            failOpenCalls();
        });
    }

    public <R> R call(Request<R> request) {
        return call(request, note -> {});
    }

    /** {@code notes} runs on the calling thread. If it throws, the request is cancelled and the call throws that. */
    public <R> R call(Request<R> request, Consumer<JsonNode> notes) {
        return call(request, notes, new CompletableFuture<>());
    }

    /** Once {@code cancelled} completes, the request is stopped, and the call throws {@link CancellationException}. */
    public <R> R call(Request<R> request, Consumer<JsonNode> notes, CompletionStage<?> cancelled) {
        return call(request, notes, cancelled, () -> 0);
    }

    /** For a request whose progress shows elsewhere: each change of {@code progress} renews its deadline. */
    public <R> R call(
            Request<R> request, Consumer<JsonNode> notes, CompletionStage<?> cancelled, LongSupplier progress) {
        return new Call<>(request, cancelled.toCompletableFuture()).run(notes, progress);
    }

    private void abandon(String why) {
        try {
            if (!ended) {
                peer.abandon(why);
            }
        } finally {
            failOpenCalls();
        }
    }

    private void failOpenCalls() {
        ended = true;
        inboxes.values().forEach(inbox -> inbox.add(GONE));
    }

    /** One request, from when it is sent until its handler has ended. */
    private final class Call<R> {
        private final long id = ids.incrementAndGet();
        private final BlockingQueue<Line> inbox = new LinkedBlockingQueue<>();
        private final Request<R> request;
        private final String name;
        private final CompletableFuture<?> cancelled;
        private boolean interrupted;

        Call(Request<R> request, CompletableFuture<?> cancelled) {
            this.request = request;
            this.cancelled = cancelled;
            name = request.getClass().getSimpleName();
        }

        R run(Consumer<JsonNode> notes, LongSupplier progress) {
            requireWanted();
            inboxes.put(id, inbox);
            try {
                if (ended) {
                    throw peer.gone();
                }
                connection.send(id, request.getClass().getName(), request);
                Line last;
                try {
                    last = awaitAnswer(notes, progress);
                } catch (RuntimeException e) {
                    stop();
                    throw e;
                }
                requireWanted();
                return answerIn(last);
            } finally {
                inboxes.remove(id);
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }

        private Line awaitAnswer(Consumer<JsonNode> notes, LongSupplier progress) {
            Duration deadline = timeouts.deadline().apply(request);
            long reached = progress.getAsLong();
            long idleTicks = 0;
            long dataNotes = 0;
            while (!timeouts.isOver(idleTicks, deadline)) {
                requireWanted();
                Line line = next();
                long before = reached;
                reached = progress.getAsLong();
                idleTicks = line == null && reached == before ? idleTicks + 1 : 0;
                if (line != null && isLast(line)) {
                    return line;
                }
                if (line != null && line.type().equals(Line.NOTE)) {
                    notes.accept(line.body());
                    if (!line.body().isTextual() && ++dataNotes % Line.BATCH == 0) {
                        connection.send(id, Line.MORE, "");
                    }
                }
            }
            throw peer.failure("it made no progress with the request " + name + " for " + Span.roughly(deadline));
        }

        private void stop() {
            connection.send(id, Line.CANCEL, "");
            long ticks = 0;
            while (!timeouts.isOver(ticks, timeouts.stop())) {
                Line line = next();
                if (line == null) {
                    ticks++;
                } else if (isLast(line)) {
                    return;
                }
            }
            abandon("it did not stop the request " + name + " within " + Span.roughly(timeouts.stop()));
        }

        /** Polled each tick, since a callback on a stage that outlives many calls would never be released. */
        private void requireWanted() {
            if (cancelled.isDone() || interrupted) {
                throw new CancellationException(name + " was cancelled");
            }
        }

        /** Null after a tick in which nothing came. */
        private @Nullable Line next() {
            try {
                return inbox.poll(timeouts.tick().toNanos(), NANOSECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
                return null;
            }
        }

        private static boolean isLast(Line line) {
            return !line.type().equals(Line.NOTE) && !line.type().equals(Line.PROGRESS);
        }

        private R answerIn(Line last) {
            return switch (last.type()) {
                case Line.RESULT -> last.bodyAs(request.answer());
                case Line.FAILURE -> {
                    Line.Failure failure = last.bodyAs(Line.Failure.class);
                    throw new AccreteException(failure.kind(), failure.message(), failure.help());
                }
                default -> throw peer.gone();
            };
        }
    }
}
