package dev.accrete.plan.action;

import org.jspecify.annotations.Nullable;

/**
 * A finished read of the source, with the log that makes its ranges, which are from different moments, one state.
 *
 * @param changes the log from before the read began
 * @param forward whether the wanted state is the one at the end of {@code changes}, and not the one at its start
 * @param later the rest of the log until after the read ended, if {@code changes} stops before that
 */
public record StagedRows(
        ReadKind kind,
        LogRange changes,
        boolean forward,
        @Nullable LogRange later) {}
