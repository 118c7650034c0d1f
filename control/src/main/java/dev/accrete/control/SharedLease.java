package dev.accrete.control;

import dev.accrete.core.AccreteException;
import dev.accrete.engine.threads.Threads;
import dev.accrete.lake.LeaseTable;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Keeps controllers on different machines from running one project at once. It goes by no machine's clock but its own:
 * a holder counts as gone once it has been watched for a while without renewing.
 */
final class SharedLease implements AutoCloseable {
    private static final Duration RENEWAL = Duration.ofSeconds(10);

    /** The holder starts no step after this long without a renewal, and the next one waits for half as long again. */
    private static final Duration VALID = Duration.ofSeconds(30);

    private final LeaseTable table;
    private final String id = UUID.randomUUID().toString();
    private volatile Instant validUntil = Instant.EPOCH;
    private boolean closed;

    /** Waits for the lease. {@code lost} is run if another controller takes it. */
    SharedLease(LeaseTable table, Consumer<String> progress, Runnable lost) {
        this.table = table;
        LeaseTable.Holder seen = table.holder();
        if (!seen.id().isEmpty()) {
            progress.accept("Another controller has this project in the lake; waiting for it to end or to fall silent");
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
        Threads.start("lease", () -> {
            do {
                Threads.pause(RENEWAL);
            } while (renew(progress));
            lost.run();
        });
    }

    private boolean take(LeaseTable.Holder seen) {
        Instant asked = Instant.now();
        boolean taken = table.pass(seen, id);
        validUntil = taken ? asked.plus(VALID) : Instant.EPOCH;
        return taken;
    }

    private synchronized boolean renew(Consumer<String> progress) {
        try {
            LeaseTable.Holder holder = table.holder();
            return closed || (holder.id().equals(id) && take(holder));
        } catch (RuntimeException e) {
            progress.accept("cannot renew the lease in the catalog: "
                    + AccreteException.from(e, "").getMessage());
            return true;
        }
    }

    boolean isValid() {
        return validUntil.isAfter(Instant.now());
    }

    /** Spares the next controller its wait. */
    @Override
    public synchronized void close() {
        closed = true;
        LeaseTable.Holder holder = table.holder();
        if (holder.id().equals(id)) {
            table.pass(holder, "");
        }
    }
}
