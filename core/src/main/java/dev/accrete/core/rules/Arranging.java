package dev.accrete.core.rules;

import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Arrangement;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.PartitionBy;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.SortKey;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.types.LakeType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Checks `partition-by` and `sort-by` against a table's columns. */
public final class Arranging {
    private final TableConfig config;
    private final Shape shape;
    private final List<Finding> refusals = new ArrayList<>();
    private final Set<List<String>> named = new HashSet<>();

    public Arranging(TableConfig config, Shape shape) {
        this.config = config;
        this.shape = shape;
        for (PartitionBy.Field field : config.sink().partitionBy().fields()) {
            check("partition-by", field.toString(), field.column(), field.transform()::fits);
        }
        for (SortKey key : config.sink().sortBy()) {
            check("sort-by", key.toString(), key.column(), type -> !type.list());
        }
    }

    List<Finding> refusals() {
        return refusals;
    }

    /** The settings under the lake's names. Empty if there are none, or if the table is refused for them. */
    public Optional<Arrangement> inLake() {
        Sink sink = config.sink();
        return named.isEmpty() || !refusals.isEmpty()
                ? Optional.empty()
                : Optional.of(new Arrangement(sink.partitionBy(), sink.sortBy())
                        .renamed(name ->
                                sink.lakeName(shape.find(name).orElseThrow().name())));
    }

    private void check(String setting, String item, String name, Predicate<LakeType> fits) {
        Optional<Column> column =
                shape.find(name).filter(found -> !config.sink().excludes(found.name()));
        Optional<LakeType> type = column.flatMap(this::lakeType);
        String cause = "";
        if (column.isEmpty()) {
            cause = "the table has no column " + name + " that is copied";
        } else if (!named.add(List.of(setting, column.get().name()))) {
            cause = "it names that column twice";
        } else if (type.filter(fits.negate()).isPresent()) {
            cause = "that does not work on the type " + type.get();
        }
        if (!cause.isEmpty()) {
            refusals.add(config.finding(Rule.UNUSABLE_SETTING, name, setting + " has " + item + ", but " + cause));
        }
    }

    private Optional<LakeType> lakeType(Column column) {
        try {
            return Optional.of(LakeColumns.of(config, column, false).type());
        } catch (AccreteException reportedByTheGenerator) {
            return Optional.empty();
        }
    }
}
