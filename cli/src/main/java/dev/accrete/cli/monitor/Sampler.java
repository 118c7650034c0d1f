package dev.accrete.cli.monitor;

import dev.accrete.control.status.MonitoringSample;
import dev.accrete.core.AccreteException;
import dev.accrete.engine.threads.Threads;
import dev.accrete.plan.facts.Activity;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at the project every few seconds, so that no request has to wait for the catalog. */
final class Sampler {
    private static final Logger LOG = LoggerFactory.getLogger(Sampler.class);
    private static final Duration LEAST_PAUSE = Duration.ofSeconds(5);
    private static final Duration STALE = Duration.ofSeconds(25);
    private static final Duration BETWEEN_POINTS = Duration.ofSeconds(30);
    private static final int MOST_POINTS = 240;

    private final Deque<Point> points = new ArrayDeque<>();
    private volatile @Nullable MonitoringSample latest;
    private volatile UnaryOperator<MonitoringSample> withTrouble = sample -> sample;

    /** Why the last look failed, if it did. */
    private volatile Activity.@Nullable Failure failed;

    private record Point(Instant at, Map<String, Long> lags) {}

    /** {@code trouble} adds what is wrong at the moment to a sample, however old that is. */
    void start(
            Supplier<MonitoringSample> look,
            UnaryOperator<MonitoringSample> trouble,
            Consumer<MonitoringSample> alerts,
            Consumer<String> progress) {
        withTrouble = trouble;
        Threads.start("sampler", () -> {
            String reported = "";
            while (true) {
                Instant start = Instant.now();
                try {
                    take(look, alerts);
                    reported = "";
                } catch (RuntimeException e) {
                    String message = AccreteException.from(e, "").getMessage();
                    if (!message.equals(reported)) {
                        LOG.warn("monitoring failed", e);
                        progress.accept("monitoring: " + message);
                    }
                    reported = message;
                }
                // With many tables this gets a hundredth of the time, or up to a tenth if it would else be stale.
                Duration took = Duration.between(start, Instant.now());
                Threads.pause(LEAST_PAUSE
                        .plus(took.multipliedBy(9))
                        .plus(Collections.min(List.of(took.multipliedBy(90), STALE))));
            }
        });
    }

    private void take(Supplier<MonitoringSample> look, Consumer<MonitoringSample> alerts) {
        try {
            MonitoringSample sample = look.get();
            latest = sample;
            failed = null;
            note(sample);
        } catch (RuntimeException e) {
            failed = Activity.Failure.of(AccreteException.from(e, "check that the catalog is running"));
            throw e;
        } finally {
            latest().ifPresent(alerts);
        }
    }

    private synchronized void note(MonitoringSample sample) {
        if (points.isEmpty() || points.getLast().at.plus(BETWEEN_POINTS).isBefore(sample.at())) {
            Map<String, Long> lags = new HashMap<>();
            sample.tables().forEach(table -> lags.compute(table.name(), (name, none) -> table.lagSeconds()));
            points.add(new Point(sample.at(), lags));
        }
        if (points.size() > MOST_POINTS) {
            points.removeFirst();
        }
    }

    Optional<MonitoringSample> latest() {
        Activity.Failure why = failed;
        return Optional.ofNullable(latest)
                .map(withTrouble)
                .map(sample -> why == null ? sample : sample.inDoubt(source -> true, why));
    }

    /** Empty while all is well. */
    String failure() {
        Activity.Failure why = failed;
        return latest().map(sample -> sample.trouble().orElse(""))
                .orElse(why == null ? "the controller is starting" : why.message());
    }

    /** Pairs of epoch seconds and lag: one table's, or else the worst. */
    synchronized List<List<Long>> lag(@Nullable String table) {
        return points.stream()
                .flatMap(point -> (table == null
                                ? point.lags.values().stream().max(Long::compare)
                                : Optional.ofNullable(point.lags.get(table)))
                        .map(lag -> List.of(point.at.getEpochSecond(), lag)).stream())
                .toList();
    }
}
