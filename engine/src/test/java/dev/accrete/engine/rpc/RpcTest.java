package dev.accrete.engine.rpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.AccreteException;
import dev.accrete.engine.threads.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Each test shortens only the limit that it is about, and none depends on how fast the machine is. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RpcTest {
    private static final Duration TICK = Duration.ofMillis(5);
    private static final Duration SHORT = TICK.multipliedBy(4);
    private static final Duration NEVER = Duration.ofDays(1);
    private static final Timeouts PATIENT = timeouts(NEVER, NEVER, NEVER, NEVER);

    private final RpcServer server = new RpcServer("see the log");
    private final CompletableFuture<String> abandoned = new CompletableFuture<>();
    private final CompletableFuture<Duration> clientSilent = new CompletableFuture<>();
    private final Socket clientEnd;
    private final Socket serverEnd;

    record Echo(String text) implements Request<String> {
        @Override
        public Class<String> answer() {
            return String.class;
        }
    }

    record Work() implements Request.Command {}

    RpcTest() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            clientEnd = new Socket(listener.getInetAddress(), listener.getLocalPort());
            serverEnd = listener.accept();
        }
        server.on(Echo.class, (echo, caller) -> echo.text());
    }

    @AfterEach
    void close() throws IOException {
        clientEnd.close();
        serverEnd.close();
    }

    @Test
    void notesComeInOrderBeforeTheAnswer() throws IOException {
        int many = 5 * Line.BATCH;
        onWork(caller -> IntStream.range(0, many).forEach(caller::accept));
        List<Integer> notes = new ArrayList<>();
        connect(PATIENT).call(new Work(), note -> notes.add(note.asInt()));
        assertThat(notes).isEqualTo(IntStream.range(0, many).boxed().toList());
    }

    @Test
    void aFailureKeepsItsKindAndHelp() throws IOException {
        onWork(caller -> {
            throw AccreteException.usage("no such table", "onboard it");
        });
        RpcClient client = connect(PATIENT);
        assertThatThrownBy(() -> client.call(new Work())).isInstanceOfSatisfying(AccreteException.class, failure -> {
            assertThat(failure).hasMessage("no such table");
            assertThat(failure.kind()).isEqualTo(AccreteException.Kind.USAGE);
            assertThat(failure.help()).isEqualTo("onboard it");
        });
        assertThat(client.call(new Echo("still there"))).isEqualTo("still there");
    }

    @Test
    void anErrorInAHandlerIsAnswered() throws IOException {
        onWork(caller -> {
            throw new NoClassDefFoundError("Missing");
        });
        RpcClient client = connect(PATIENT);
        assertThatThrownBy(() -> client.call(new Work())).hasMessage("NoClassDefFoundError: Missing");
    }

    @Test
    void callsFailWhenTheServerGoes() throws IOException {
        onWork(caller -> serverEnd.close());
        RpcClient client = connect(PATIENT);
        assertThatThrownBy(() -> client.call(new Work())).hasMessage("gone");
        assertThatThrownBy(() -> client.call(new Echo("later"))).hasMessage("gone");
        assertThat(abandoned).isNotDone();
    }

    @Test
    void aRequestPastItsDeadlineIsStoppedAndFails() throws IOException {
        AtomicBoolean ended = new AtomicBoolean();
        onWork(caller -> {
            until(caller::isCancelled);
            ended.set(true);
        });
        RpcClient client = connect(timeouts(NEVER, NEVER, NEVER, SHORT));
        assertThatThrownBy(() -> client.call(new Work()))
                .isInstanceOf(AccreteException.class)
                .hasMessageContaining("no progress with the request Work");
        assertThat(ended).isTrue();
        assertThat(abandoned).isNotDone();
    }

    @Test
    void progressSeenElsewhereRenewsTheDeadline() throws IOException {
        AtomicLong looks = new AtomicLong();
        onWork(caller -> until(() -> looks.get() > 40));
        RpcClient client = connect(timeouts(NEVER, NEVER, NEVER, SHORT));
        assertThat(client.call(new Work(), note -> {}, new CompletableFuture<>(), looks::incrementAndGet))
                .isEqualTo(new Request.Done());
    }

    @Test
    void theServersProgressRenewsTheDeadlineAndIsNoNote() throws IOException {
        CompletableFuture<Caller> running = new CompletableFuture<>();
        AtomicLong looks = new AtomicLong();
        onWork(caller -> {
            running.complete(caller);
            until(() -> looks.get() > 100);
        });
        RpcClient client = connect(timeouts(NEVER, NEVER, NEVER, TICK.multipliedBy(20)));
        List<Object> notes = new ArrayList<>();
        // The client's own loop sets the pace. The echo returns once the line of progress before it has arrived.
        client.call(new Work(), notes::add, new CompletableFuture<>(), () -> {
            if (looks.incrementAndGet() % 10 == 2) {
                running.join().progress();
                client.call(new Echo(""));
            }
            return 0;
        });
        assertThat(looks).hasValueGreaterThan(100);
        assertThat(notes).isEmpty();
    }

    @Test
    void aCancelledCallEndsOnlyAfterItsHandler() throws IOException {
        CompletableFuture<Void> cancelled = new CompletableFuture<>();
        AtomicBoolean ended = new AtomicBoolean();
        onWork(caller -> {
            cancelled.complete(null);
            until(caller::isCancelled);
            ended.set(true);
        });
        RpcClient client = connect(PATIENT);
        assertThatThrownBy(() -> client.call(new Work(), note -> {}, cancelled))
                .isInstanceOf(CancellationException.class);
        assertThat(ended).isTrue();
    }

    @Test
    void aCallThatIsCancelledAlreadyIsNotSent() throws IOException {
        AtomicBoolean ran = new AtomicBoolean();
        onWork(caller -> ran.set(true));
        RpcClient client = connect(PATIENT);
        assertThatThrownBy(() -> client.call(new Work(), note -> {}, CompletableFuture.completedFuture("")))
                .isInstanceOf(CancellationException.class);
        client.call(new Echo(""));
        assertThat(ran).isFalse();
    }

    @Test
    void aServerThatDoesNotStopARequestIsAbandoned() throws IOException {
        onWork(caller -> abandoned.join());
        RpcClient client = connect(timeouts(NEVER, NEVER, SHORT, SHORT));
        assertThatThrownBy(() -> client.call(new Work())).hasMessageContaining("no progress");
        assertThat(abandoned.getNow("")).contains("did not stop the request Work");
    }

    @Test
    void aSlowReaderOfRowsHoldsUpOnlyItsOwnRequest() throws IOException {
        AtomicInteger sent = new AtomicInteger();
        onWork(caller -> IntStream.iterate(0, row -> row + 1).forEach(row -> {
            caller.accept(row);
            sent.incrementAndGet();
        }));
        RpcClient client = connect(PATIENT);
        assertThatThrownBy(() -> client.call(new Work(), row -> {
                    until(() -> sent.get() >= 2 * Line.BATCH);
                    throw new IllegalStateException(client.call(new Echo("enough")));
                }))
                .hasMessage("enough");
        assertThat(sent).hasValue(2 * Line.BATCH);
    }

    @Test
    void aServerThatNeverSpeaksIsAbandonedEvenIfItsPipeIsFull() throws IOException {
        RpcClient client = client(timeouts(SHORT, NEVER, NEVER, NEVER));
        assertThatThrownBy(() -> client.call(new Echo("x".repeat(16 << 20)))).hasMessage("gone");
        assertThat(abandoned.getNow("")).contains("has not responded");
    }

    @Test
    void anIdleServerThatFallsSilentIsAbandoned() throws IOException {
        serverEnd
                .getOutputStream()
                .write("{\"id\":0,\"type\":\"heartbeat\",\"body\":\"\"}\n".getBytes(StandardCharsets.UTF_8));
        client(timeouts(NEVER, SHORT, NEVER, NEVER));
        assertThat(abandoned.join()).contains("has not responded");
    }

    @Test
    void anIdleServerSendsHeartbeats() throws IOException {
        serve(PATIENT);
        assertThat(new String(clientEnd.getInputStream().readNBytes(200), StandardCharsets.UTF_8)
                        .lines()
                        .limit(3))
                .allMatch(line -> line.contains(Line.HEARTBEAT));
    }

    @Test
    void theServerNoticesASilentClient() throws IOException {
        serve(timeouts(SHORT, SHORT, NEVER, NEVER));
        assertThat(clientSilent.join()).isEqualTo(SHORT);
    }

    @Test
    void aClientThatGoesCancelsItsRequests() throws IOException {
        CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
        onWork(caller -> {
            clientEnd.close();
            until(caller::isCancelled);
            cancelled.complete(true);
        });
        RpcClient client = connect(PATIENT);
        assertThatThrownBy(() -> client.call(new Work())).hasMessage("gone");
        assertThat(cancelled.join()).isTrue();
    }

    private static Timeouts timeouts(Duration startup, Duration silence, Duration stop, Duration work) {
        return new Timeouts(TICK, startup, silence, stop, request -> request instanceof Work ? work : NEVER);
    }

    private static void until(BooleanSupplier condition) {
        assertThat(Threads.await(condition, NEVER)).isTrue();
    }

    private void onWork(RpcServer.Action<Caller> work) {
        server.on(Work.class, (request, caller) -> {
            work.run(caller);
            return new Request.Done();
        });
    }

    private RpcClient connect(Timeouts timeouts) throws IOException {
        serve(PATIENT);
        return client(timeouts);
    }

    private void serve(Timeouts timeouts) throws IOException {
        var in = serverEnd.getInputStream();
        var out = serverEnd.getOutputStream();
        Threads.start("server", () -> server.serve(in, out, timeouts, clientSilent::complete));
    }

    private RpcClient client(Timeouts timeouts) throws IOException {
        return new RpcClient(clientEnd.getInputStream(), clientEnd.getOutputStream(), timeouts, new RpcClient.Peer() {
            @Override
            public RuntimeException gone() {
                return new IllegalStateException("gone");
            }

            @Override
            public AccreteException failure(String why) {
                return AccreteException.broken(why, "");
            }

            @Override
            public void abandon(String why) {
                abandoned.complete(why);
            }
        });
    }
}
