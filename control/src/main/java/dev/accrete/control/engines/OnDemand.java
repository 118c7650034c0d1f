package dev.accrete.control.engines;

import dev.accrete.control.project.Project;
import dev.accrete.core.AccreteException;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.rpc.RpcClient;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An engine that is started by its first request, and can be stopped when it has had none for a while. */
public final class OnDemand implements AutoCloseable {
    private final String name;
    private final Supplier<Supervisor> start;
    private @Nullable Supervisor running;
    private int users;
    private Instant lastUsed = Instant.now();
    private boolean closed;

    public OnDemand(String name, Supplier<Supervisor> start) {
        this.name = name;
        this.start = start;
    }

    /** The merge process or Spark, for the project's lake. {@code name} is that of its folder and its log. */
    public static OnDemand onTheLake(Engine engine, String name, Project project, Consumer<String> progress) {
        return new OnDemand(
                name,
                () -> new Supervisor(
                        engine,
                        name,
                        project,
                        progress,
                        client -> client.call(new MergeRequests.Start(
                                project.catalog(), project.clusters().spark()))));
    }

    /** Starts the engine without waiting for it, for work that is sure to come. */
    public synchronized Supervisor start() {
        if (closed) {
            throw new EngineDown(name);
        }
        if (running == null) {
            running = start.get();
        }
        lastUsed = Instant.now();
        return running;
    }

    /** {@code ready} gets the engine's client, and says how long to wait for that. */
    public <R> R use(Function<Supervisor, RpcClient> ready, Function<RpcClient, R> call) {
        Supervisor engine;
        synchronized (this) {
            engine = start();
            users++;
        }
        try {
            return call.apply(ready.apply(engine));
        } finally {
            synchronized (this) {
                users--;
                lastUsed = Instant.now();
            }
        }
    }

    synchronized Optional<Supervisor> running() {
        return Optional.ofNullable(running);
    }

    public void stopIfIdleFor(Duration limit) {
        Supervisor idle;
        synchronized (this) {
            if (users > 0 || lastUsed.plus(limit).isAfter(Instant.now())) {
                return;
            }
            idle = running;
            running = null;
        }
        Optional.ofNullable(idle).ifPresent(Supervisor::close);
    }

    public synchronized Optional<AccreteException> trouble(Instant since) {
        return Optional.ofNullable(running).flatMap(engine -> engine.trouble(since));
    }

    @Override
    public void close() {
        Supervisor last;
        synchronized (this) {
            closed = true;
            last = running;
        }
        Optional.ofNullable(last).ifPresent(Supervisor::close);
    }
}
