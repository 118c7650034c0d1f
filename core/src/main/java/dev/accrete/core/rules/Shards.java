package dev.accrete.core.rules;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TypeChange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The one shape of a table whose shards may each be at another point of a migration. */
public final class Shards {
    /** Tells which shard a row is from, and ends the key. */
    public static final Column COLUMN = new Column("_accrete_shard", "shard", false);

    private Shards() {}

    /** The narrowest shape that holds the rows of each, with what they cannot agree on. It has no history in it. */
    public static Shape join(Map<String, Shape> shards) {
        Map<String, Shape> sorted = new TreeMap<>(shards);
        List<Shape> widestFirst = sorted.values().stream()
                .sorted(Comparator.comparing(shape -> -shape.columns().size()))
                .toList();
        List<String> names = new ArrayList<>();
        for (Shape shape : widestFirst) {
            int place = 0;
            for (String name : shape.names()) {
                if (!names.contains(name)) {
                    names.add(place, name);
                }
                place = names.indexOf(name) + 1;
            }
        }
        List<Shape.Conflict> conflicts = new ArrayList<>();
        List<Column> columns = new ArrayList<>(
                names.stream().map(name -> column(name, sorted, conflicts)).toList());
        columns.add(COLUMN);
        if (widestFirst.stream().map(Shape::key).distinct().count() > 1) {
            conflicts.add(new Shape.Conflict(
                    null,
                    "the shards' keys differ: "
                            + who(sorted, shape -> shape.key().toString())));
        }
        List<String> key = widestFirst.get(0).key();
        return new Shape(
                columns,
                key.isEmpty() ? List.of() : List.of(new Shape.UniqueKey(Shape.PRIMARY, withShard(key))),
                widestFirst.stream()
                        .flatMap(shape -> shape.cascades().stream())
                        .distinct()
                        .sorted()
                        .toList(),
                "",
                null,
                conflicts);
    }

    /** The shape once every shard has this one, if the model is of shards. */
    public static Shape like(Shape model, Shape shape) {
        return model.isSharded() ? join(Map.of("", shape)) : shape;
    }

    public static List<String> withShard(List<String> key) {
        return key.contains(COLUMN.name())
                ? key
                : Stream.concat(key.stream(), Stream.of(COLUMN.name())).toList();
    }

    private static Column column(String name, Map<String, Shape> shards, List<Shape.Conflict> conflicts) {
        List<Column> found = shards.values().stream()
                .flatMap(shape -> shape.column(name).stream())
                .toList();
        List<String> types = found.stream().map(Column::type).distinct().toList();
        Optional<String> widest = types.stream()
                .filter(wide -> types.stream()
                        .allMatch(type ->
                                Dialect.MYSQL.types().compare(type, wide).compareTo(TypeChange.WIDEN) <= 0))
                .findFirst();
        if (widest.isEmpty()) {
            conflicts.add(new Shape.Conflict(
                    name,
                    "the shards' types differ, and none holds the others' values: "
                            + who(
                                    shards,
                                    shape ->
                                            shape.column(name).map(Column::type).orElse("missing"))));
        }
        // A marker in any shard's comment makes the column sensitive.
        String comments = found.stream()
                .map(Column::comment)
                .filter(Objects::nonNull)
                .distinct()
                .collect(joining("\n"));
        return new Column(
                name,
                widest.orElse(types.get(0)),
                found.size() < shards.size() || found.stream().anyMatch(Column::nullable),
                false,
                null,
                comments.isEmpty() ? null : comments);
    }

    private static String who(Map<String, Shape> shards, Function<Shape, String> what) {
        Map<String, List<String>> groups = new LinkedHashMap<>();
        shards.forEach((shard, shape) -> groups.computeIfAbsent(what.apply(shape), first -> new ArrayList<>())
                .add(shard));
        return groups.entrySet().stream()
                .map(group -> group.getKey() + " on " + String.join(", ", group.getValue()))
                .collect(joining("; "));
    }

    /**
     * The findings of one shard's event that only repeat what a person has approved for another: the same change,
     * which this shard has had less often in the last week than that one.
     */
    public static List<Finding> approvedElsewhere(
            Subject subject, SchemaEvent event, List<Finding> findings, List<SchemaEvent> journal) {
        Change.Part part = event.change().part();
        if (part == null) {
            return List.of();
        }
        List<Change.Part> recent = journal.stream()
                .filter(earlier -> earlier.number() < event.number()
                        && event.time() - earlier.time() < Duration.ofDays(7).toMillis())
                .map(earlier -> earlier.change().part())
                .filter(Objects::nonNull)
                .toList();
        return findings.stream()
                .filter(finding -> subject.sink().approvals().stream().anyMatch(approval -> approval.covers(finding)))
                .filter(finding -> {
                    Map<String, Long> times = recent.stream()
                            .filter(other -> outcome(other, finding).equals(outcome(part, finding))
                                    && Classifier.classify(subject, other.change()).stream()
                                            .anyMatch(finding::isLike))
                            .collect(Collectors.groupingBy(Change.Part::shard, Collectors.counting()));
                    return times.values().stream().anyMatch(count -> count > times.getOrDefault(part.shard(), 0L));
                })
                .toList();
    }

    /** What became of the finding's column, or else of the key. */
    private static Optional<String> outcome(Change.Part part, Finding finding) {
        String column = finding.column();
        return Optional.ofNullable(part.change().after())
                .flatMap(after -> column == null
                        ? Optional.of(after.key().toString())
                        : after.column(part.change().renames().getOrDefault(column, column))
                                .map(found -> found.name() + " " + found.type()));
    }
}
