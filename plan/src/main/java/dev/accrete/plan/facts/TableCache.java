package dev.accrete.plan.facts;

import dev.accrete.core.event.SchemaEvent;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Result;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a table's steps pass on to each other. It can be dropped between any two: it only saves doing things twice.
 *
 * @param results the last of each kind
 * @param noticed when the schema events that the audit trail still lacks were first seen, by their numbers
 * @param inLineForUpkeep whether the last step left the table resting in that line
 */
public record TableCache(Map<Class<?>, Result> results, Map<Long, Instant> noticed, boolean inLineForUpkeep) {
    public static final TableCache EMPTY = new TableCache(Map.of(), Map.of(), false);

    public <R extends Result> Optional<R> find(Class<R> kind) {
        return Optional.ofNullable(results.get(kind)).map(kind::cast);
    }

    /** The cache once an action has ended. */
    public TableCache after(Action action, @Nullable Result result) {
        Map<Class<?>, Result> more = new HashMap<>(results);
        if (result != null) {
            more.put(result.getClass(), result);
        }
        return new TableCache(Map.copyOf(more), noticed, action instanceof Action.QueueForUpkeep);
    }

    public TableCache noticing(List<SchemaEvent> unaudited, Instant now) {
        return new TableCache(
                results,
                unaudited.stream()
                        .collect(Collectors.toUnmodifiableMap(
                                SchemaEvent::number,
                                event -> noticed.getOrDefault(event.number(), now),
                                (first, again) -> first)),
                inLineForUpkeep);
    }
}
