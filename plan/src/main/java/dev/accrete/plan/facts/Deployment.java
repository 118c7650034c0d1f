package dev.accrete.plan.facts;

import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import org.jspecify.annotations.Nullable;

/**
 * What Flink does for a table.
 *
 * @param requested the code that the table last asked for, if it has asked
 * @param running whether Flink runs that code now
 * @param failure why the table's events cannot be written
 */
public record Deployment(
        @Nullable ProjectTable requested,
        boolean mayAlterCdc,
        boolean running,
        @Nullable AccreteException failure) {
    public static final Deployment NONE = new Deployment(null, false, false, null);
}
