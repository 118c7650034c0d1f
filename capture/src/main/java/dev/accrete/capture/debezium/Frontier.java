package dev.accrete.capture.debezium;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The transactions up to some point of the log.
 *
 * @param highest the number of each lane's last one
 * @param last null before the first
 */
record Frontier(Map<String, Long> highest, @Nullable Place last) {
    static final Frontier NONE = new Frontier(Map.of(), null);

    boolean covers(Place place) {
        return place.number() <= highest.getOrDefault(place.lane(), -1L);
    }

    /** For a place between two transactions, whose lane may have had none yet, or may have no more. */
    boolean isPast(Place place) {
        return covers(place) || (last != null && !place.isAfter(last));
    }

    Frontier with(Place place) {
        Map<String, Long> next = new HashMap<>(highest);
        next.put(place.lane(), place.number());
        return new Frontier(next, place);
    }
}
