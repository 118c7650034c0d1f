package dev.accrete.control;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.accrete.core.AccreteException;
import dev.accrete.engine.threads.Threads;
import dev.accrete.lake.LeaseTable;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps controllers on different machines from running one project at once. It goes by no machine's clock but its own:
 * a holder counts as gone once it has been watched for a while without renewing.
 */
final class SharedLease implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SharedLease.class);
    private static final Duration RENEWAL = Duration.ofSeconds(10);

    /** The holder starts no step after this long without a renewal, and the next one waits for half as long again. */
    private static final Duration VALID = Duration.ofSeconds(30);

    private final LeaseTable table;
    private final String id = UUID.randomUUID().toString();
    private final Future<?> renewals;
    private volatile Instant validUntil = Instant.EPOCH;
    private volatile boolean closed;

    /** Renews and releases the lease, so that the two never overlap and nobody else waits on the catalog. */
    private final ScheduledExecutorService keeper =
            Executors.newSingleThreadScheduledExecutor(Threads.daemons("lease"));

    /** Waits for the lease. {@code lost} is run if another controller takes it. */
    SharedLease(LeaseTable table, Consumer<String> progress, Runnable lost) {
        this.table = table;
        LeaseTable.Holder seen = table.holder();
        if (!seen.id().isEmpty()) {
            progress.accept("Another controller has this project in the lake; waiting for it to end or to fall silent."
                    + " If this is another project, give it a `name` of its own in accrete.yaml");
        }
        Instant since = Instant.now();
        while (!((seen.id().isEmpty()
                        || since.plus(VALID.multipliedBy(3).dividedBy(2)).isBefore(Instant.now()))
                && take(seen))) {
            Threads.pause(Duration.ofSeconds(1));
            LeaseTable.Holder now = table.holder();
            since = now.equals(seen) ? since : Instant.now();
            seen = now;
        }
        renewals = keeper.scheduleWithFixedDelay(
                () -> renew(progress, lost), RENEWAL.toSeconds(), RENEWAL.toSeconds(), SECONDS);
    }

    private boolean take(LeaseTable.Holder seen) {
        Instant asked = Instant.now();
        boolean taken = table.pass(seen, id);
        validUntil = taken ? asked.plus(VALID) : Instant.EPOCH;
        return taken;
    }

    private void renew(Consumer<String> progress, Runnable lost) {
        try {
            LeaseTable.Holder holder = table.holder();
            boolean kept = holder.id().equals(id) && take(holder);
            if (!kept && !closed) {
                lost.run();
            }
        } catch (RuntimeException e) {
            LOG.warn("cannot renew the lease in the catalog", e);
            progress.accept("cannot renew the lease in the catalog: "
                    + AccreteException.from(e, "").getMessage());
        }
    }

    boolean isValid() {
        return !closed && validUntil.isAfter(Instant.now());
    }

    /** Releases the lease, which spares the next controller its wait. It gives up on a catalog that does not answer. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        renewals.cancel(false);
        try {
            CompletableFuture.runAsync(this::release, keeper)
                    .orTimeout(RENEWAL.toSeconds(), SECONDS)
                    .join();
        } catch (CompletionException e) {
            LOG.warn("cannot release the lease in the catalog, so the next controller waits for it to expire", e);
        } finally {
            keeper.shutdown();
        }
    }

    private void release() {
        LeaseTable.Holder holder = table.holder();
        if (holder.id().equals(id)) {
            table.pass(holder, "");
        }
    }
}
