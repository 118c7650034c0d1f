package dev.accrete.control.table;

import dev.accrete.control.engines.Engine;
import dev.accrete.control.engines.OnDemand;
import dev.accrete.control.engines.Supervisor;
import dev.accrete.control.project.Project;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.state.AuditEntry;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.AuditTable;
import dev.accrete.lake.Lake;
import java.util.List;
import java.util.function.Consumer;

/** Reads tables' audit trails, oldest first. It starts the merge process only for files that it cannot read itself. */
public final class History {
    private History() {}

    /** For a command, which may run beside a controller and so has a merge process of its own. */
    public static List<AuditEntry> of(List<TableId> tables, Project project, Consumer<String> progress) {
        return project.existingLake()
                .map(lake -> {
                    try (lake;
                            OnDemand merge = OnDemand.onTheLake(Engine.MERGE, "history", project, progress)) {
                        return tables.stream()
                                .flatMap(table -> of(table, lake, merge).stream())
                                .toList();
                    }
                })
                .orElse(List.of());
    }

    public static List<AuditEntry> of(TableId table, Lake lake, OnDemand merge) {
        return AuditTable.find(lake)
                .map(audit -> audit.isAvro(table)
                        ? audit.of(table)
                        : merge.use(Supervisor::awaitClient, client -> client.call(new MergeRequests.ReadAudit(table)))
                                .entries())
                .orElse(List.of());
    }
}
