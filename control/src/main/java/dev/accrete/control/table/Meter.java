package dev.accrete.control.table;

import static java.util.Objects.requireNonNull;

import dev.accrete.control.status.TableMetrics;
import dev.accrete.core.event.Journal;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.TableName;
import dev.accrete.lake.TableStatistics;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;

/** Gathers a table's {@link TableMetrics} from its steps. */
final class Meter {
    private final Map<String, Long> nulls = new HashMap<>();
    private long rowsMerged;
    private long convergence;
    private long passedEvent;
    private long ingestedThrough;

    synchronized void merged(Situation now) {
        Table base = now.base().iceberg();
        rowsMerged += TableStatistics.total(base, "added-records");
        long weekAgo = Instant.now().minus(Duration.ofDays(7)).toEpochMilli();
        Set<String> added = now.log().events().stream()
                .filter(event -> event.time() > weekAgo)
                .flatMap(event -> now.classify(event).stream())
                .filter(finding -> finding.rule() == Rule.ADD_COLUMN || finding.rule() == Rule.ADD_FILLED_COLUMN)
                .map(finding -> now.config().sink().lakeName(requireNonNull(finding.column())))
                .collect(Collectors.toSet());
        nulls.keySet().retainAll(added);
        TableStatistics.addedNulls(base, added).forEach((column, count) -> nulls.merge(column, count, Long::sum));
    }

    synchronized void stepped(Situation now) {
        now.base()
                .watermark()
                .flatMap(present -> now.passed())
                .filter(event -> event.number() != passedEvent)
                .ifPresent(event -> {
                    convergence = passedEvent == 0 ? 0 : System.currentTimeMillis() - event.time();
                    passedEvent = event.number();
                });
    }

    synchronized TableMetrics read(Journal journal, TableName table, LakeLook lake) {
        long captured = journal.mark() == null ? 0 : journal.mark().time();
        Journal.TableLog log = journal.table(table);
        ingestedThrough = lake.hasTail() ? captured : Math.max(ingestedThrough, lake.lastEventTime());
        long waiting = passedEvent == 0
                ? 0
                : log.events().stream()
                        .filter(event -> event.number() > passedEvent)
                        .mapToLong(SchemaEvent::time)
                        .min()
                        .orElse(0);
        return new TableMetrics(
                captured, ingestedThrough, rowsMerged, lake.rawEvents(), waiting, convergence, Map.copyOf(nulls));
    }
}
