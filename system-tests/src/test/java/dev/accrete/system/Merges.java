package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.accrete.core.schema.TableName;
import dev.accrete.lake.TableStatistics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;

/** Small merges into a large base table, by warm engines. */
record Merges(Bench bench) {
    private static final int WARM_UP = 10;
    private static final int FEW_KEYS = 1_000;
    private static final int MORE_KEYS = 10_000;

    /** What a base table of some size costs: the CPU seconds of a merge, and the seconds of a new column with a default. */
    private record Cost(double merge, double fill) {}

    /** Gives merge_speedup and merge_speedup_cold. */
    void speedup() {
        try (Accrete accrete = bench.project("1h", "1s");
                Orders orders = loaded(accrete, bench.rows, 2);
                PlainSpark spark = PlainSpark.on(accrete)) {
            String ours = "lake." + orders.source.table;
            TableName copy = new TableName(orders.source.table.database(), "plain");
            String batch = "lake." + copy.database() + ".batch";
            spark.sql("CREATE TABLE lake." + copy
                    + " USING iceberg TBLPROPERTIES ('write.merge.mode' = 'merge-on-read') AS SELECT * FROM " + ours);
            List<Double> small = new ArrayList<>();
            List<Double> plain = new ArrayList<>();
            for (int run = 0; run < WARM_UP + bench.runs; run++) {
                small.add(merge(orders, run, FEW_KEYS));
                spark.sql("CREATE OR REPLACE TABLE " + batch + " USING iceberg AS SELECT * FROM " + ours
                        + " WHERE id % " + bench.rows / FEW_KEYS + " = " + run);
                plain.add(
                        Usage.cpuDuring(
                                spark.process,
                                () -> spark.sql(
                                        "MERGE INTO lake." + copy + " AS base USING " + batch
                                                + " AS latest ON base.id = latest.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *")));
            }
            orders.assertCopiedTo(spark, copy);
            orders.assertCopiedTo(spark, orders.source.table);
            double warmSpark = Bench.median("a plain merge, CPU seconds", plain.subList(WARM_UP, plain.size()));
            bench.figures.put(
                    "merge_speedup",
                    warmSpark / Bench.median("our merge, CPU seconds", small.subList(WARM_UP, small.size())));
            // The first merge of the process reads every key, and runs code that is not compiled yet.
            bench.figures.put(
                    "merge_speedup_cold",
                    warmSpark / Bench.median("our first merge, CPU seconds", small.subList(0, 1)));
        }
    }

    /** Gives merge_growth and backfill_growth. */
    void growth() {
        Cost small = costAt(bench.loadedRows());
        Cost large = costAt(10 * bench.loadedRows());
        bench.figures.put("merge_growth", large.merge / small.merge);
        bench.figures.put("backfill_growth", large.fill / small.fill);
    }

    private Cost costAt(long rows) {
        try (Accrete accrete = bench.project("1h", "1s");
                Orders orders = loaded(accrete, rows, 3)) {
            List<Double> merges = IntStream.range(0, WARM_UP + bench.runs)
                    .mapToObj(run -> merge(orders, run, MORE_KEYS))
                    .toList();
            // The first one starts Spark, for its trial.
            List<Double> fills = IntStream.rangeClosed(0, bench.runs)
                    .mapToObj(run -> Bench.seconds(
                            () -> orders.source.sync("ALTER TABLE t ADD added_" + run + " INT NOT NULL DEFAULT 0")))
                    .toList();
            try (PlainSpark spark = PlainSpark.on(accrete)) {
                orders.assertCopiedTo(spark, orders.source.table);
                assertThat(spark.sql("SELECT count(*) FROM lake." + orders.source.table + " WHERE added_" + bench.runs
                                + " = 0"))
                        .isEqualTo("[[" + rows + "]]");
            }
            return new Cost(
                    Bench.median(
                            "scattered keys into " + rows + " rows, CPU seconds",
                            merges.subList(WARM_UP, merges.size())),
                    Bench.median("a default for " + rows + " rows, seconds", fills.subList(1, fills.size())));
        }
    }

    /** Gives upkeep_files: the most files that a table has during many merges, with no upkeep but what goes with them. */
    void upkeep(int merges) {
        long rows = bench.rows / 10;
        try (Accrete accrete = bench.project("1h", "1s");
                Orders orders = loaded(accrete, rows, 2)) {
            long most = 0;
            for (int merge = 0; merge < merges; merge++) {
                orders.recount(merge % (rows / 100), rows / 100, 100);
                Table base = orders.source.sync().base();
                most = Math.max(
                        most,
                        TableStatistics.total(base, "total-data-files")
                                + TableStatistics.total(base, "total-delete-files"));
            }
            orders.assertCopied();
            bench.figures.put("upkeep_files", (double) most);
        }
    }

    private Orders loaded(Accrete accrete, long rows, int format) {
        Orders orders = new Orders(bench.mysql, accrete);
        orders.insertUnlogged(rows);
        accrete.onboard(orders.source.name);
        orders.source.sink("format-version: " + format);
        accrete.run();
        double seconds = Bench.seconds(() -> accrete.sync(Duration.ofHours(2)));
        System.err.printf(
                Locale.ROOT, "a first load of %d rows: %.0f seconds, %s%n", rows, seconds, Usage.of(accrete.running));
        return orders;
    }

    /** Updates keys all over the table, and returns the CPU seconds of the whole stack for a sync once the CDC table has them. */
    private static double merge(Orders orders, long first, int count) {
        Source source = orders.source;
        long before = TableStatistics.total(source.cdc(), "total-records");
        orders.recount(first, (orders.last() + 1) / count, count);
        await().atMost(Accrete.PATIENCE)
                .until(() -> TableStatistics.total(source.cdc(), "total-records") == before + count);
        return Usage.cpuDuring(source.accrete.running, source.accrete::sync);
    }
}
