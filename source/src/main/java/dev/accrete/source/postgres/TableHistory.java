package dev.accrete.source.postgres;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Relation;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table through one transaction, or through the time between two looks at the catalog. No reader sees the steps
 * in between, so they add up to one change.
 */
public final class TableHistory {
    private static final int LONGEST_TEXT = 20_000;

    private final TableName name;
    private final Shape initial;
    private final Set<Effect> effects = new LinkedHashSet<>();

    /** By their numbers, the columns in which old rows may not be null, and whether all those rows have one value. */
    private final Map<Integer, Boolean> filled = new TreeMap<>();

    private final Set<String> statements = new LinkedHashSet<>();
    private TableName currentName;
    private Shape shape;
    private boolean rewriting;
    private boolean shapeUnknown;

    /** The shapes that the table had while rows were written, but for the present one. */
    private final List<Shape> writtenUnder = new ArrayList<>();

    private boolean wroteSinceLastStep;
    private @Nullable Keyless keyless;

    /** An update or a delete that the log has without the old values of this key. */
    private record Keyless(List<String> key, boolean deleted) {}

    TableHistory(TableName name, Shape initial) {
        this.name = name;
        this.initial = initial;
        currentName = name;
        shape = initial;
    }

    /** The shape after the last step, even if the table has another name for the moment. */
    public Shape shape() {
        return shape;
    }

    public String statement() {
        String text = statements.isEmpty() ? SchemaEvent.READ_FROM_CATALOG : String.join(";\n", statements);
        return text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + "..." : text;
    }

    /** The shape before the first step. */
    public Shape initial() {
        return initial;
    }

    /** Notes that the server is about to rewrite every row, for a new type or else for a new column. */
    void rewriting(boolean forType) {
        rewriting = true;
        if (forType) {
            doubt("a change of type wrote every row again, which can hide a USING");
        }
    }

    /**
     * Takes in the trigger's description after a statement. {@code empty} are the partitions that are known to have no
     * rows.
     */
    void described(Description description, Set<Long> empty, List<String> texts) {
        Shape next = description.shape();
        if (rewriting || !next.equals(shape) || !currentName.equals(description.name())) {
            statements.addAll(texts);
        }
        newLeaves(next)
                .filter(leaf -> !empty.contains(leaf.oid()))
                .forEach(leaf -> effects.add(Effect.onTable(Kind.ROWS_REMOVED, "attaching " + leaf.name())));
        currentName = description.name();
        step(next, false, false);
    }

    /**
     * Takes in the catalog's shape. A new data file may hide changed values, unless a trigger {@code watched} the
     * table and has told of every change to its columns.
     *
     * @param admitted whether capture has just made sure that the log has all of the table's changes from now on
     */
    public void compared(@Nullable Shape next, boolean watched, boolean admitted) {
        if (next == null || relation(next).oid() != relation(shape).oid()) {
            dropped(List.of(
                    watched ? SchemaEvent.READ_FROM_CATALOG : "(the catalog no longer has the table under its name)"));
            return;
        }
        newLeaves(next).forEach(leaf -> doubt("the new partition " + leaf.name() + " may have come with rows"));
        // A session can turn the trigger off for itself. VACUUM FULL, which it never sees, alters no column.
        if (relation(next).leaves().stream()
                .anyMatch(leaf -> relation(shape)
                        .leaf(leaf.oid())
                        .filter(old -> !old.storage().equals(leaf.storage()))
                        .filter(old -> !watched
                                || (old.columns() != null && !old.columns().equals(leaf.columns())))
                        .isPresent())) {
            doubt("something wrote every row again, which can be a change of type with a USING");
        }
        if (watched && !shape.essence().equals(next.essence())) {
            effects.add(Effect.onTable(Kind.UNKNOWN, "the source's catalog differs from what the DDL trigger told"));
        }
        step(next, true, admitted);
    }

    private Stream<Relation.Leaf> newLeaves(Shape next) {
        return relation(next).leaves().stream()
                .filter(leaf -> relation(shape).leaf(leaf.oid()).isEmpty());
    }

    private void step(Shape next, boolean fromCatalog, boolean admitted) {
        Relation before = relation(shape);
        Relation after = relation(next);
        before.leaves().stream()
                .filter(leaf -> after.leaf(leaf.oid()).isEmpty())
                .forEach(
                        leaf -> effects.add(Effect.onTable(Kind.ROWS_REMOVED, "dropping or detaching " + leaf.name())));
        after.leaves().stream()
                .filter(leaf -> leaf.logged()
                        && before.leaf(leaf.oid()).filter(old -> !old.logged()).isPresent())
                .forEach(leaf ->
                        doubt(leaf.name() + " was unlogged for a time, so the log lacks any rows written then"));
        after.attributes().forEach((column, attribute) -> {
            Optional<String> old = before.nameOf(attribute.number());
            if (old.isPresent()) {
                // Rows that were published under a new column's first name would not be found under its last.
                if (!old.get().equals(column)) {
                    filled.put(attribute.number(), false);
                }
            } else if (fromCatalog || rewriting || before.omitted().contains(column)) {
                filled.put(attribute.number(), false);
            } else if (attribute.fills()) {
                // The server wrote no row, so it keeps one value for them all, in attmissingval.
                filled.put(attribute.number(), true);
            }
        });
        if (!before.membership().equals(after.membership())) {
            effects.add(Effect.onTable(
                    Kind.LOG_INCOMPLETE, "the table was outside the publication, or the publication was altered"));
            shapeUnknown |= !admitted;
        }
        // A table outside the publication counts as unknown, so that capture adds it before any row is read.
        shapeUnknown |= after.membership().isEmpty() && after.canBePublished();
        if (wroteSinceLastStep) {
            writtenUnder.add(shape);
        }
        wroteSinceLastStep = false;
        rewriting = false;
        shape = next;
    }

    void dropped(List<String> texts) {
        statements.addAll(texts);
        effects.add(Effect.onTable(Kind.TABLE_DROPPED, ""));
        shapeUnknown = true;
    }

    void truncated(Set<Long> leaves) {
        boolean whole = relation(shape).leaves().stream().allMatch(leaf -> leaves.contains(leaf.oid()));
        statements.add("TRUNCATE");
        effects.add(
                whole
                        ? Effect.onTable(Kind.TABLE_EMPTIED, "TRUNCATE")
                        : Effect.onTable(Kind.ROWS_REMOVED, "TRUNCATE of a partition"));
    }

    /** Notes that rows may have changed with no events, so the lake table must be compared with the source. */
    public void doubt(String why) {
        if (effects.stream().noneMatch(effect -> effect.kind() == Kind.TABLE_REWRITTEN)) {
            effects.add(Effect.onTable(Kind.TABLE_REWRITTEN, why));
        }
    }

    public void incomplete(String why) {
        effects.add(Effect.onTable(Kind.LOG_INCOMPLETE, why));
    }

    /** Notes that a row is written, in the shape that the table has now. */
    public void writing() {
        wroteSinceLastStep = true;
    }

    /** Notes an update or a delete whose old row the log does not identify by this key, under its first names. */
    public void writingWithout(List<String> key, boolean deleting) {
        keyless = new Keyless(key, deleting || (keyless != null && keyless.deleted));
    }

    /** The change from the first shape to the latest, ignoring whether the table was since dropped or renamed. */
    public Change sinceOpening() {
        List<Effect> all = new ArrayList<>(effects);
        Relation before = relation(initial);
        Relation after = relation(shape);
        for (String column : initial.names()) {
            Relation.Attribute old = requireNonNull(before.attributes().get(column));
            Optional<String> now = after.nameOf(old.number());
            if (now.isEmpty()) {
                all.add(new Effect(Kind.COLUMN_DROPPED, column, ""));
                continue;
            }
            if (!now.get().equals(column)) {
                all.add(new Effect(Kind.COLUMN_RENAMED, column, now.get()));
            }
            if (!old.printsAs(requireNonNull(after.attributes().get(now.get())))) {
                all.add(new Effect(
                        Kind.VALUES_CHANGED,
                        column,
                        "a label or the attributes of its type changed, and the stored values with them"));
            }
        }
        filled.forEach((number, constant) -> after.nameOf(number)
                .filter(column -> before.nameOf(number).isEmpty())
                .ifPresent(column -> all.add(
                        constant ? Effect.filledWithConstant(column) : new Effect(Kind.COLUMN_FILLED, column, ""))));
        Change change = new Change(initial, shape, all);
        // A lasting rename with rows in its transaction makes the table be read again anyway.
        return !change.renames().isEmpty()
                ? change
                : passingEffect().map(change::with).orElse(change);
    }

    /** What is wrong with rows that were written while the table was otherwise than it ends. */
    private Optional<Effect> passingEffect() {
        // If the replica identity still lacks the key, the table is held for that.
        if (keyless != null && relation(shape).identifies(keyless.key)) {
            String why = "rows were changed while the replica identity lacked the key, so the log does not say which";
            return Optional.of(Effect.onTable(keyless.deleted ? Kind.LOG_INCOMPLETE : Kind.TABLE_REWRITTEN, why));
        }
        return writtenUnder.stream()
                .flatMap(passing -> PassingShapes.misfit(passing, shape).stream())
                .findFirst()
                .map(why -> Effect.onTable(Kind.TABLE_REWRITTEN, "rows were written while " + why));
    }

    /** The change that all the steps add up to. Empty if the table ends as it began. */
    public Optional<Change> result() {
        Change change = sinceOpening();
        if (!shapeUnknown && currentName.equals(name)) {
            return change.effects().isEmpty() && initial.equals(shape) ? Optional.empty() : Optional.of(change);
        }
        Effect why = change.has(Kind.TABLE_DROPPED)
                ? Effect.onTable(Kind.TABLE_DROPPED, "")
                : !currentName.equals(name)
                        ? Effect.onTable(Kind.TABLE_RENAMED, currentName.toString())
                        : Effect.onTable(Kind.LOG_INCOMPLETE, whyUnpublished());
        return Optional.of(new Change(initial, null, List.of(why)));
    }

    private String whyUnpublished() {
        return relation(shape)
                .leafWithGeneratedIdentity()
                .map(leaf ->
                        "the table had to leave the publication, since the server would refuse its updates with the"
                                + " generated column " + leaf.generated() + " in the replica identity of "
                                + leaf.name())
                .orElse("the table is outside the publication");
    }

    static Relation relation(Shape shape) {
        return requireNonNull(shape.relation());
    }
}
