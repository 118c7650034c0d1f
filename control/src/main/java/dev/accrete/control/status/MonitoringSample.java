package dev.accrete.control.status;

import dev.accrete.core.state.AuditEntry;
import dev.accrete.plan.facts.Activity;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * A running project at one moment.
 *
 * @param readings by the tables' names
 * @param logRetention by source: how long MySQL keeps its binary log, where it has a limit
 * @param byPolicy the latest steps that policies have decided
 * @param trouble why the project is not healthy
 */
public record MonitoringSample(
        Instant at,
        List<TableStatus> tables,
        Map<String, TableMetrics> readings,
        List<SourceStatus> sources,
        Map<String, Duration> logRetention,
        Duration convergenceDeadline,
        List<AuditEntry> byPolicy,
        Optional<String> trouble) {
    /** The same with this trouble, unless it has one, and with these sources' tables {@link Activity#inDoubt in doubt}. */
    public MonitoringSample inDoubt(Predicate<String> some, Activity.Failure why) {
        return new MonitoringSample(
                at,
                tables.stream()
                        .map(table -> some.test(table.source()) ? table.inDoubt(why) : table)
                        .toList(),
                readings,
                sources,
                logRetention,
                convergenceDeadline,
                byPolicy,
                trouble.or(() -> Optional.of(why.message())));
    }

    /** The seconds since a time in a table's readings, unless there is none. */
    public Optional<Double> age(TableStatus table, ToLongFunction<TableMetrics> time) {
        return Optional.ofNullable(readings.get(table.name()))
                .map(time::applyAsLong)
                .filter(millis -> millis > 0)
                .map(millis -> Math.max(0, at.toEpochMilli() - millis) / 1000.0);
    }

    public boolean hasMissedDeadline(TableStatus table) {
        return age(table, TableMetrics::changeWaitingSince)
                .filter(seconds -> seconds > convergenceDeadline.toSeconds())
                .isPresent();
    }
}
