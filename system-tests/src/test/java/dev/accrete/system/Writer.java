package dev.accrete.system;

import static org.awaitility.Awaitility.await;

import dev.accrete.engine.Threads;
import dev.accrete.source.SqlConnection;
import dev.accrete.source.mysql.MySqlConnection;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Writes to a table from a connection of its own. Each transaction keeps the sum of n at zero. */
final class Writer implements AutoCloseable {
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final AtomicInteger transactions = new AtomicInteger();
    private final CompletableFuture<Void> done;

    Writer(Source source, int keys) {
        done = CompletableFuture.runAsync(
                () -> {
                    Random random = new Random(keys);
                    try (MySqlConnection mysql = new MySqlConnection(source.mysql.endpoint())) {
                        mysql.execute("USE " + source.table.database());
                        while (!stopped.get()) {
                            write(mysql, random.nextInt(keys), keys + random.nextInt(keys), random.nextInt(4));
                            // The rate of writes, not a wait for anything.
                            Threads.pause(Duration.ofMillis(30));
                        }
                    }
                },
                task -> Threads.start("writer", task));
    }

    private void write(MySqlConnection mysql, int one, int other, int kind) {
        try {
            mysql.execute("BEGIN");
            switch (kind) {
                case 0 -> mysql.execute("DELETE FROM t WHERE id = " + one + " AND n = 0");
                case 1 ->
                    mysql.execute(
                            "UPDATE t SET id = " + (-3 * other - transactions.get() * 100_000) + " WHERE id = " + one);
                default -> {
                    mysql.execute("INSERT INTO t (id, n) VALUES (" + one + ", 1) ON DUPLICATE KEY UPDATE n = n + 1");
                    mysql.execute("INSERT INTO t (id, n) VALUES (" + other + ", -1) ON DUPLICATE KEY UPDATE n = n - 1");
                }
            }
            mysql.execute("COMMIT");
            transactions.incrementAndGet();
        } catch (SqlConnection.Refused deadlockOrDuplicate) {
            mysql.execute("ROLLBACK");
        }
    }

    void awaitMore() {
        int target = transactions.get() + 30;
        await().atMost(Accrete.PATIENCE).until(() -> transactions.get() >= target);
    }

    @Override
    public void close() {
        stopped.set(true);
        done.join();
    }
}
