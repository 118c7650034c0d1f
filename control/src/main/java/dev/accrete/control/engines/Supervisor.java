package dev.accrete.control.engines;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.control.project.Project;
import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Span;
import dev.accrete.engine.rpc.RpcClient;
import dev.accrete.engine.rpc.Timeouts;
import dev.accrete.engine.threads.Threads;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one engine running, and starts it again when it dies or freezes. */
public final class Supervisor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final int FAILURES_TO_GIVE_UP = 4;
    private static final Duration START = Duration.ofSeconds(30);
    private static final Duration STABLE = Duration.ofMinutes(2);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

    private final String name;
    private final Consumer<String> progress;
    private volatile @Nullable RpcClient ready;
    private volatile @Nullable AccreteException lastFailure;
    private volatile Instant failedAt = Instant.EPOCH;
    private volatile int failures;
    private volatile Instant startedAt = Instant.now();
    private @Nullable ChildProcess child;
    private volatile boolean closed;

    /** {@code setUp} makes a new process ready for requests. */
    public Supervisor(
            Engine engine, String name, Project project, Consumer<String> progress, Consumer<RpcClient> setUp) {
        this.name = name;
        this.progress = progress;
        Threads.start(name, () -> {
            while (runOnce(engine, project, setUp)) {
                Threads.pause(Duration.ofMillis(Math.min(LONGEST_PAUSE.toMillis(), 250L << Math.min(failures, 10))));
            }
        });
    }

    private boolean runOnce(Engine engine, Project project, Consumer<RpcClient> setUp) {
        AccreteException failure;
        try {
            ChildProcess started;
            synchronized (this) {
                if (closed) {
                    return false;
                }
                child = started = new ChildProcess(engine, name, name, project);
            }
            try (started) {
                try {
                    setUp.accept(started.client());
                    startedAt = Instant.now();
                    ready = started.client();
                    LOG.info("{} is ready", name);
                } catch (EngineDown died) {
                    LOG.debug("{} ended while it was set up", name, died);
                    started.close();
                }
                failure = started.awaitEnd();
            }
        } catch (IOException | RuntimeException e) {
            LOG.debug("{} could not be started", name, e);
            failure = AccreteException.from(
                    e, "see the logs in " + project.state().resolve("logs"));
        }
        failures = isStable() ? 1 : failures + 1;
        ready = null;
        lastFailure = failure.about(name);
        failedAt = Instant.now();
        if (closed) {
            LOG.info("{} was stopped", name);
            return false;
        }
        LOG.warn("{} stopped: {}. Starting it again; failures in a row: {}", name, failure.getMessage(), failures);
        progress.accept(name + " stopped: " + failure.getMessage() + ". Starting it again");
        return true;
    }

    /** Ends the process, so that another is started. */
    synchronized void replace() {
        if (child != null) {
            child.close();
        }
    }

    private boolean isStable() {
        return ready != null && startedAt.plus(STABLE).isBefore(Instant.now());
    }

    /** Throws {@link EngineDown} unless the engine is ready. */
    public RpcClient client() {
        RpcClient client = ready;
        if (client == null) {
            throw new EngineDown(name);
        }
        return client;
    }

    /** The same, after a wait that is enough for a start, and too short for a failing engine to keep a worker from other tables. */
    public RpcClient clientOnceStarted() {
        Threads.await(() -> ready != null || closed || failures > 1, START);
        return client();
    }

    /** Waits for the engine to be ready, but no longer than {@link Timeouts#DEADLINE}. */
    public RpcClient awaitClient() {
        if (Threads.await(() -> ready != null || closed, Timeouts.DEADLINE)) {
            return client();
        }
        throw requireNonNullElse(
                        lastFailure, AccreteException.broken("it is still starting", "see its log in .accrete/logs"))
                .about(name + " was not ready within " + Span.roughly(Timeouts.DEADLINE));
    }

    /** Why it is no use to wait for this engine, if it keeps failing and has done so again since the wait began. */
    public Optional<AccreteException> trouble(Instant since) {
        return Optional.ofNullable(lastFailure)
                .filter(failure -> failedAt.isAfter(since)
                        && (failures >= FAILURES_TO_GIVE_UP || failure.kind() == AccreteException.Kind.USAGE));
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (child != null) {
            child.close();
        }
    }
}
