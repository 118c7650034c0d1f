package dev.accrete.core.rules;

import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Shape;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the change to publish when the source's catalog differs from the shape that capture followed in the log. */
public final class Drift {
    private Drift() {}

    public static Optional<Change> between(@Nullable Shape followed, @Nullable Shape catalog, boolean unknown) {
        if (catalog == null) {
            return followed != null || unknown
                    ? Optional.of(new Change(followed, null, List.of(Effect.onTable(Kind.TABLE_DROPPED, ""))))
                    : Optional.empty();
        }
        if (followed == null) {
            return Optional.of(new Change(null, catalog, List.of()));
        }
        if (followed.equals(catalog)) {
            return Optional.empty();
        }
        // The names of constraints and the text of expressions may differ with no harm.
        return Optional.of(
                new Change(
                        followed,
                        catalog,
                        followed.logged().essence().equals(catalog.logged().essence())
                                ? List.of()
                                : List.of(
                                        Effect.onTable(
                                                Kind.UNKNOWN,
                                                "the table's columns or key differ from what the log's statements gave it, as after DDL with sql_log_bin=0"))));
    }
}
