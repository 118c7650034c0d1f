package dev.accrete.system;

import dev.accrete.control.engines.Engine;
import dev.accrete.engine.threads.Threads;
import dev.accrete.source.ScratchServer;
import dev.accrete.source.postgres.ScratchPostgres;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;

/** Accrete and its peer follow the same live writes to a loaded table, side by side, and publish equally often. */
final class Steady {
    private static final int EVENTS_A_SECOND = 2_000;
    private static final int DAYS = 1_000;

    private static final String AS_THE_PEER = KafkaConnect.BARE + """
            key.converter=org.apache.kafka.connect.json.JsonConverter
            key.converter.schemas.enable=false
            tombstones.on.delete=false
            decimal.handling.mode=string
            max.batch.size=8192
            max.queue.size=32768
            poll.interval.ms=100
            topic.creation.rows.partitions=1
            producer.override.compression.type=lz4
            producer.override.batch.size=131072
            producer.override.linger.ms=20
            """;

    private final Bench bench;
    private final Duration length;
    private final List<Double> ours = new ArrayList<>();
    private final List<Double> theirs = new ArrayList<>();
    private double peakGib;

    /** CPU is counted for this long at each run, after a warm-up of a fifth of it. */
    Steady(Bench bench, Duration length) {
        this.bench = bench;
        this.length = length;
    }

    /** Gives steady_speedup, steady_read, steady_read_compacted and memory_gib. */
    void onMySql() {
        follow(bench.mysql, bench.runs, true);
        bench.figures.put("steady_speedup", speedup());
        bench.figures.put("memory_gib", peakGib);
    }

    /** Gives steady_speedup_postgres. */
    void onPostgres() {
        try (ScratchPostgres server = ScratchPostgres.start("shared_buffers=2GB", "max_wal_size=8GB", "timezone=UTC")) {
            follow(server, 1, false);
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
        bench.figures.put("steady_speedup_postgres", speedup());
    }

    /** Gives steady_speedup_mariadb. */
    void onMariaDb() {
        try (ScratchServer server = Shared.mariaDb(
                "--innodb-buffer-pool-size=4G", "--innodb-log-file-size=2G", "--innodb-doublewrite=OFF")) {
            follow(server, 1, false);
        }
        bench.figures.put("steady_speedup_mariadb", speedup());
    }

    /** Gives steady_speedup_debezium. Our side's CPU includes a Debezium that is set up as the peer's, and the broker that it shares with us. */
    void throughDebezium() {
        try (KafkaConnect connect = new KafkaConnect(Jvm.tunedAs(Engine.KAFKA), Jvm.tunedAs(Engine.CAPTURE));
                Accrete accrete = new Accrete();
                Orders orders = new Orders(bench.mysql, accrete)) {
            connect.add("main", bench.mysql.endpoint(), orders.source.table.toString(), AS_THE_PEER);
            orders.insertUnlogged(bench.loadedRows());
            connect.start();
            connect.init(accrete, "main", bench.mysql.endpoint());
            accrete.configure(bench.settings(Bench.INTERVAL, Bench.INTERVAL) + "clusters: {kafka: {servers: '"
                    + connect.broker.address + "'}}\n");
            follow(orders, () -> connect.usage().cpuSeconds(), 1, false);
        }
        bench.figures.put("steady_speedup_debezium", speedup());
    }

    /** Gives partition_cost and history_cost: the CPU of a table with that setting over that of a plain one. The loaded rows are from 1,000 days. */
    void costs() {
        double partitioned = alone("partition-by: [day(created_at)]");
        double plain = alone("");
        bench.figures.put("partition_cost", partitioned / plain);
        bench.figures.put("history_cost", alone("history: true") / plain);
    }

    private double alone(String sink) {
        try (Accrete accrete = bench.project(Bench.INTERVAL, Bench.INTERVAL);
                Orders orders = new Orders(bench.mysql, accrete)) {
            orders.spreadOver(Duration.ofDays(DAYS), bench.loadedRows());
            orders.insert(bench.loadedRows());
            orders.source.sink(sink).accrete.onboard(orders.source.name);
            accrete.run();
            accrete.sync(Duration.ofHours(1));
            write(orders, length.dividedBy(5));
            // Work that is put off must not fall outside of the count.
            orders.source.sync();
            System.err.println("before: " + Usage.byEngine(accrete.running));
            double cpu = Usage.cpuDuring(accrete.running, () -> {
                write(orders, length);
                orders.source.sync();
            });
            System.err.println("after: " + Usage.byEngine(accrete.running));
            orders.assertCopied();
            return Bench.median("steady with {" + sink + "}, CPU seconds", List.of(cpu));
        }
    }

    private double speedup() {
        return Bench.median("steady, the peer's CPU seconds", theirs) / Bench.median("steady, our CPU seconds", ours);
    }

    private void follow(ScratchServer server, int runs, boolean scans) {
        try (Accrete accrete = bench.project(server, Bench.INTERVAL, Bench.INTERVAL);
                Orders orders = new Orders(server, accrete)) {
            orders.insert(bench.loadedRows());
            follow(orders, () -> 0, runs, scans);
        }
    }

    /** {@code beside} is the CPU so far of our side's processes that are not the controller's. */
    private void follow(Orders orders, DoubleSupplier beside, int runs, boolean scans) {
        Accrete accrete = orders.source.accrete;
        accrete.onboard(orders.source.name);
        accrete.run();
        accrete.sync(Duration.ofHours(1));
        Peer peer = new Peer(orders);
        try (Peer.Stack stack = peer.start()) {
            stack.awaitLastOrder();
            write(orders, length.dividedBy(5));
            for (int run = 0; run < runs; run++) {
                System.err.println("before: " + Usage.byEngine(accrete.running));
                double before = stack.usage().cpuSeconds();
                double besideBefore = beside.getAsDouble();
                double cpu = Usage.cpuDuring(accrete.running, () -> write(orders, length));
                ours.add(cpu + beside.getAsDouble() - besideBefore);
                theirs.add(stack.usage().cpuSeconds() - before);
                System.err.println("after: " + Usage.byEngine(accrete.running) + "; the peer " + stack.usage());
                // The peer's table gets slower to read with every commit, so it is read after the first run.
                if (run == 0 && scans) {
                    catchUp(orders, stack);
                    bench.figures.put("steady_read", scan(orders, peer, false));
                }
            }
            catchUp(orders, stack);
        }
        if (scans) {
            accrete.succeed("maintain");
            bench.figures.put("steady_read_compacted", scan(orders, peer, true));
        } else {
            orders.assertCopied();
            orders.assertCopiedTo(peer.catalog(), Peer.TABLE);
        }
    }

    private static void catchUp(Orders orders, Peer.Stack stack) {
        orders.insert(1);
        stack.awaitLastOrder();
        orders.source.sync();
    }

    /** Checks both tables, and returns the time of a scan of the peer's over that of ours. */
    private double scan(Orders orders, Peer peer, boolean compactFirst) {
        try (PlainSpark spark = PlainSpark.on(orders.source.accrete);
                PlainSpark other = PlainSpark.on(peer.catalog())) {
            if (compactFirst) {
                other.sql("CALL lake.system.rewrite_data_files(table => '" + Peer.TABLE
                        + "', options => map('rewrite-all', 'true', 'remove-dangling-deletes', 'true'))");
            }
            orders.assertCopiedTo(spark, orders.source.table);
            orders.assertCopiedTo(other, Peer.TABLE);
            return bench.scan(other, "the peer's", Peer.TABLE) / bench.scan(spark, "ours", orders.source.table);
        }
    }

    /** One transaction a second. */
    private void write(Orders orders, Duration length) {
        Instant start = Instant.now();
        for (long second = 1; second <= length.toSeconds(); second++) {
            orders.change(EVENTS_A_SECOND);
            // An engine that stops when it is idle takes its peak with it.
            if (second % 10 == 0) {
                peakGib = Math.max(
                        peakGib, Usage.of(orders.source.accrete.running).peakGib());
            }
            Threads.pause(Duration.between(Instant.now(), start.plusSeconds(second)));
        }
    }
}
