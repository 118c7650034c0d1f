package dev.accrete.control.table;

import dev.accrete.control.project.Project;
import dev.accrete.control.status.State;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.settings.Upkeep;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.StagingTable;
import dev.accrete.lake.TableStatistics;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Table;

/** When a table's upkeep is due. It runs between the table's merges, so the two never meet. */
final class Maintenance {
    private Maintenance() {}

    static Upkeep settings(Project project, ProjectTable table) {
        return project.settings().upkeep().erasingWithin(table.config().sink().eraseWithin());
    }

    static boolean isDue(Situation now) {
        Table base = now.base().iceberg();
        Table cdc = now.cdc().iceberg();

        // A table that nothing has happened to for long enough costs no job.
        boolean bare = Stream.of(base, cdc)
                        .allMatch(
                                table -> StreamSupport.stream(table.snapshots().spliterator(), false)
                                                .count()
                                        <= 1)
                && TableStatistics.total(cdc, "total-records") == 0;
        boolean fragmented = TableStatistics.isFragmented(base) || TableStatistics.isFragmented(cdc);
        Duration interval = settings(now.project(), now.table()).interval().duration();
        // Where upkeep cannot help, as while a table is held, it is not tried after every step.
        return now.base().watermark().isPresent()
                && !bare
                && hasPassed(now, fragmented ? interval.dividedBy(288) : interval);
    }

    private static boolean hasPassed(Situation now, Duration sinceLast) {
        return now.base().maintainedAt().plus(sinceLast).isBefore(Instant.now());
    }

    /** Upkeep that is only due for its many files may leave the large ones alone, unless they have rows to erase. */
    static void run(Situation now, boolean asked) {
        // No read is under way while a table rests.
        Stream.of("read", "verify")
                .forEach(kind -> new Read(now, StagingTable.nameFor(now.table().id(), kind), State.CURRENT).end());
        Upkeep upkeep = settings(now.project(), now.table());
        boolean thorough = asked
                || upkeep.eraseWithin() != null
                || hasPassed(now, upkeep.interval().duration());
        now.spark()
                .call(new MergeRequests.Maintain(
                        now.table().base().name(), now.table().cdc().name(), upkeep, thorough));

        now.base().setMaintainedAt(Instant.now());
    }
}
