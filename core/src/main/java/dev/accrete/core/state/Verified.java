package dev.accrete.core.state;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** A base table's last comparison with the source: when, in ISO 8601, and how many rows it left different. */
public record Verified(String at, long differing) {
    public static Verified at(Instant time, long differing) {
        return new Verified(time.truncatedTo(ChronoUnit.SECONDS).toString(), differing);
    }
}
