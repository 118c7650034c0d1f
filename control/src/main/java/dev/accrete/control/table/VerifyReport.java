package dev.accrete.control.table;

import dev.accrete.engine.MergeRequests;
import org.jspecify.annotations.Nullable;

/**
 * What a verification found.
 *
 * @param differences absent if the table could not be compared, for the reason in {@code skipped}
 */
public record VerifyReport(
        String table,
        MergeRequests.@Nullable Differences differences,
        boolean repaired,
        @Nullable String skipped) {}
