package dev.accrete.plan.simulation;

import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.types.LakeType;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A table's rows by key. A row maps the names of its other columns to numbers or text, and leaves out its nulls. */
record Rows(NavigableMap<Long, Map<String, Object>> byKey) {
    static final Rows NONE = new Rows(new TreeMap<>());

    /** No row removes the key. */
    Rows with(long key, Map<String, Object> row) {
        NavigableMap<Long, Map<String, Object>> changed = new TreeMap<>(byKey);
        changed.compute(key, (same, old) -> row);
        return new Rows(changed);
    }

    Rows editing(Consumer<Map<String, Object>> edit) {
        NavigableMap<Long, Map<String, Object>> changed = new TreeMap<>(byKey);
        changed.replaceAll((key, row) -> edited(row, edit));
        return new Rows(changed);
    }

    /** Null for no row. */
    static Map<String, Object> edited(Map<String, Object> row, Consumer<Map<String, Object>> edit) {
        if (row == null) {
            return null;
        }
        Map<String, Object> copy = new TreeMap<>(row);
        edit.accept(copy);
        return copy;
    }

    Rows only(Collection<String> columns) {
        return editing(row -> row.keySet().retainAll(columns));
    }

    /** Leaves what a table of this definition can hold. As in the real transform, any other value becomes null. */
    static void fit(Map<String, Object> row, TableDefinition definition) {
        row.entrySet()
                .removeIf(cell -> definition
                        .copyOf(cell.getKey())
                        .filter(column -> holds(column.type(), cell.getValue()))
                        .isEmpty());
    }

    private static boolean holds(LakeType type, Object value) {
        return value instanceof Long number
                ? type.kind() == LakeType.Kind.LONG || (type.kind() == LakeType.Kind.INT && number <= Integer.MAX_VALUE)
                : type.kind() == LakeType.Kind.STRING;
    }

    static List<String> columnsOf(TableDefinition definition) {
        return definition.copied().stream().map(LakeColumn::source).toList();
    }

    long differingFrom(Rows other) {
        return Stream.concat(byKey.keySet().stream(), other.byKey.keySet().stream())
                .distinct()
                .filter(key -> !Objects.equals(byKey.get(key), other.byKey.get(key)))
                .count();
    }
}
