package dev.accrete.gate.fuzz;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.rules.Classifier;
import dev.accrete.core.rules.Handling;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.rules.ValueLoss;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One migration that ran, with what the classifier made of it and what really happened.
 *
 * @param changes what the log told
 * @param followed the shape that the log led to, before any look at the catalog
 */
record Trial(TableConfig config, State before, State after, List<Change> changes, Shape followed) {
    /** The catalog's shape, and each row's values as text by its id. */
    record State(Shape shape, Map<String, Map<String, String>> rows) {}

    List<Finding> findings() {
        return changes.stream()
                .flatMap(change -> Classifier.classify(config, change).stream())
                .toList();
    }

    boolean isHeld() {
        return Verdict.of(findings()) == Verdict.HOLD;
    }

    boolean needsProof() {
        return !isHeld() && findings().stream().anyMatch(finding -> Handling.isSettledByComparison(finding.rule()));
    }

    /** No row and no value changed, and the two catalogs differ only in ways that the rules call safe. */
    boolean isHarmless() {
        return keptEveryValue()
                && Verdict.of(Classifier.classify(config, new Change(before.shape, after.shape, List.of())))
                        != Verdict.HOLD;
    }

    boolean keptEveryValue() {
        return before.rows.keySet().equals(after.rows.keySet())
                && before.shape.names().stream()
                        .allMatch(column -> after.shape.column(column).isPresent() && isSame(column, column));
    }

    /** What would have left the lake wrong, or held a table because its shape was misread. */
    Optional<String> fault() {
        if (!comparable(followed).equals(comparable(after.shape))) {
            return Optional.of(
                    "the log led to " + comparable(followed) + "\nand the catalog has " + comparable(after.shape));
        }
        // A rebuild or a comparison reads every value, so nothing can slip through.
        if (changes.stream()
                .map(change -> Handling.of(change, Classifier.classify(config, change)))
                .anyMatch(handling -> handling == Handling.REBUILD || handling == Handling.PROOF)) {
            return Optional.empty();
        }
        if (changes.stream().anyMatch(change -> change.has(Effect.Kind.TABLE_EMPTIED))) {
            return Optional.of("rows outlasted a TRUNCATE").filter(fault -> !after.rows.isEmpty());
        }
        if (!before.rows.keySet().equals(after.rows.keySet())) {
            return Optional.of("the rows " + before.rows.keySet() + " became " + after.rows.keySet());
        }
        return after.shape.names().stream()
                .flatMap(column -> fault(column).stream())
                .findFirst();
    }

    private Optional<String> fault(String column) {
        Map<String, String> earlierNames = new HashMap<>();
        changes.forEach(change -> change.renames().forEach((from, to) -> earlierNames.put(to, from)));
        String old = earlierNames.getOrDefault(column, column);
        List<String> values = after.rows.values().stream()
                .map(row -> row.get(column))
                .distinct()
                .toList();
        if (has(Rule.ADD_FILLED_COLUMN, column)) {
            boolean constant =
                    changes.stream().anyMatch(change -> change.effects().contains(Effect.filledWithConstant(column)));
            return Optional.of(column + " should have one value, and has " + values)
                    .filter(fault -> constant && values.size() > 1);
        }
        if (has(Rule.ADD_COLUMN, column)) {
            return Optional.of(column + " should be null, and has " + values)
                    .filter(fault -> values.stream().anyMatch(Objects::nonNull));
        }
        // Where the server did not check, the pipeline counts the column's nulls and finds those that were replaced.
        boolean counted = changes.stream()
                .flatMap(change -> ValueLoss.atStake(change, Classifier.classify(config, change)).stream())
                .anyMatch(finding -> finding.rule() == Rule.TIGHTEN_NULL
                        && before.rows.values().stream().anyMatch(row -> row.get(finding.column()) == null));
        return counted || isSame(old, column)
                ? Optional.empty()
                : Optional.of(column + " changed from "
                        + before.rows.values().stream().map(row -> row.get(old)).toList() + " to "
                        + after.rows.values().stream()
                                .map(row -> row.get(column))
                                .toList());
    }

    private boolean has(Rule rule, String column) {
        return findings().stream().anyMatch(finding -> finding.rule() == rule && column.equals(finding.column()));
    }

    private boolean isSame(String old, String now) {
        return before.rows.entrySet().stream()
                .allMatch(row -> Objects.equals(
                        row.getValue().get(old), after.rows.get(row.getKey()).get(now)));
    }

    /** Without the names of constraints and the spelling of expressions, which the catalog chooses. */
    private static String comparable(Shape shape) {
        return shape == null
                ? "nothing"
                : shape.logged().columns().stream()
                                .map(column -> column.name() + " " + column.type()
                                        + (column.nullable() ? "" : " not null")
                                        + (column.identity() ? " identity" : "") + (column.virtual() ? " virtual" : ""))
                                .toList()
                        + " key " + shape.key() + " without " + shape.omitted() + " " + shape.characterSet()
                        + (shape.relation() == null
                                ? ""
                                : " "
                                        + shape.relation().attributes().values().stream()
                                                .map(column -> new TreeMap<>(column.parts()).toString())
                                                .sorted()
                                                .toList());
    }
}
