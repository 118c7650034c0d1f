package dev.accrete.system;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.accrete.core.event.RowEvent;
import dev.accrete.engine.threads.Threads;
import dev.accrete.lake.Lake;
import dev.accrete.source.SqlConnection;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Gives capture_p99_seconds, freshness_p95_seconds and evolution_seconds, all at 5,000 events a second. */
final class Latency {
    /** The shortest at which two cores keep up. */
    private static final String INTERVAL = "2s";

    private static final int EVENTS = 100;
    private static final Duration BETWEEN_TRANSACTIONS = Duration.ofMillis(20);
    private static final Duration WINDOW = Duration.ofSeconds(60);

    /** When each transaction began to write, by its greatest key. */
    private final NavigableMap<Long, Long> written = new ConcurrentSkipListMap<>();

    private final Map<Long, Double> toKafka = new ConcurrentHashMap<>();
    private final NavigableMap<Long, Double> toBase = new ConcurrentSkipListMap<>();
    private volatile boolean stopped;

    void measure(Bench bench) {
        try (Accrete accrete = bench.project(INTERVAL, INTERVAL);
                Orders orders = new Orders(bench.mysql, accrete);
                SqlConnection admin = orders.source.connect()) {
            orders.insert(100_000);
            accrete.run();
            orders.source.onboard();
            try (Lake lake = new Lake(Bench.catalog(accrete))) {
                Supplier<Table> base = () -> lake.load(orders.source.table);
                List<CompletableFuture<Void>> threads = Stream.<Runnable>of(
                                () -> write(orders), () -> watchKafka(orders.source), () -> watchBase(base))
                        .map(task -> CompletableFuture.runAsync(task, started -> Threads.start("latency", started)))
                        .toList();
                // While the engines warm up, they can leave the writer too little of a small machine.
                Threads.pause(WINDOW);
                List<List<Long>> windows =
                        Stream.generate(this::window).limit(bench.runs).toList();
                AtomicInteger columns = new AtomicInteger();
                bench.figures.put(
                        "evolution_seconds",
                        bench.median(
                                "evolution, seconds",
                                () -> Bench.seconds(() -> {
                                    String column = "added_" + columns.incrementAndGet();
                                    admin.execute("ALTER TABLE t ADD " + column + " BIGINT");
                                    admin.execute(
                                            "INSERT INTO t (id, customer_id, status, quantity, amount, weight, created_at, updated_at, written_at, "
                                                    + column + ") VALUES (-" + columns
                                                    + ", 0, '', 0, 0, 0, NOW(), NOW(), 0, 7)");
                                    await().atMost(Accrete.PATIENCE)
                                            .until(() -> Orders.greatest(base.get(), column) == 7);
                                })));
                stopped = true;
                threads.forEach(CompletableFuture::join);
                bench.figures.put(
                        "capture_p99_seconds",
                        Bench.median(
                                "to Kafka, p99",
                                windows.stream()
                                        .map(keys -> Bench.percentile(
                                                keys.stream().map(toKafka::get).toList(), 0.99))
                                        .toList()));
                bench.figures.put(
                        "freshness_p95_seconds",
                        Bench.median(
                                "to the base table, p95",
                                windows.stream()
                                        .map(keys -> Bench.percentile(
                                                keys.stream().map(toBase::get).toList(), 0.95))
                                        .toList()));
            }
            accrete.sync();
            orders.assertCopied();
        }
    }

    private List<Long> window() {
        long first = written.isEmpty() ? 0 : written.lastKey();
        Threads.pause(WINDOW);
        List<Long> keys = List.copyOf(written.tailMap(first, false).keySet());
        assertThat((double) keys.size())
                .as("transactions at the full rate")
                .isGreaterThan(0.97 * WINDOW.dividedBy(BETWEEN_TRANSACTIONS));
        return keys;
    }

    private void write(Orders orders) {
        for (long due = System.nanoTime(); !stopped; due += BETWEEN_TRANSACTIONS.toNanos()) {
            Threads.pause(Duration.ofNanos(due - System.nanoTime()));
            written.put(orders.last() + EVENTS / 2, System.nanoTime());
            orders.change(EVENTS);
        }
    }

    private double since(long key) {
        return (System.nanoTime() - requireNonNull(written.get(key))) / 1e9;
    }

    private void watchKafka(Source source) {
        Topics topics = new Topics(source.accrete);
        Map<String, Object> settings = new HashMap<>(topics.settings());
        settings.putAll(Map.of("isolation.level", "read_committed", "auto.offset.reset", "earliest"));
        ByteArrayDeserializer bytes = new ByteArrayDeserializer();
        try (KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(settings, bytes, bytes)) {
            consumer.assign(topics.partitions("." + source.table + "."));
            while (!stopped) {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> {
                    if (RowEvent.decode(record.value()).row().get("id") instanceof Long key
                            && written.containsKey(key)) {
                        toKafka.putIfAbsent(key, since(key));
                    }
                });
            }
        }
    }

    private void watchBase(Supplier<Table> base) {
        long seen = 0;
        while (!stopped || !toBase.containsKey(written.firstKey())) {
            Table table = base.get();
            if (table.currentSnapshot().snapshotId() != seen) {
                seen = table.currentSnapshot().snapshotId();
                written.headMap(Orders.greatest(table, "id"), true)
                        .keySet()
                        .forEach(key -> toBase.putIfAbsent(key, since(key)));
            }
            Threads.pause(Duration.ofMillis(200));
        }
    }
}
