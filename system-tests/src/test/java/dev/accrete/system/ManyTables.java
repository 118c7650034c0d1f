package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.control.project.Project;
import dev.accrete.control.status.TableStatus;
import dev.accrete.core.schema.TableName;
import dev.accrete.engine.threads.Threads;
import dev.accrete.plan.facts.State;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Gives fleet_seconds, and what the tables cost while they are idle. */
record ManyTables(Bench bench, int count) {
    void measure() {
        try (Accrete accrete = bench.project("15m", Bench.COMMIT_INTERVAL);
                Source source = new Source(bench.mysql, accrete)) {
            List<TableName> tables = IntStream.range(0, count)
                    .mapToObj(number -> new TableName(source.table.database(), "t" + number))
                    .toList();
            tables.forEach(table -> source.sql(
                    OnSharedProject.TABLE.replace(" t ", " " + table + " "),
                    OnSharedProject.ROWS.replace(" t ", " " + table + " ")));
            accrete.onboard(source.table.database() + ".*");
            accrete.run();
            System.err.printf(
                    Locale.ROOT,
                    "onboarding %d tables: %.0f seconds%n",
                    count,
                    Bench.seconds(() -> accrete.sync(Duration.ofHours(2))));
            AtomicInteger columns = new AtomicInteger();
            bench.figures.put(
                    "fleet_seconds",
                    bench.median(
                            "a column for each table, seconds",
                            () -> Bench.seconds(() -> {
                                String column = "added_" + columns.incrementAndGet();
                                tables.forEach(table -> source.sql("ALTER TABLE " + table + " ADD " + column + " INT"));
                                accrete.sync(Duration.ofHours(2));
                            })));
            Usage before = Usage.of(accrete.running);
            Threads.pause(Duration.ofMinutes(1));
            System.err.printf(
                    Locale.ROOT,
                    "idle: %.1f CPU seconds a minute, %.1f GiB%n",
                    Usage.of(accrete.running).cpuSeconds() - before.cpuSeconds(),
                    before.peakGib());
            Project project = Project.open(accrete.root);
            assertThat(TableStatus.of(project, project.tables())).hasSize(count).allSatisfy(status -> {
                assertThat(status.state()).isEqualTo(State.CURRENT);
                assertThat(Rows.ofLake(Rows.table(status.base().metadata())))
                        .isEqualTo(Rows.ofSource(
                                source.server,
                                new TableName(
                                        source.table.database(), status.name().replaceFirst(".*\\.", ""))));
            });
        }
    }
}
