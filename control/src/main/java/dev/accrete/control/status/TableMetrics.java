package dev.accrete.control.status;

import java.util.Map;

/**
 * What only a running controller knows of a table. Times are the source's, in epoch milliseconds, and zero for none.
 *
 * @param capturedThrough up to when the source's changes are in Kafka
 * @param ingestedThrough up to when they are known to be in the CDC table
 * @param rowsMerged written by merges since the controller started
 * @param changeWaitingSince when the oldest schema change that the table has not passed was made
 * @param convergence how long the last one took, in milliseconds
 * @param newColumnNulls for each column that is less than a week old, the nulls among {@code rowsMerged}
 */
public record TableMetrics(
        long capturedThrough,
        long ingestedThrough,
        long rowsMerged,
        long rawEvents,
        long changeWaitingSince,
        long convergence,
        Map<String, Long> newColumnNulls) {}
