package dev.accrete.plan.action;

import dev.accrete.core.event.Position;
import dev.accrete.core.generate.ProjectTable;
import java.util.List;

/** A table's row events in (after, through], as this code converts them. No {@code shards} means all. */
public record LogRange(ProjectTable code, Position after, Position through, List<String> shards) {
    public LogRange(ProjectTable code, Position after, Position through) {
        this(code, after, through, List.of());
    }
}
