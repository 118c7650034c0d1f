package dev.accrete.core.schema;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What PostgreSQL's catalog knows of a table beyond its columns. It tells a rename from a drop and an add, and shows
 * whether the log has what a copy needs.
 *
 * @param omitted generated columns, which the log leaves out
 * @param leaves where the rows are: the table itself, or its partitions
 * @param deferrable the keys that may be broken inside a transaction
 * @param hasChildren whether other tables inherit from it
 * @param membership changes whenever the table joins the publication; empty while it is outside
 */
public record Relation(
        long oid,
        Map<String, Attribute> attributes,
        List<String> omitted,
        List<Leaf> leaves,
        List<List<String>> deferrable,
        boolean hasChildren,
        String membership) {
    /**
     * A column.
     *
     * @param declared the type's oid and modifier, as the log gives them
     * @param fills whether adding it as it is now gives the old rows a value
     * @param parts the enum labels and composite types in its values, by their oids
     */
    public record Attribute(int number, String declared, boolean fills, Map<String, String> parts) {
        /** Whether no label or composite type that it has is spelled otherwise in a later state. */
        public boolean printsAs(Attribute later) {
            return parts.entrySet().stream()
                    .allMatch(part -> later.parts
                            .getOrDefault(part.getKey(), part.getValue())
                            .equals(part.getValue()));
        }
    }

    /**
     * A table that has rows of its own.
     *
     * @param name quoted for SQL
     * @param storage changes whenever its rows are written anew or it is attached again
     * @param columns changes whenever a statement alters one of its columns; earlier releases did not note it
     * @param identity the columns whose old values are logged, unless {@code full} says that all are
     * @param generated a generated column in the replica identity, if the server refuses updates for that once the
     *     table is published, as version 18 does
     */
    public record Leaf(
            long oid,
            String name,
            String storage,
            @Nullable String columns,
            boolean logged,
            boolean full,
            List<String> identity,
            @Nullable String generated) {
        /** Whether the server takes updates and deletes while the table is published. */
        public boolean canBeUpdated() {
            return generated == null && identifies(List.of());
        }

        public boolean identifies(List<String> key) {
            return full || (!identity.isEmpty() && identity.containsAll(key));
        }
    }

    public boolean canBePublished() {
        return leaves.stream().allMatch(leaf -> leaf.logged && leaf.canBeUpdated());
    }

    /** Whether the application's updates fail because the table was added to the publication, by its name. */
    public boolean suffersFromPublication() {
        return membership.matches(".*/.+") && leaves.stream().anyMatch(leaf -> leaf.logged && !leaf.canBeUpdated());
    }

    /** The first leaf that has a {@link Leaf#generated} column. */
    public Optional<Leaf> leafWithGeneratedIdentity() {
        return leaves.stream().filter(leaf -> leaf.generated != null).findFirst();
    }

    /** Whether the log has these columns of every row that is updated or deleted. */
    public boolean identifies(List<String> key) {
        return leaves.stream().allMatch(leaf -> leaf.identifies(key));
    }

    public Optional<Leaf> leaf(long leafOid) {
        return leaves.stream().filter(leaf -> leaf.oid == leafOid).findFirst();
    }

    public Optional<String> nameOf(int number) {
        return attributes.entrySet().stream()
                .filter(entry -> entry.getValue().number == number)
                .map(Map.Entry::getKey)
                .findFirst();
    }
}
