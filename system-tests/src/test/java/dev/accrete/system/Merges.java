package dev.accrete.system;

import static org.awaitility.Awaitility.await;

import dev.accrete.lake.LocalFileIO;
import dev.accrete.lake.TableStatistics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.Table;

/** Small merges into a large base table, by warm engines. */
record Merges(Bench bench) {
    private static final int WARM_UP = 5;
    private static final int SCATTERED = 1_000;
    private static final int RECENT = 10_000;
    private static final int MANY = 500;

    /** Gives merge_speedup. */
    void speedup() {
        try (Accrete accrete = bench.project("1h", "1s");
                Orders orders = loaded(accrete, bench.rows);
                PlainSpark spark = new PlainSpark(Map.of("lake", Bench.catalog(accrete)))) {
            String copy = "lake." + orders.source.table.database() + ".plain";
            String batch = "lake." + orders.source.table.database() + ".batch";
            spark.sql("CREATE TABLE " + copy
                    + " USING iceberg TBLPROPERTIES ('write.merge.mode' = 'merge-on-read') AS SELECT * FROM lake."
                    + orders.source.table);
            List<Double> ours = new ArrayList<>();
            List<Double> plain = new ArrayList<>();
            long step = bench.rows / SCATTERED;
            for (int run = 0; run < WARM_UP + bench.runs; run++) {
                ingest(orders, run, step, SCATTERED);
                ours.add(cpu(accrete.running, accrete::sync));
                spark.sql("CREATE OR REPLACE TABLE " + batch + " USING iceberg AS SELECT * FROM lake."
                        + orders.source.table + " WHERE id % " + step + " = " + run);
                plain.add(
                        cpu(
                                spark.process,
                                () -> spark.sql(
                                        "MERGE INTO " + copy + " AS base USING " + batch
                                                + " AS latest ON base.id = latest.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *")));
            }
            orders.assertCopiedTo(spark, copy);
            orders.assertCopiedTo(spark, "lake." + orders.source.table);
            bench.figures.put(
                    "merge_speedup",
                    Bench.median("a plain merge, CPU seconds", plain.subList(WARM_UP, plain.size()))
                            / Bench.median("our merge, CPU seconds", ours.subList(WARM_UP, ours.size())));
        }
    }

    /** Gives merge_growth. */
    void growth() {
        double small = recent(bench.rows);
        bench.figures.put("merge_growth", recent(10 * bench.rows) / small);
    }

    /** Gives upkeep_files and upkeep_read: a table after many merges and its upkeep, over the same table rebuilt. */
    void upkeep() {
        long rows = bench.rows / 10;
        try (Accrete accrete = bench.project("1h", "1s");
                Orders orders = loaded(accrete, rows)) {
            Source source = orders.source;
            long most = 0;
            for (int merge = 0; merge < MANY; merge++) {
                orders.recount(merge, rows / 100, 100);
                most = Math.max(most, files(source.sync().base()));
            }
            accrete.succeed("maintain");
            try (PlainSpark spark = new PlainSpark(Map.of("lake", Bench.catalog(accrete)))) {
                orders.assertCopiedTo(spark, "lake." + source.table);
                long files = files(source.base());
                System.err.printf(
                        Locale.ROOT,
                        "%d files, at most %d on the way, and %d metadata files%n",
                        files,
                        most,
                        Path.of(source.base().location().substring(LocalFileIO.SCHEME.length()), "metadata")
                                .toFile()
                                .list((folder, name) -> name.endsWith(".json"))
                                .length);
                double seconds = bench.scan(spark, "after upkeep", source.table);
                bench.figures.put(
                        "upkeep_files",
                        (double) files / files(source.reonboard().base()));
                bench.figures.put("upkeep_read", seconds / bench.scan(spark, "rebuilt", source.table));
            }
        }
    }

    private static long files(Table table) {
        return TableStatistics.total(table, "total-data-files") + TableStatistics.total(table, "total-delete-files");
    }

    private double recent(long rows) {
        try (Accrete accrete = bench.project("1h", "1s");
                Orders orders = loaded(accrete, rows)) {
            List<Double> runs = new ArrayList<>();
            for (int run = 0; run < WARM_UP + bench.runs; run++) {
                ingest(orders, rows - RECENT, 1, RECENT);
                runs.add(Bench.seconds(accrete::sync));
            }
            Throughput.check(orders, Bench.catalog(accrete), orders.source.table);
            return Bench.median("recent keys into " + rows + " rows, seconds", runs.subList(WARM_UP, runs.size()));
        }
    }

    private Orders loaded(Accrete accrete, long rows) {
        Orders orders = new Orders(bench.mysql, accrete);
        orders.source.sql("SET sql_log_bin = 0");
        orders.insert(rows);
        accrete.onboard(orders.source.sql("SET sql_log_bin = 1").name);
        accrete.run();
        double seconds = Bench.seconds(() -> accrete.sync(Duration.ofHours(2)));
        System.err.printf(
                Locale.ROOT, "bootstrap of %d rows: %.0f seconds, %s%n", rows, seconds, Usage.of(accrete.running));
        return orders;
    }

    /** Returns when the CDC table has the updates, so that a sync has only the merge left to do. */
    private static void ingest(Orders orders, long first, long step, int count) {
        long before = TableStatistics.total(orders.source.cdc(), "total-records");
        orders.recount(first, step, count);
        await().atMost(Accrete.PATIENCE)
                .until(() -> TableStatistics.total(orders.source.cdc(), "total-records") == before + count);
    }

    private static double cpu(Process process, Runnable work) {
        double before = Usage.of(process).cpuSeconds();
        work.run();
        return Usage.of(process).cpuSeconds() - before;
    }
}
