package dev.accrete.core.schema;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one statement did to one table.
 *
 * @param before null if the table did not exist, or its shape was not known
 * @param after the same, for the time after the statement
 * @param part for a sharded table, the shard that the statement ran on and the change to that shard alone
 */
public record Change(
        @Nullable Shape before,
        @Nullable Shape after,
        List<Effect> effects,
        @Nullable Part part) {
    public record Part(String shard, Change change) {}

    public Change(@Nullable Shape before, @Nullable Shape after, List<Effect> effects) {
        this(before, after, effects, null);
    }

    public Change {
        effects = List.copyOf(effects);
    }

    public Change with(Effect effect) {
        return new Change(
                before,
                after,
                Stream.concat(effects.stream(), Stream.of(effect)).toList(),
                part);
    }

    /** The one shard whose rows the change affects. Empty if it affects the whole table. */
    public List<String> shards() {
        return part == null ? List.of() : List.of(part.shard);
    }

    public boolean has(Effect.Kind kind) {
        return effects.stream().anyMatch(effect -> effect.kind() == kind);
    }

    public Optional<Effect> effect(Effect.Kind kind, String column) {
        return effects.stream()
                .filter(effect -> effect.kind() == kind && effect.column().equals(column))
                .findFirst();
    }

    /** Maps the old name of each renamed column to its new name. */
    public Map<String, String> renames() {
        return effects.stream()
                .filter(effect -> effect.kind() == Effect.Kind.COLUMN_RENAMED)
                .collect(Collectors.toMap(Effect::column, Effect::detail));
    }
}
