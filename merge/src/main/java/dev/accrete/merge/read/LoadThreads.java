package dev.accrete.merge.read;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.accrete.engine.threads.Threads;
import dev.accrete.merge.files.BucketWriters;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;

/** Runs the tasks of first loads on threads of this process, as many at a time as their open files have room for. */
public final class LoadThreads {
    private static final int MIB = 1 << 20;
    private static final long BETWEEN_SIGNS_OF_LIFE_NANOS = 200_000_000;

    private final int roomMib;
    private final Semaphore free;

    public LoadThreads(long roomBytes) {
        roomMib = Math.toIntExact(roomBytes / MIB);
        free = new Semaphore(roomMib, true);
    }

    /** {@code progress} throws to end the tasks. The first to fail ends the others. */
    public List<LoadTask.Loaded> run(List<LoadTask> tasks, Runnable progress) {
        AtomicReference<RuntimeException> failure = new AtomicReference<>();
        List<CompletableFuture<LoadTask.Loaded>> running = tasks.stream()
                .map(task -> CompletableFuture.supplyAsync(
                        () -> run(task, progress, failure), work -> Threads.start("load", work)))
                .toList();
        try {
            CompletableFuture.allOf(running.toArray(CompletableFuture[]::new)).join();
        } catch (CompletionException | CancellationException e) {
            throw Objects.requireNonNullElse(failure.get(), e);
        }
        return running.stream().map(CompletableFuture::join).toList();
    }

    private LoadTask.Loaded run(LoadTask task, Runnable progress, AtomicReference<RuntimeException> failure) {
        int mib = (int) Math.min(roomMib, BucketWriters.heapBytes(task.table()) / MIB);
        try {
            // Waiting for another table's load is no sign of being stuck.
            while (!Uninterruptibles.tryAcquireUninterruptibly(free, mib, Duration.ofSeconds(1))) {
                progress.run();
            }
            try {
                return task.run(seldom(() -> {
                    if (failure.get() != null) {
                        throw new CancellationException();
                    }
                    progress.run();
                }));
            } finally {
                free.release(mib);
            }
        } catch (RuntimeException e) {
            failure.compareAndSet(null, e);
            throw e;
        }
    }

    private static Runnable seldom(Runnable work) {
        return new Runnable() {
            private long last = System.nanoTime();

            @Override
            public void run() {
                long now = System.nanoTime();
                if (now - last > BETWEEN_SIGNS_OF_LIFE_NANOS) {
                    last = now;
                    work.run();
                }
            }
        };
    }
}
