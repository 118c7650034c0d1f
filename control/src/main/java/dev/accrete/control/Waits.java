package dev.accrete.control;

import dev.accrete.control.table.Services;
import dev.accrete.core.AccreteException;
import dev.accrete.engine.threads.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Lets a command wait for the controller's work, but not for an engine that keeps failing or a controller that has stopped. */
record Waits(Services services, ProjectWatcher watcher, BooleanSupplier stopped) {
    private static final Duration TICK = Duration.ofMillis(50);

    <T> T forResult(CompletableFuture<T> result) {
        return forResult(result, source -> true, Instant.now());
    }

    <T> T forResult(CompletableFuture<T> result, Predicate<String> sources, Instant since) {
        until(result::isDone, sources, since);
        return Threads.join(result);
    }

    /** Only the capture of these sources counts, and only failures since then. */
    void until(BooleanSupplier done, Predicate<String> sources, Instant since) {
        while (!done.getAsBoolean()) {
            Optional<AccreteException> trouble =
                    stopped.getAsBoolean() ? Optional.of(ControllerClient.stopped()) : trouble(sources, since);
            if (trouble.isPresent()) {
                throw trouble.get();
            }
            Threads.pause(TICK);
        }
    }

    Optional<AccreteException> trouble(Predicate<String> sources, Instant since) {
        return services.kafka()
                .trouble(since)
                .or(() -> watcher.trouble(sources, since))
                .or(() -> services.ingestion().trouble(since))
                .or(() -> services.merge().trouble(since))
                .or(() -> services.spark().trouble(since));
    }
}
