package dev.accrete.source.mysql.ddl;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a table's shape from the catalog where the statements do not give it. Only a proof then shows what became of its rows. */
final class CatalogFallback {
    private CatalogFallback() {}

    static Change forStatement(KnownTables known, TableName table, @Nullable String why) {
        String unread = "the statement could not be followed (" + why + ")";
        return change(
                known,
                table,
                Effect.onTable(Kind.TABLE_REWRITTEN, unread + ", so the columns are the catalog's"),
                unread + ", and the catalog no longer shows what it did");
    }

    static Change forSwap(KnownTables known, TableName table, Effect swapped) {
        return change(
                known,
                table,
                swapped,
                swapped.detail() + " was renamed into the table's place, and its columns are not known");
    }

    private static Change change(KnownTables known, TableName table, Effect doubt, String otherwise) {
        Shape before = known.shapeOf(table);
        Shape found = before == null ? null : known.lookUp(table);
        if (before == null || found == null) {
            return new Change(before, null, List.of(Effect.onTable(Kind.UNKNOWN, otherwise)));
        }
        Stream<Effect> filled = found.names().stream()
                .filter(name -> before.column(name).isEmpty())
                .map(name -> new Effect(Kind.COLUMN_FILLED, name, ""));
        return new Change(before, found, Stream.concat(Stream.of(doubt), filled).toList());
    }

    /** A provisional shape may have the statement in it already, so it is no place to start from. */
    static Change onProvisional(Change change, boolean touchesColumns) {
        Shape before = requireNonNull(change.before());
        if (!before.provisional()) {
            return change;
        }
        if (touchesColumns
                || !before.essence().equals(requireNonNull(change.after()).essence())) {
            throw new IllegalArgumentException("the columns before it are not certain yet");
        }
        return new Change(before, before, change.effects());
    }
}
