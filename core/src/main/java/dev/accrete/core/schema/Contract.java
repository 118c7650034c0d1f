package dev.accrete.core.schema;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.text.YamlReader;
import dev.accrete.core.text.YamlWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table's schema.yaml: the source's shape, with an id that stays with each column for life.
 *
 * @param lastColumnId the highest id ever given, so that none is given twice
 */
public record Contract(
        Integer version,
        Dialect dialect,
        String database,
        String table,
        List<String> key,
        List<Field> columns,
        int lastColumnId) {
    private static final int MOST_COLUMNS = 4096;

    public record Field(int id, String name, String type, Boolean nullable) {
        public Field {
            YamlReader.required(name, "name");
            YamlReader.required(type, "type");
            nullable = requireNonNullElse(nullable, true);
        }
    }

    public Contract {
        version = YamlReader.version(version);
        YamlReader.required(dialect, "dialect");
        YamlReader.required(database, "database");
        YamlReader.required(table, "table");
        key = List.copyOf(requireNonNullElse(key, List.of()));
        YamlReader.between(YamlReader.required(columns, "columns").size(), 0, 1, MOST_COLUMNS, "the number of columns");
        columns = columns.stream()
                .map(field ->
                        new Field(field.id(), field.name(), dialect.types().normalize(field.type()), field.nullable()))
                .toList();
        Set<String> names = new HashSet<>();
        Set<Integer> ids = new HashSet<>();
        for (Field field : columns) {
            if (!names.add(field.name()) || !ids.add(field.id()) || field.id() < 1 || field.id() > lastColumnId) {
                throw AccreteException.usage(
                        "column " + field.name() + " needs a name and an id of its own",
                        "give it an id from 1 to last-column-id that no other column has or had");
            }
        }
        if (!names.containsAll(key)) {
            throw AccreteException.usage("the key " + key + " names a column that is not listed", "correct the key");
        }
    }

    /** The contract at onboarding, whose columns are numbered by the same code as in an evolution. */
    public static Contract first(Dialect dialect, TableName name, Shape shape) {
        return numbered(dialect, name, shape, Map.of(), 0);
    }

    /** The contract of a later shape. {@code renamed} maps old column names to new ones. */
    public Contract evolve(Shape shape, Map<String, String> renamed) {
        Map<String, Integer> ids = new HashMap<>();
        for (Field field : columns) {
            if (renamed.containsKey(field.name()) || !renamed.containsValue(field.name())) {
                ids.put(renamed.getOrDefault(field.name(), field.name()), field.id());
            }
        }
        return numbered(dialect, name(), shape, ids, lastColumnId);
    }

    private static Contract numbered(
            Dialect dialect, TableName name, Shape shape, Map<String, Integer> ids, int lastId) {
        List<Field> fields = new ArrayList<>();
        int last = lastId;
        for (Column column : shape.columns()) {
            Integer kept = ids.get(column.name());
            fields.add(new Field(kept == null ? ++last : kept, column.name(), column.type(), column.nullable()));
        }
        return new Contract(1, dialect, name.database(), name.table(), shape.key(), fields, last);
    }

    public TableName name() {
        return new TableName(database, table);
    }

    public Shape shape() {
        return Shape.of(
                columns.stream()
                        .map(field -> new Column(field.name(), field.type(), field.nullable()))
                        .toList(),
                key);
    }

    /** The change from this contract to a later one. Column ids tell a rename from a drop and an add. */
    public Change changeTo(Contract later) {
        List<Effect> effects = new ArrayList<>();
        for (Field old : columns) {
            Optional<Field> now = later.columns.stream()
                    .filter(field -> field.id() == old.id())
                    .findFirst();
            if (now.isEmpty()) {
                effects.add(new Effect(Effect.Kind.COLUMN_DROPPED, old.name(), ""));
            } else if (!now.get().name().equals(old.name())) {
                effects.add(new Effect(
                        Effect.Kind.COLUMN_RENAMED, old.name(), now.get().name()));
            }
        }
        return new Change(shape(), later.shape(), effects);
    }

    /** Whether this is the contract that onboarding a table of that shape would give, ids apart. */
    public boolean describes(@Nullable Shape other) {
        return other != null && shape().equals(other.essence());
    }

    public String toYaml() {
        return YamlWriter.write(
                "The source table as Accrete knows it. Your own settings go in sink.yaml, beside it.", this);
    }
}
