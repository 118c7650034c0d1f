package dev.accrete.plan.simulation;

import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.facts.CdcFacts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The CDC table. A typed event loses the values of a column that is replaced, and a raw one loses nothing. */
final class Cdc {
    TableDefinition definition;
    int nextOffset;
    Position last = Position.START;
    Position gap = Position.START;
    Position retyped = Position.START;
    Position lastRaw = Position.START;
    Watermark filled = new Watermark(Position.START, 0, 0, null);

    /** How often each column has been replaced, which stands for its Iceberg id. */
    final Map<String, Integer> generations = new HashMap<>();

    private final List<Stored> events = new ArrayList<>();

    private record Stored(RowChange change, boolean raw) {}

    Cdc(TableDefinition definition) {
        this.definition = definition;
    }

    CdcFacts facts(JournalEntry.Tail tail) {
        return new CdcFacts(definition, !tail.last().isAfter(last), gap, retyped, lastRaw, filled);
    }

    boolean fits(ProjectTable code) {
        return definition.startsWith(code.cdc());
    }

    void append(RowChange change, boolean raw) {
        events.add(new Stored(change, raw));
        last = change.position();
        lastRaw = raw ? last : lastRaw;
    }

    void trimThrough(Position position) {
        events.removeIf(event -> !event.change.position().isAfter(position));
    }

    /** Keeps the columns that carry over and those that the source no longer has, but for any that is excluded. */
    void align(ProjectTable code) {
        List<LakeColumn> columns = new ArrayList<>(code.cdc().columns());
        for (LakeColumn old : definition.copied()) {
            Optional<LakeColumn> next = code.cdc().copyOf(old.source());
            boolean excluded = code.config().sink().excludes(old.source());
            boolean replaced = next.filter(column -> !old.carriesOverTo(column)).isPresent();
            if (excluded || replaced) {
                events.replaceAll(event ->
                        event.raw ? event : new Stored(event.change.editing(row -> row.remove(old.source())), false));
                retyped = excluded ? retyped : last;
                generations.merge(old.source(), 1, Integer::sum);
            } else if (next.isEmpty()) {
                columns.add(old);
            }
        }
        definition = TableDefinition.plain(definition.name(), definition.properties(), columns);
    }

    List<RowChange> in(LogRange range) {
        TableDefinition wanted = range.code().base();
        return events.stream()
                .filter(event -> event.change.position().isAfter(range.after())
                        && !event.change.position().isAfter(range.through()))
                .map(event -> event.change.editing(row -> {
                    row.keySet().removeIf(column -> !event.raw && !carriesOver(column, wanted));
                    Rows.fit(row, wanted);
                }))
                .toList();
    }

    private boolean carriesOver(String column, TableDefinition wanted) {
        return wanted.copyOf(column).flatMap(definition::supplying).isPresent();
    }
}
