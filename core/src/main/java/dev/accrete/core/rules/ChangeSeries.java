package dev.accrete.core.rules;

import static java.util.stream.Collectors.toMap;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Sink;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's changes that wait together, as those of one deploy do. The pipeline and the check both judge them here, so
 * that they ask a person for the same decision.
 *
 * @param followed how many of the changes the settings have followed, so that they know the columns by the names after those
 */
public record ChangeSeries(TableConfig config, List<Change> changes, int followed) {
    /** The settings under the columns' names just before one of the changes. The number of changes stands for the end. */
    public TableConfig configBefore(int index) {
        Sink sink = config.sink();
        for (int i = followed; i < index; i++) {
            sink = renamed(sink, renamesOf(changes.get(i)));
        }
        for (int i = followed - 1; i >= index; i--) {
            sink = renamed(
                    sink,
                    renamesOf(changes.get(i)).entrySet().stream()
                            .collect(toMap(Map.Entry::getValue, Map.Entry::getKey)));
        }
        return config.withSink(sink);
    }

    private static Sink renamed(Sink sink, Map<String, String> renames) {
        return renames.isEmpty() ? sink : sink.following(renames);
    }

    /** A rename on one shard renames nothing in the table, whose other shards still have the old name. */
    private static Map<String, String> renamesOf(Change change) {
        return change.part() == null ? change.renames() : Map.of();
    }

    /** The findings of one change, without those that only follow from another change of the series. */
    public List<Finding> findings(int index) {
        Change change = changes.get(index);
        // The table that comes back is part of the decision about the one that was lost.
        if (change.before() == null && index > 0 && changes.get(index - 1).after() == null) {
            return List.of();
        }
        List<Finding> findings = Classifier.classify(configBefore(index), change);
        boolean newKey = findings.stream().anyMatch(finding -> finding.rule() == Rule.CHANGE_PRIMARY_KEY);
        return findings.stream()
                .filter(finding -> !(newKey && finding.rule() == Rule.NO_KEY && !isRefusedAtEnd(finding)))
                .toList();
    }

    /** The table's shape after the last change. Null if it is gone or not known. */
    public @Nullable Shape end() {
        return changes.isEmpty() ? null : changes.get(changes.size() - 1).after();
    }

    /** Whether the table cannot be copied for this reason even after the last change. */
    boolean isRefusedAtEnd(Finding finding) {
        Shape end = end();
        return end != null
                && Refusals.of(configBefore(changes.size()), end).stream().anyMatch(finding::isLike);
    }

    /** Maps the name that each renamed column had before change {@code from} to the one that it has before change {@code to}. */
    public Map<String, String> renames(int from, int to) {
        Map<String, String> names = new HashMap<>();
        Set<String> seen = new HashSet<>();
        for (Change change : changes.subList(from, to)) {
            // The base table can be ahead of its rows, and have a column that one of the changes adds.
            Stream.ofNullable(change.before())
                    .flatMap(before -> before.names().stream())
                    .filter(seen::add)
                    .filter(name -> !names.containsValue(name))
                    .forEach(name -> names.put(name, name));
            Map<String, String> renames = renamesOf(change);
            Shape after = change.after();
            names.values()
                    .removeIf(name ->
                            change.effect(Effect.Kind.COLUMN_DROPPED, name).isPresent());
            names.replaceAll((first, name) -> renames.getOrDefault(name, name));
            names.values().removeIf(name -> after != null && after.column(name).isEmpty());
        }
        names.entrySet().removeIf(name -> name.getKey().equals(name.getValue()));
        return names;
    }

    /**
     * The first change from which the table may be rebuilt, if all of them arrive together. A rebuild takes in every
     * later change, so none of those can be proven harmless. The number of changes means that there is no rebuild.
     */
    public int firstRebuild() {
        return IntStream.range(0, changes.size())
                .filter(this::mayRebuild)
                .findFirst()
                .orElse(changes.size());
    }

    private boolean mayRebuild(int index) {
        List<Finding> findings = findings(index);
        return switch (Handling.of(changes.get(index), findings)) {
            case IN_PLACE -> false;
            case REBUILD -> true;
            case PROOF -> IntStream.range(index, changes.size()).anyMatch(i -> Verdict.of(findings(i)) == Verdict.HOLD);
            case BACKFILL -> {
                List<String> filled = findings.stream()
                        .filter(finding -> finding.rule() == Rule.ADD_FILLED_COLUMN)
                        .map(Finding::column)
                        .filter(Objects::nonNull)
                        .toList();
                yield IntStream.range(index + 1, changes.size())
                        .anyMatch(i -> ValueLoss.spoils(filled, List.of(), changes.get(i), findings(i)));
            }
        };
    }
}
