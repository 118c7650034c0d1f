package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.accrete.core.settings.Endpoint;
import dev.accrete.lake.Lake;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/** Accrete and its peer in turn, from their start to a table that equals the source. Both publish equally often. */
record Throughput(Bench bench) {
    /** As many rows to a task of a plain Spark's as Accrete reads with one statement. */
    private static final int ROWS_A_PARTITION = 100_000;

    /** The medians of their CPU seconds. */
    private record Cost(double ours, double theirs) {}

    /** Gives stream_speedup. */
    void backlog() {
        Accrete accrete = bench.project(Bench.INTERVAL, Bench.INTERVAL);
        try (Orders orders = new Orders(bench.mysql, accrete)) {
            orders.insertUnlogged(bench.loadedRows());
            Peer peer = new Peer(orders);
            try (Peer.Stack stack = peer.start()) {
                stack.awaitLastOrder();
                stack.awaitOffsets();
            }
            accrete.onboard(orders.source.name);
            accrete.succeed("sync");
            LongStream.range(0, bench.rows / 1000).forEach(transaction -> orders.change(1000));
            orders.insert(1);
            Cost cost = compare("stream", orders, peer);
            bench.figures.put("stream_speedup", cost.theirs / cost.ours);
        }
    }

    /** Gives bootstrap_speedup and bootstrap_over_spark. */
    void bootstrap() {
        Accrete accrete = bench.project(Bench.INTERVAL, Bench.INTERVAL);
        try (Orders orders = new Orders(bench.mysql, accrete)) {
            orders.insertUnlogged(bench.rows);
            accrete.onboard(orders.source.name);
            Cost cost = compare("bootstrap", orders, new Peer(orders));
            bench.figures.put("bootstrap_speedup", cost.theirs / cost.ours);
            bench.figures.put(
                    "bootstrap_over_spark",
                    bench.median("a plain Spark's copy, CPU seconds", () -> plainCopy(orders)) / cost.ours);
        }
    }

    private double plainCopy(Orders orders) {
        Endpoint server = bench.mysql.endpoint();
        try (PlainSpark spark = PlainSpark.on(Lake.embedded(Accrete.folder("copy")))) {
            spark.sql(
                    ("CREATE TEMPORARY VIEW orders USING jdbc OPTIONS (url 'jdbc:mysql://%s:%d/', dbtable '%s', user '%s', password '%s',"
                                    + " partitionColumn 'id', lowerBound '0', upperBound '%d', numPartitions '%d')")
                            .formatted(
                                    server.host(),
                                    server.port(),
                                    orders.source.table,
                                    server.user(),
                                    server.password(),
                                    bench.rows,
                                    Math.max(1, bench.rows / ROWS_A_PARTITION)));
            spark.sql("CREATE TABLE lake." + Peer.TABLE + " USING iceberg AS SELECT * FROM orders");
            double seconds = Usage.of(spark.process).cpuSeconds();
            orders.assertCopiedTo(spark, Peer.TABLE);
            return seconds;
        }
    }

    /** Gives large_memory_gib: one transaction of all the rows, and a value of 50 MB. */
    void large() {
        try (Accrete accrete = bench.project("1h", Bench.INTERVAL);
                Orders orders = new Orders(bench.mysql, accrete);
                Source blob = new Source(bench.mysql, accrete)) {
            accrete.onboard(blob.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT, body LONGBLOB)").name);
            accrete.run();
            orders.source.onboard().sql("BEGIN");
            orders.insert(bench.rows);
            orders.source.sql("COMMIT");
            blob.sync("INSERT INTO t VALUES (1, 0, REPEAT(RANDOM_BYTES(1000), 50000))")
                    .sync("UPDATE t SET n = 1")
                    .assertCurrent();
            orders.source.sync();
            bench.figures.put("large_memory_gib", Usage.of(accrete.running).peakGib());
            assertThat(accrete.read(accrete.log.toString())).doesNotContain("stopped:");
            orders.assertCopied();
        }
    }

    private Cost compare(String name, Orders orders, Peer peer) {
        Accrete accrete = orders.source.accrete;
        List<Runnable> resets = List.of(Bench.keep(accrete.root), Bench.keep(peer.folder));
        List<Double> ours = new ArrayList<>();
        List<Double> theirs = new ArrayList<>();
        for (int run = 0; run < bench.runs; run++) {
            resets.forEach(Runnable::run);
            try (accrete) {
                ours.add(follow(name, orders));
            }
            try (Peer.Stack stack = peer.start()) {
                double seconds = Bench.seconds(stack::awaitLastOrder);
                theirs.add(stack.usage().cpuSeconds());
                System.err.printf(Locale.ROOT, "%s, the peer: %.0f seconds, %s%n", name, seconds, stack.usage());
            }
            orders.assertCopied();
            orders.assertCopiedTo(peer.catalog(), Peer.TABLE);
        }
        return new Cost(
                Bench.median(name + ", our CPU seconds", ours),
                Bench.median(name + ", the peer's CPU seconds", theirs));
    }

    /** Nothing is asked of the controller, which would then merge once, at the end. Returns the CPU seconds. */
    private static double follow(String name, Orders orders) {
        Accrete accrete = orders.source.accrete;
        Instant start = Instant.now();
        Process controller = accrete.run();
        // Only one process may be the first to open the catalog.
        await().atMost(Accrete.PATIENCE)
                .until(() -> accrete.read(".accrete/logs/controller.log").contains("started with"));
        try (Lake lake = new Lake(Bench.catalog(accrete))) {
            orders.awaitLastIn(lake, orders.source.table, controller::isAlive);
            double cpu = Usage.of(controller).cpuSeconds();
            System.err.printf(
                    Locale.ROOT,
                    "%s, ours: %d seconds, %d snapshots, %s%n",
                    name,
                    Duration.between(start, Instant.now()).toSeconds(),
                    lake.load(orders.source.table).history().size(),
                    Usage.byEngine(controller));
            return cpu;
        }
    }
}
