package dev.accrete.control.table;

import dev.accrete.control.engines.SourceLink;
import dev.accrete.control.project.Project;
import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.TableName;
import org.jspecify.annotations.Nullable;

/**
 * What the project gives one table to work from.
 *
 * @param problem why the table's files cannot be used; {@code table} is then as it last was
 */
public record TableInputs(
        Project project,
        ProjectTable table,
        SourceLink source,
        @Nullable AccreteException problem) {
    public TableName name() {
        return table.id().name();
    }
}
