package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.control.project.Project;
import dev.accrete.control.status.TableStatus;
import dev.accrete.core.schema.TableName;
import dev.accrete.engine.threads.Threads;
import dev.accrete.plan.facts.State;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/** What small tables cost: the first one, and a great many of them. */
record ManyTables(Bench bench, int count) {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    /** Every table changes once in this time, which is also the merge interval. */
    private static final Duration ROUND = Duration.ofSeconds(10);

    /** Gives first_sync_seconds. */
    void first() {
        bench.figures.put("first_sync_seconds", bench.median("a first sync, seconds", () -> {
            try (Accrete accrete = bench.project("15m", "1m");
                    Source source = new Source(bench.mysql, accrete)) {
                accrete.onboard(source.sql(OnSharedProject.TABLE, OnSharedProject.ROWS).name);
                double seconds = Bench.seconds(() -> accrete.succeed("sync"));
                source.assertCurrent();
                return seconds;
            }
        }));
    }

    /** Gives idle_cpu_seconds, fleet_merges_per_minute and fleet_seconds. */
    void fleet() {
        try (Accrete accrete = bench.project("15m", Bench.INTERVAL);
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
            accrete.configure("merge-interval: " + ROUND.toSeconds() + "s\n");
            accrete.sync(Duration.ofHours(2));
            mergesInAMinute(source, tables);
            bench.figures.put(
                    "fleet_merges_per_minute",
                    bench.median("merges in a minute", () -> mergesInAMinute(source, tables)));
            System.err.println("busy: " + Usage.byEngine(accrete.running));

            accrete.configure("merge-interval: 15m\n");
            accrete.sync(Duration.ofHours(2));
            ProcessHandle flink = accrete.engine("flink");
            DoubleSupplier idleMinute = () -> Usage.cpuDuring(accrete.running, () -> Threads.pause(MINUTE));
            // This is the cost while any table changes now and then.
            Threads.pause(MINUTE.dividedBy(2));
            bench.figures.put("idle_cpu_seconds_with_flink", idleMinute.getAsDouble());
            assertThat(flink.isAlive()).isTrue();
            assertThat(flink.onExit()).succeedsWithin(Accrete.PATIENCE);
            bench.figures.put("idle_cpu_seconds", bench.median("an idle minute, CPU seconds", idleMinute));
            System.err.println("idle: " + Usage.byEngine(accrete.running));

            bench.figures.put("fleet_seconds", Bench.seconds(() -> {
                tables.forEach(table -> source.sql("ALTER TABLE " + table + " ADD added INT"));
                accrete.sync(Duration.ofHours(2));
            }));
            assertCopied(source);
        }
    }

    private double mergesInAMinute(Source source, List<TableName> tables) {
        long before = merges(source.accrete);
        Instant start = Instant.now();
        for (long write = 0; write < MINUTE.dividedBy(ROUND) * count; write++) {
            source.sql("UPDATE " + tables.get((int) (write % count)) + " SET n = n + 1 WHERE id = 1");
            Threads.pause(Duration.between(
                    Instant.now(), start.plus(ROUND.multipliedBy(write + 1).dividedBy(count))));
        }
        return (merges(source.accrete) - before)
                * (double) MINUTE.toMillis()
                / Duration.between(start, Instant.now()).toMillis();
    }

    private static long merges(Accrete accrete) {
        return accrete.read(accrete.log.toString())
                .lines()
                .filter(line -> line.endsWith(": merged"))
                .count();
    }

    private void assertCopied(Source source) {
        Project project = Project.open(source.accrete.root);
        assertThat(TableStatus.of(project, project.tables())).hasSize(count).allSatisfy(status -> {
            assertThat(status.state()).isEqualTo(State.CURRENT);
            assertThat(Rows.ofLake(Rows.table(status.base().metadata())))
                    .isEqualTo(Rows.ofSource(
                            source.server,
                            new TableName(source.table.database(), status.name().replaceFirst(".*\\.", ""))));
        });
    }
}
