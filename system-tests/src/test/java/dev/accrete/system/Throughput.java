package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Accrete and its peer in turn, from their start to a table that equals the source. */
record Throughput(Bench bench) {
    /** Gives stream_speedup, read_speedup and memory_gib. */
    void backlog() {
        Accrete accrete = bench.project("1h", Bench.COMMIT_INTERVAL);
        try (Orders orders = new Orders(bench.mysql, accrete)) {
            accrete.onboard(orders.source.name);
            accrete.succeed("sync");
            Peer peer = new Peer(orders);
            peer.catchUp(Bench.COMMIT_INTERVAL);
            LongStream.range(0, bench.rows / 1000).forEach(transaction -> orders.change(1000));
            // The peer is done when it has the greatest key.
            orders.insert(1);
            List<Usage> ours = compare("stream", orders, peer);
            bench.figures.put(
                    "memory_gib",
                    Bench.median(
                            "memory, GiB", ours.stream().map(Usage::peakGib).toList()));
            try (PlainSpark spark = new PlainSpark(Map.of("lake", Bench.catalog(accrete)));
                    PlainSpark other = new PlainSpark(Map.of("lake", peer.catalog()))) {
                bench.figures.put(
                        "read_speedup",
                        bench.scan(other, "the peer's", Peer.TABLE) / bench.scan(spark, "ours", orders.source.table));
            }
        }
    }

    /** Gives bootstrap_speedup. */
    void bootstrap() {
        Accrete accrete = bench.project("1h", Bench.COMMIT_INTERVAL);
        try (Orders orders = new Orders(bench.mysql, accrete)) {
            orders.insert(bench.rows);
            accrete.onboard(orders.source.name);
            compare("bootstrap", orders, new Peer(orders));
        }
    }

    /** Gives large_memory_gib: one transaction of all the rows, and a value of 50 MB. */
    void large() {
        try (Accrete accrete = bench.project("1h", Bench.COMMIT_INTERVAL);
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
            bench.figures.put("large_memory_gib", Usage.of(accrete.running).peakGib());
            assertThat(accrete.read(accrete.log.toString())).doesNotContain("stopped:");
            check(orders, Bench.catalog(accrete), orders.source.table);
        }
    }

    private List<Usage> compare(String name, Orders orders, Peer peer) {
        Accrete accrete = orders.source.accrete;
        List<Runnable> resets = List.of(Bench.keep(accrete.root), Bench.keep(peer.folder));
        List<Usage> ours = new ArrayList<>();
        List<Usage> theirs = new ArrayList<>();
        for (int run = 0; run < bench.runs; run++) {
            resets.forEach(Runnable::run);
            try (accrete) {
                accrete.run();
                accrete.sync();
                ours.add(Usage.of(accrete.running));
                System.err.println(name + ", " + Usage.byEngine(accrete.running));
            }
            theirs.add(peer.catchUp(Bench.COMMIT_INTERVAL));
            check(orders, Bench.catalog(accrete), orders.source.table);
            check(orders, peer.catalog(), Peer.TABLE);
        }
        bench.figures.put(
                name + "_speedup",
                Bench.median(
                                name + ", the peer's CPU seconds",
                                theirs.stream().map(Usage::cpuSeconds).toList())
                        / Bench.median(
                                name + ", our CPU seconds",
                                ours.stream().map(Usage::cpuSeconds).toList()));
        return ours;
    }

    static void check(Orders orders, Map<String, String> catalog, TableName table) {
        try (PlainSpark spark = new PlainSpark(Map.of("lake", catalog))) {
            orders.assertCopiedTo(spark, "lake." + table);
        }
    }
}
