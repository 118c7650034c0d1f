package dev.accrete.core.schema;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A source table at one moment, with all that decides how its next statement is read and judged.
 *
 * @param uniqueKeys the primary key among them
 * @param cascades foreign keys whose actions change this table's rows without a trace in the log
 * @param characterSet what new text columns get by default
 * @param relation only for a PostgreSQL table
 * @param conflicts what a table's shards disagree on in a way that no one shape can hold
 * @param skipped columns that the log has but that cannot be copied, by their places in a logged row
 * @param engine the storage engine, if it is one whose log may differ from its rows
 * @param provisional whether the shape was read from the catalog some time after its statement, and is not yet confirmed
 * @param comment the table's own
 */
public record Shape(
        List<Column> columns,
        List<UniqueKey> uniqueKeys,
        List<String> cascades,
        String characterSet,
        @Nullable Relation relation,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Conflict> conflicts,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<Integer, Column> skipped,
        @Nullable String engine,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean provisional,
        @Nullable String comment) {
    public static final String PRIMARY = "PRIMARY";

    /** One disagreement among shards. With no column, it is about the key. */
    public record Conflict(@Nullable String column, String message) {}

    public record UniqueKey(String name, List<String> columns) {}

    public Shape {
        columns = List.copyOf(columns);
        uniqueKeys = List.copyOf(uniqueKeys);
        cascades = List.copyOf(cascades);
        conflicts = List.copyOf(requireNonNullElse(conflicts, List.of()));
        skipped = Map.copyOf(requireNonNullElse(skipped, Map.of()));
    }

    public Shape(
            List<Column> columns,
            List<UniqueKey> uniqueKeys,
            List<String> cascades,
            String characterSet,
            @Nullable Relation relation,
            List<Conflict> conflicts) {
        this(columns, uniqueKeys, cascades, characterSet, relation, conflicts, Map.of(), null, false, null);
    }

    public Shape(List<Column> columns, List<UniqueKey> uniqueKeys, List<String> cascades, String characterSet) {
        this(columns, uniqueKeys, cascades, characterSet, null, List.of());
    }

    public static Shape of(List<Column> columns, List<String> key) {
        return new Shape(columns, key.isEmpty() ? List.of() : List.of(new UniqueKey(PRIMARY, key)), List.of(), "");
    }

    /** The primary key, else the shortest unique key that cannot be null, else nothing. */
    public List<String> key() {
        return usableKeys().stream()
                .min(Comparator.<UniqueKey, Boolean>comparing(key -> !key.name().equals(PRIMARY))
                        .thenComparing(key -> key.columns().size())
                        .thenComparing(key -> key.columns().toString()))
                .map(UniqueKey::columns)
                .orElse(List.of());
    }

    /** The key with these columns, matched in any letter case. The table's own key if there are no names, and no key for `none`. */
    public List<String> keyNamed(List<String> named) {
        if (named.size() == 1
                && named.get(0).equalsIgnoreCase("none")
                && find("none").isEmpty()) {
            return List.of();
        }
        List<String> spelled = named.stream()
                .map(name -> find(name).map(Column::name).orElse(name))
                .toList();
        return named.isEmpty() ? key() : isSharded() ? Shards.withShard(spelled) : spelled;
    }

    /** The unique keys that cannot be null, and so tell every row apart. */
    public List<UniqueKey> usableKeys() {
        return uniqueKeys.stream()
                .filter(key -> relation == null || !relation.deferrable().contains(key.columns()))
                .filter(key -> key.columns().stream()
                        .allMatch(name -> column(name)
                                .filter(column -> !column.nullable())
                                .isPresent()))
                .toList();
    }

    public Optional<Column> column(String name) {
        return columns.stream().filter(column -> column.name().equals(name)).findFirst();
    }

    /** Finds a column by a name that a person typed, in any letter case. */
    public Optional<Column> find(String name) {
        return column(name)
                .or(() -> columns.stream()
                        .filter(column -> column.name().equalsIgnoreCase(name))
                        .findFirst());
    }

    /** This shape reduced to what a contract records, for comparisons that should ignore the rest. */
    public Shape essence() {
        return of(
                columns.stream()
                        .map(column -> new Column(column.name(), column.type(), column.nullable()))
                        .toList(),
                key());
    }

    /** Whether this is the joined shape of shards, which has a column for each row's shard. */
    public boolean isSharded() {
        return !columns.isEmpty() && columns.get(columns.size() - 1).type().equals(Shards.COLUMN.type());
    }

    public List<String> names() {
        return columns.stream().map(Column::name).toList();
    }

    /** The columns that the lake leaves out, because the log does not have the values that a read would give. */
    public List<String> omitted() {
        return relation != null
                ? relation.omitted()
                : skipped.values().stream().map(Column::name).sorted().toList();
    }

    /** Whether each of these names is of a column, copied or omitted. */
    public boolean hasAll(Stream<String> others) {
        List<String> copied = names();
        return others.allMatch(name -> copied.contains(name) || omitted().contains(name));
    }

    /** This shape with its skipped columns back in their places, as statements and logged rows have them. */
    public Shape logged() {
        List<Column> all = new ArrayList<>(columns);
        new TreeMap<>(skipped).forEach(all::add);
        return with(all, Map.of());
    }

    public Shape with(List<Column> copied, Map<Integer, Column> others) {
        return new Shape(
                copied, uniqueKeys, cascades, characterSet, relation, conflicts, others, engine, provisional, comment);
    }

    public Shape withEngine(@Nullable String other) {
        return new Shape(
                columns, uniqueKeys, cascades, characterSet, relation, conflicts, skipped, other, provisional, comment);
    }

    public Shape asProvisional() {
        return new Shape(
                columns, uniqueKeys, cascades, characterSet, relation, conflicts, skipped, engine, true, comment);
    }

    /** An empty comment is none. */
    public Shape withComment(@Nullable String other) {
        return new Shape(
                columns,
                uniqueKeys,
                cascades,
                characterSet,
                relation,
                conflicts,
                skipped,
                engine,
                provisional,
                other == null || other.isEmpty() ? null : other);
    }
}
