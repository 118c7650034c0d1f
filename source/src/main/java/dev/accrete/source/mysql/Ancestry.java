package dev.accrete.source.mysql;

import dev.accrete.core.schema.TableName;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * The logged changes that can cascade to one table, over any number of foreign keys.
 *
 * @param whole false if a table on the way cannot be read, so that any change might
 */
public record Ancestry(Map<TableName, Trigger> triggers, boolean whole) {
    /** What has to happen to an ancestor: a delete, if {@code deletes}, or an update of one of these columns. */
    public record Trigger(boolean deletes, Set<String> columns) {
        private static final Trigger NONE = new Trigger(false, Set.of());

        private Trigger or(Trigger other) {
            Set<String> both = new HashSet<>(columns);
            both.addAll(other.columns);
            return new Trigger(deletes || other.deletes, Set.copyOf(both));
        }
    }

    /** {@code keys} gives a table's foreign keys that act, or nothing if they cannot be read. */
    public static Ancestry of(TableName table, Function<TableName, Optional<List<ForeignKey>>> keys) {
        Map<TableName, Trigger> triggers = new HashMap<>();
        Deque<TableName> open = new ArrayDeque<>(List.of(table));
        boolean whole = true;
        while (!open.isEmpty()) {
            TableName child = open.pop();
            Optional<List<ForeignKey>> its = keys.apply(child);
            whole &= its.isPresent();
            Trigger passedOn = triggers.getOrDefault(child, Trigger.NONE);
            for (ForeignKey key : its.orElse(List.of())) {
                boolean deleteMatters = child.equals(table) || passedOn.deletes;
                boolean updateMatters = child.equals(table) || !Collections.disjoint(passedOn.columns, key.columns());
                Trigger before = triggers.getOrDefault(key.parent(), Trigger.NONE);
                Trigger after = before.or(new Trigger(
                        (key.onDelete() == ForeignKey.OnDelete.CASCADE && deleteMatters)
                                || (key.onDelete() == ForeignKey.OnDelete.SET_NULL && updateMatters),
                        key.actsOnUpdate() && updateMatters ? Set.copyOf(key.referenced()) : Set.of()));
                if (!after.equals(before)) {
                    triggers.put(key.parent(), after);
                    open.add(key.parent());
                }
            }
        }
        return new Ancestry(Map.copyOf(triggers), whole);
    }
}
