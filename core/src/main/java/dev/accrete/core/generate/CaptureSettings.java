package dev.accrete.core.generate;

import dev.accrete.core.event.Layout;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.Shards;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Treatment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What capture does with a table, as capture.yaml defines it. It names no other columns, since capture follows
 * the table's shape by itself and must know what to do with a column that no contract has yet.
 *
 * @param key the key named in sink.yaml, if there is one
 * @param approved sensitive columns to copy in clear; * stands for all
 */
public record CaptureSettings(
        int version,
        TableName table,
        String topic,
        List<String> key,
        Map<String, Treatment> columns,
        Sensitive sensitive,
        List<String> approved) {

    /** The layout for a shape whose columns may have had {@link Layout#inherited earlier names}. */
    public Layout layout(Shape shape, Map<String, String> earlierNames, String maskKeyId) {
        Map<String, Treatment> treatments = new HashMap<>();
        Map<String, String> inherited = new HashMap<>();
        for (Column column : shape.columns()) {
            Treatment treatment = treatment(column);
            String earlier = earlierNames.get(column.name());
            if (earlier != null && named(column.name()).isEmpty() && !isApproved(column.name())) {
                Treatment before = earlier.isEmpty() ? Treatment.EXCLUDE : treatment(column.withName(earlier));
                if (before != Treatment.CLEAR) {
                    treatment = before;
                    inherited.put(column.name(), earlier);
                }
            }
            if (treatment != Treatment.CLEAR) {
                treatments.put(column.name(), treatment);
            }
        }
        return new Layout(
                treatments,
                inherited,
                shape.keyNamed(key),
                treatments.containsValue(Treatment.HASH) ? maskKeyId : "",
                Layout.fingerprint(shape, treatments));
    }

    /**
     * These settings, but hiding at least what was hidden after an event. Files alone do not lift a mask, since they may
     * be those of an old commit: that waits until the table is rebuilt.
     */
    public CaptureSettings hidingAsAfter(SchemaEvent last, boolean hasMaskKey) {
        Shape shape = last.change().after();
        if (shape == null) {
            return this;
        }
        Layout wanted = layout(shape, last.layout().inherited(), "");
        Map<String, Treatment> kept = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        kept.putAll(columns);
        last.layout().treatments().forEach((column, treatment) -> {
            if (wanted.treatment(column).showsMoreThan(treatment)) {
                kept.put(column, treatment == Treatment.HASH && !hasMaskKey ? Treatment.NULL : treatment);
            }
        });
        return new CaptureSettings(version, table, topic, key, kept, sensitive, approved);
    }

    /** Whether any value may have to be kept out of Kafka. */
    public boolean withholds() {
        return !columns.isEmpty() || !sensitive.equals(Sensitive.NONE);
    }

    private Treatment treatment(Column column) {
        return named(column.name())
                .orElse(
                        sensitive.matches(column) && !isApproved(column.name()) && !column.equals(Shards.COLUMN)
                                ? Treatment.EXCLUDE
                                : Treatment.CLEAR);
    }

    private Optional<Treatment> named(String column) {
        return columns.entrySet().stream()
                .filter(entry -> entry.getKey().equalsIgnoreCase(column))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    private boolean isApproved(String column) {
        return approved.stream().anyMatch(name -> name.equals("*") || name.equalsIgnoreCase(column));
    }
}
