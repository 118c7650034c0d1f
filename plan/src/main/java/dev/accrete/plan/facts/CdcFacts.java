package dev.accrete.plan.facts;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableDefinition;
import org.jspecify.annotations.Nullable;

/**
 * What a CDC table's metadata says.
 *
 * @param definition its columns; absent if they were altered from outside
 * @param complete whether it has every row event that the journal knows of
 * @param gap events up to here may be missing, because the topic lost them unread
 * @param retyped events up to here were written to columns that have since been replaced
 * @param lastRaw the last event that is kept raw
 * @param filled the base table's watermark when the typed columns of raw events were last filled in
 */
public record CdcFacts(
        @Nullable TableDefinition definition,
        boolean complete,
        Position gap,
        Position retyped,
        Position lastRaw,
        Watermark filled) {
    /** Whether this code can write to it. Columns that the source no longer has come after the code's. */
    public boolean fits(ProjectTable code) {
        return definition != null && definition.startsWith(code.cdc());
    }
}
