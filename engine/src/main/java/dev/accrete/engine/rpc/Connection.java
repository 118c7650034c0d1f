package dev.accrete.engine.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.accrete.core.text.Json;
import dev.accrete.engine.threads.Threads;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One end of a pair of streams. It sends heartbeats, and notices when the other end's stop. */
final class Connection {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    private static final String HEARTBEAT = Json.write(Line.of(0, Line.HEARTBEAT, ""));

    private final InputStream in;
    private final Timeouts timeouts;
    private final BlockingQueue<String> outbox = new LinkedBlockingQueue<>();
    private final AtomicLong linesRead = new AtomicLong();
    private volatile boolean ended;

    /** {@code silent} is told for how long the peer has sent nothing, once that is too long. */
    Connection(InputStream in, OutputStream out, Timeouts timeouts, Consumer<Duration> silent) {
        this.in = in;
        this.timeouts = timeouts;
        Threads.start("rpc-write", () -> write(new BufferedWriter(new OutputStreamWriter(out, UTF_8))));
        Threads.start("rpc-watch", () -> watch(silent));
    }

    /** Never blocks: another thread does the writing, since a frozen peer lets its pipe fill up. */
    void send(long id, String type, Object body) {
        if (!ended) {
            outbox.add(Json.write(Line.of(id, type, body)));
        }
    }

    /** Returns when the peer has gone. {@code lines} must not block, or heartbeats would go unread. */
    void receive(Consumer<Line> lines) {
        BufferedReader reader = new BufferedReader(new InputStreamReader(in, UTF_8));
        try {
            for (String text = reader.readLine(); text != null; text = reader.readLine()) {
                // A JVM can print warnings of its own before our code takes over its output.
                if (text.startsWith("{")) {
                    linesRead.incrementAndGet();
                    if (!text.equals(HEARTBEAT)) {
                        lines.accept(Json.read(text, Line.class));
                    }
                }
            }
        } catch (IOException e) {
            LOG.debug("the connection was cut off", e);
        } catch (RuntimeException e) {
            // The exception's message would quote the line, which can hold a password.
            LOG.warn(
                    "the peer sent an unreadable line, as it does when it is killed in the middle of one: {}",
                    e.getClass().getName());
        } finally {
            ended = true;
        }
    }

    private void write(Writer out) {
        try {
            while (!ended) {
                out.write(requireNonNullElse(outbox.poll(timeouts.tick().toNanos(), NANOSECONDS), HEARTBEAT));
                out.write('\n');
                if (outbox.isEmpty()) {
                    out.flush();
                }
            }
        } catch (IOException | InterruptedException e) {
            LOG.debug("the peer no longer reads", e);
        }
    }

    private void watch(Consumer<Duration> silent) {
        long seen = 0;
        long quietTicks = 0;
        while (!ended) {
            Threads.pause(timeouts.tick());
            long heard = linesRead.get();
            quietTicks = heard == seen ? quietTicks + 1 : 0;
            seen = heard;
            Duration limit = heard == 0 ? timeouts.startup() : timeouts.silence();
            if (!ended && timeouts.isOver(quietTicks, limit)) {
                silent.accept(limit);
                return;
            }
        }
    }
}
