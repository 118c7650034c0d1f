package dev.accrete.control.table;

import dev.accrete.core.AccreteException;
import dev.accrete.engine.threads.Threads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The one thread that works on some state, so that the state needs no lock. Others hand it their work. */
public final class OwnerThread implements Executor, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OwnerThread.class);

    private final String name;
    private final ScheduledExecutorService thread;
    private volatile boolean closed;

    public OwnerThread(String name) {
        this.name = name;
        thread = new ScheduledThreadPoolExecutor(1, Threads.daemons(name));
    }

    /** Does not wait for the work, which is left undone once the thread is closed. */
    @Override
    public void execute(Runnable work) {
        after(Duration.ZERO, work);
    }

    /** The same, after a pause. */
    @SuppressWarnings("FutureReturnValueIgnored") // The work's failure is logged.
    public void after(Duration pause, Runnable work) {
        try {
            thread.schedule(
                    () -> {
                        try {
                            work.run();
                        } catch (RuntimeException e) {
                            LOG.atLevel(closed ? Level.DEBUG : Level.ERROR)
                                    .setCause(e)
                                    .log("{} failed", name);
                        }
                    },
                    pause.toNanos(),
                    TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException e) {
            LOG.debug("{} is closed", name, e);
        }
    }

    /** Waits for the work, and throws what it throws. */
    public void run(Runnable work) {
        Threads.join(CompletableFuture.runAsync(work, thread));
    }

    /** Repeats the task with this pause. A failure is logged and reported once, until the task succeeds or fails otherwise. */
    @SuppressWarnings("FutureReturnValueIgnored") // The task catches its own failures.
    public void repeat(Duration pause, Runnable task, Consumer<AccreteException> report) {
        AtomicReference<String> reported = new AtomicReference<>("");
        thread.scheduleWithFixedDelay(
                () -> {
                    try {
                        task.run();
                        reported.set("");
                    } catch (RuntimeException | LinkageError e) {
                        AccreteException failure = AccreteException.from(e, "see the logs");
                        if (!closed && !failure.getMessage().equals(reported.getAndSet(failure.getMessage()))) {
                            LOG.error("{} failed", name, e);
                            report.accept(failure);
                        }
                    }
                },
                0,
                pause.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        closed = true;
        thread.shutdown();
    }
}
