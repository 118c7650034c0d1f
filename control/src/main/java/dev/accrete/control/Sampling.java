package dev.accrete.control;

import static java.util.Objects.requireNonNull;

import dev.accrete.control.project.Project;
import dev.accrete.control.schedule.TableWorker;
import dev.accrete.control.status.MonitoringSample;
import dev.accrete.control.status.Newcomers;
import dev.accrete.control.status.SourceStatus;
import dev.accrete.control.status.TableStatus;
import dev.accrete.control.table.AuditLog;
import dev.accrete.control.table.TableMeter;
import dev.accrete.core.schema.TableId;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gathers the figures of every table and source for monitoring. */
final class Sampling {
    private static final Duration BETWEEN_ASKING_FOR_RETENTION = Duration.ofMinutes(1);

    private final Map<String, Retention> retentions = new ConcurrentHashMap<>();
    private final ProjectWatcher watcher;
    private final AuditLog audit;

    private record Retention(Instant asked, Optional<Duration> kept) {}

    Sampling(ProjectWatcher watcher, AuditLog audit) {
        this.watcher = watcher;
        this.audit = audit;
    }

    MonitoringSample take() {
        Project project = watcher.project();
        Map<TableId, TableMeter.Reading> readings = new TreeMap<>(watcher.scheduler().tables().parallelStream()
                .collect(Collectors.toMap(TableWorker::id, TableWorker::read)));
        Map<String, Duration> retention = new HashMap<>();
        List<String> sources =
                readings.keySet().stream().map(TableId::source).distinct().toList();
        sources.forEach(name -> logRetention(project, name).ifPresent(kept -> retention.put(name, kept)));
        List<TableStatus> copied = TableStatus.of(
                project,
                readings.values().stream().map(TableMeter.Reading::table).toList(),
                table -> requireNonNull(readings.get(table.id())).stored());
        return new MonitoringSample(
                Instant.now(),
                Stream.concat(
                                copied.stream(),
                                Newcomers.read(project).stream().map(table -> TableStatus.of(project, table)))
                        .toList(),
                readings.values().stream()
                        .collect(Collectors.toMap(read -> read.table().config().label(), TableMeter.Reading::metrics)),
                SourceStatus.of(project, sources),
                retention,
                project.settings().monitoring().convergenceDeadline().duration(),
                audit.byPolicy(),
                Optional.empty());
    }

    /** It seldom changes, and asking takes a new connection. */
    private Optional<Duration> logRetention(Project project, String source) {
        Retention last = retentions.get(source);
        if (last == null || last.asked.plus(BETWEEN_ASKING_FOR_RETENTION).isBefore(Instant.now())) {
            last = new Retention(Instant.now(), SourceStatus.logRetention(project, source));
            retentions.put(source, last);
        }
        return last.kept;
    }
}
