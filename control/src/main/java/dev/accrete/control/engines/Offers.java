package dev.accrete.control.engines;

import dev.accrete.core.schema.TableId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What each of the project's tables last asked Flink to run. */
final class Offers<T> {
    private final Map<TableId, T> offers = new HashMap<>();
    private boolean changed;

    synchronized void change(TableId table, Function<@Nullable T, T> next) {
        offers.put(table, next.apply(offers.get(table)));
        changed = true;
    }

    synchronized @Nullable T get(TableId table) {
        return offers.get(table);
    }

    synchronized void remove(TableId table) {
        offers.remove(table);
        changed = true;
    }

    synchronized void keepOnly(Set<TableId> tables) {
        offers.keySet().retainAll(tables);
        changed = true;
    }

    /** Empty if nothing has happened since the last call, so that idle tables are not compared at every tick. */
    synchronized Optional<Map<TableId, T>> ifChanged() {
        Optional<Map<TableId, T>> all = changed ? Optional.of(new HashMap<>(offers)) : Optional.empty();
        changed = false;
        return all;
    }
}
