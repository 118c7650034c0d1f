package dev.accrete.system;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;

/** Accrete and its peer follow the same live writes to a loaded table, side by side, and publish equally often. */
record Steady(Bench bench) {
    private static final int EVENTS_A_SECOND = 2_000;
    private static final Duration WARM_UP = Duration.ofMinutes(2);

    /** What one run cost each side. */
    private record Run(double ourCpu, double theirCpu, double ourScan, double theirScan) {}

    /** Gives steady_speedup and steady_read. */
    void measure(Duration length) {
        List<Run> runs = Stream.generate(() -> run(length)).limit(bench.runs).toList();
        bench.figures.put(
                "steady_speedup",
                median("the peer's CPU seconds", runs, Run::theirCpu) / median("our CPU seconds", runs, Run::ourCpu));
        bench.figures.put(
                "steady_read",
                median("the peer's scan, seconds", runs, Run::theirScan)
                        / median("our scan, seconds", runs, Run::ourScan));
    }

    private static double median(String what, List<Run> runs, Function<Run, Double> part) {
        return Bench.median("steady, " + what, runs.stream().map(part).toList());
    }

    private Run run(Duration length) {
        try (Accrete accrete = bench.project(Bench.COMMIT_INTERVAL, Bench.COMMIT_INTERVAL);
                Orders orders = new Orders(bench.mysql, accrete)) {
            orders.insert(bench.rows * 2 / 5);
            accrete.onboard(orders.source.name);
            accrete.run();
            accrete.sync(Duration.ofHours(1));
            Peer peer = new Peer(orders);
            double ours;
            double theirs;
            try (Peer.Stack stack = peer.start(Bench.COMMIT_INTERVAL)) {
                stack.awaitLastOrder();
                write(orders, WARM_UP);
                ours = -Usage.of(accrete.running).cpuSeconds();
                theirs = -stack.usage().cpuSeconds();
                System.err.println("after the warm-up, " + Usage.byEngine(accrete.running));
                write(orders, length);
                ours += Usage.of(accrete.running).cpuSeconds();
                theirs += stack.usage().cpuSeconds();
                System.err.println("at the end, " + Usage.byEngine(accrete.running) + "; ours "
                        + Usage.of(accrete.running) + ", the peer's " + stack.usage());
                // The peer is done when it has the greatest key.
                orders.insert(1);
                stack.awaitLastOrder();
            }
            accrete.sync();
            accrete.close();
            try (PlainSpark spark = new PlainSpark(Map.of("lake", Bench.catalog(accrete)));
                    PlainSpark other = new PlainSpark(Map.of("lake", peer.catalog()))) {
                orders.assertCopiedTo(spark, "lake." + orders.source.table);
                orders.assertCopiedTo(other, "lake." + Peer.TABLE);
                return new Run(
                        ours,
                        theirs,
                        bench.scan(spark, "ours", orders.source.table),
                        bench.scan(other, "the peer's", Peer.TABLE));
            }
        }
    }

    /** One transaction a second. */
    private static void write(Orders orders, Duration length) {
        Instant start = Instant.now();
        for (long second = 1; second <= length.toSeconds(); second++) {
            orders.change(EVENTS_A_SECOND);
            LockSupport.parkNanos(
                    Duration.between(Instant.now(), start.plusSeconds(second)).toNanos());
        }
    }
}
