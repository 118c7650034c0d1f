package dev.accrete.engine.threads;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Background threads, none of which keeps a process alive. */
public final class Threads {
    private static final Duration POLL = Duration.ofMillis(10);

    private Threads() {}

    public static ThreadFactory daemons(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }

    public static void start(String name, Runnable task) {
        daemons(name).newThread(task).start();
    }

    /** The result, or the failure as it was thrown. */
    public static <T> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /**
     * Whether the condition came true within the limit. It counts its own pauses and reads no clock, so time for which
     * this process was frozen does not count.
     */
    public static boolean await(BooleanSupplier condition, Duration limit) {
        for (long left = limit.dividedBy(POLL); left > 0 && !condition.getAsBoolean(); left--) {
            if (Thread.currentThread().isInterrupted()) {
                throw new CancellationException("the wait was interrupted");
            }
            pause(POLL);
        }
        return condition.getAsBoolean();
    }

    /** Waits for a permit, but no longer than the limit. */
    public static void await(Semaphore signal, Duration limit) {
        try {
            signal.tryAcquire(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    public static void pause(Duration duration) {
        LockSupport.parkNanos(duration.toNanos());
    }
}
