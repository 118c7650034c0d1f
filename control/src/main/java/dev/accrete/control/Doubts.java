package dev.accrete.control;

import dev.accrete.control.engines.SourceLink;
import dev.accrete.core.AccreteException;
import dev.accrete.plan.facts.Activity;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Why the controller cannot vouch for a source's tables just now. Their own steps would not notice: a table that hears
 * of no change has nothing to do. It asks only the controller's memory, so it answers while all else hangs.
 */
record Doubts(ProjectWatcher watcher, BooleanSupplier hasLease) {
    /** Capture writes a mark every few seconds, also for an idle source. This leaves it time for a restart. */
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(90);

    Optional<Activity.Failure> about(String source) {
        return watcher.link(source)
                .flatMap(link -> lapsedLease()
                        .or(() -> link.trouble(Collections.max(
                                List.of(link.markedAt(), Instant.now().minus(LONGEST_SILENCE)))))
                        .or(() -> silence(source, link))
                        .or(() -> watcher.failedCatchUp(source)))
                .map(Activity.Failure::of);
    }

    private Optional<AccreteException> lapsedLease() {
        return hasLease.getAsBoolean()
                ? Optional.empty()
                : Optional.of(AccreteException.broken(
                        "the controller cannot renew its lease in the catalog, and has stopped its work",
                        "check that the catalog is running; the work goes on by itself"));
    }

    private static Optional<AccreteException> silence(String source, SourceLink link) {
        Instant since = link.silentSince();
        return since.plus(LONGEST_SILENCE).isAfter(Instant.now())
                ? Optional.empty()
                : Optional.of(AccreteException.broken(
                        "nothing has come from the log of " + source + " since "
                                + since.truncatedTo(ChronoUnit.SECONDS),
                        "check the source and Kafka, and see .accrete/logs/capture-" + source
                                + ".log; it goes on by itself"));
    }
}
