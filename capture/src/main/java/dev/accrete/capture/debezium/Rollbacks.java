package dev.accrete.capture.debezium;

import org.jspecify.annotations.Nullable;

/** Keeps back a new count of XA rollbacks until the stream has passed the rows that those undid. */
final class Rollbacks {
    /** The count was read between these two times of the source's clock. */
    private record Reading(long from, long count, long until) {}

    private final Catalog catalog;
    private @Nullable Reading pending;
    private long knownThrough;

    Rollbacks(Catalog catalog) {
        this.catalog = catalog;
    }

    /** The count for a batch that ends at this time. {@code published} is the one that the last batch had. */
    long asOf(long time, long published) {
        Reading reading = pending != null ? pending : new Reading(catalog.now(), catalog.rollbacks(), catalog.now());
        if (reading.count != published && time <= reading.until) {
            pending = reading;
            return published;
        }
        pending = null;
        knownThrough = reading.from;
        return reading.count;
    }

    /** Every rollback before this time is in a count that has been given out. */
    long knownThrough() {
        return knownThrough;
    }
}
