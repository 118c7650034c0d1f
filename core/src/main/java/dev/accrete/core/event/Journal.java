package dev.accrete.core.event;

import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source's journal up to one mark: the schema events of each table, and how far capture has published. */
public record Journal(
        JournalEntry.@Nullable Mark mark, Map<TableName, TableLog> tables, Map<TableName, Shape> shadows) {
    public static final Journal EMPTY = new Journal(null, Map.of(), Map.of());

    /**
     * One table's entries. {@code detachedAfter} is the number of the event after which capture last stopped following
     * it.
     */
    public record TableLog(List<SchemaEvent> events, JournalEntry.Tail tail, long detachedAfter) {
        /** The event that gives the table's shape now, if capture is following it. */
        public Optional<SchemaEvent> latest() {
            return events.isEmpty()
                    ? Optional.empty()
                    : Optional.of(events.get(events.size() - 1)).filter(event -> event.number() > detachedAfter);
        }

        public long nextNumber() {
            return events.isEmpty() ? 1 : events.get(events.size() - 1).number() + 1;
        }
    }

    public TableLog table(TableName name) {
        return logOf(tables, name);
    }

    private static TableLog logOf(Map<TableName, TableLog> tables, TableName name) {
        TableLog log = tables.get(name);
        return log == null ? new TableLog(List.of(), new JournalEntry.Tail(name, Map.of()), 0) : log;
    }

    /** The journal after more entries, which end with a mark. */
    public Journal with(List<JournalEntry> entries) {
        JournalEntry.Mark newest = mark;
        Map<TableName, TableLog> logs = new HashMap<>(tables);
        Map<TableName, Shape> others = new HashMap<>(shadows);
        for (JournalEntry entry : entries) {
            if (entry instanceof JournalEntry.Mark next) {
                newest = next;
            } else if (entry instanceof JournalEntry.Tail tail) {
                TableLog log = logOf(logs, tail.table());
                logs.put(tail.table(), new TableLog(log.events(), tail, log.detachedAfter()));
            } else if (entry instanceof SchemaEvent event) {
                TableLog log = logOf(logs, event.table());
                List<SchemaEvent> events =
                        Stream.concat(log.events().stream(), Stream.of(event)).toList();
                logs.put(event.table(), new TableLog(events, log.tail(), log.detachedAfter()));
            } else if (entry instanceof JournalEntry.Detached detached) {
                TableLog log = logOf(logs, detached.table());
                logs.put(
                        detached.table(),
                        new TableLog(
                                log.events(), new JournalEntry.Tail(detached.table(), Map.of()), detached.number()));
            } else if (entry instanceof JournalEntry.Shadow shadow) {
                others.compute(shadow.table(), (name, old) -> shadow.shape());
            }
        }
        return new Journal(newest, Collections.unmodifiableMap(logs), Collections.unmodifiableMap(others));
    }
}
