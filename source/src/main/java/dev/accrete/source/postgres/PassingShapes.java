package dev.accrete.source.postgres;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.postgres.PostgresTypeSystem;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Relation;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.types.TypeChange;
import java.util.Optional;

/** Judges a shape that came and went inside one transaction. A merge takes all of its rows for rows of the last shape. */
final class PassingShapes {
    private PassingShapes() {}

    /** Why a row that was written in the passing shape may not mean the same in the last, if there is a reason. */
    static Optional<String> misfit(Shape passing, Shape last) {
        return passing.key().equals(last.key())
                ? passing.columns().stream()
                        .flatMap(column -> misfit(column, TableHistory.relation(passing), last).stream())
                        .findFirst()
                : Optional.of("the table had another key");
    }

    private static Optional<String> misfit(Column column, Relation passing, Shape last) {
        Relation.Attribute then = requireNonNull(passing.attributes().get(column.name()));
        Relation.Attribute now = TableHistory.relation(last).attributes().get(column.name());
        if (now == null) {
            // The values of a column that was dropped do no harm.
            return TableHistory.relation(last).nameOf(then.number()).map(name -> name + " had another name");
        }
        if (now.number() != then.number()) {
            return Optional.of("another column had the name " + column.name());
        }
        TypeChange type = PostgresTypeSystem.INSTANCE.compare(
                column.type(), last.column(column.name()).orElseThrow().type());
        return then.printsAs(now) && (type == TypeChange.NONE || type == TypeChange.WIDEN)
                ? Optional.empty()
                : Optional.of(column.name() + " had another type, or other labels");
    }
}
