package dev.accrete.core.event;

import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Treatment;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How capture publishes the rows of a table while it has one shape.
 *
 * @param treatments by column; one that is not listed is in clear
 * @param inherited for each column that stays hidden because of an earlier name, that name; empty if the rename is only
 *     suspected
 * @param key the columns whose change makes an update a delete and an insert
 * @param maskKeyId which key the hashes are made with; empty if there are none
 */
public record Layout(
        Map<String, Treatment> treatments,
        Map<String, String> inherited,
        List<String> key,
        String maskKeyId,
        String fingerprint) {
    public static final Layout UNKNOWN = new Layout(Map.of(), Map.of(), List.of(), "", "unknown");

    /** The hash of the published columns that each row event carries. */
    public static String fingerprint(Shape shape, Map<String, Treatment> treatments) {
        List<List<String>> published = shape.columns().stream()
                .filter(column -> treatments.get(column.name()) != Treatment.EXCLUDE)
                .map(column -> List.of(
                        column.name(),
                        column.type(),
                        treatments.getOrDefault(column.name(), Treatment.CLEAR).toString()))
                .toList();
        return Names.digest(Json.write(published), 16);
    }

    public Treatment treatment(String column) {
        return treatments.getOrDefault(column, Treatment.CLEAR);
    }

    /** The next shape's {@link #inherited} names, which keep a masked or excluded column hidden after it is renamed. */
    public Map<String, String> inheritedAfter(Change change, Shape before, Shape after) {
        Map<String, String> renames = change.renames();
        Map<String, String> earlierNames = new HashMap<>();
        for (String column : treatments.keySet()) {
            String name = renames.getOrDefault(column, column);
            if (after.column(name).isPresent()) {
                if (inherited.containsKey(column) || !name.equals(column)) {
                    earlierNames.put(name, inherited.getOrDefault(column, column));
                }
            } else if (change.effect(Effect.Kind.COLUMN_DROPPED, column).isEmpty()) {
                // The column vanished with no logged drop, so any new column may be it under another name.
                after.names().stream()
                        .filter(other -> before.column(other).isEmpty())
                        .forEach(other -> earlierNames.put(other, ""));
            }
        }
        return earlierNames;
    }
}
