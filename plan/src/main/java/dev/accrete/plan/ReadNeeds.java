package dev.accrete.plan;

import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.ValueLoss;
import dev.accrete.core.schema.Change;
import dev.accrete.core.types.LakeType;
import dev.accrete.core.types.TypeSystem;
import dev.accrete.plan.facts.TableFacts;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The columns that a backfill or a proof reads. The source is read as it is now, so a later change can take them away.
 *
 * @param supplied those whose values the base table is to get
 * @param compared those that are compared with the base table's
 */
record ReadNeeds(TableFacts facts, ProjectTable reading, List<String> supplied, List<String> compared) {
    /** A rename to a name that is excluded has no finding. */
    boolean areTakenBy(SchemaEvent event) {
        Change change = event.change();
        return ValueLoss.spoils(supplied, compared, change, facts.classify(event))
                || Stream.concat(supplied.stream(), compared.stream()).anyMatch(change.renames()::containsKey)
                || compared.stream().anyMatch(column -> cannotBeCompared(column, change));
    }

    /** A narrower type of another kind, such as a DECIMAL for an INT, cannot be read as the earlier one. */
    private boolean cannotBeCompared(String column, Change change) {
        TypeSystem types = facts.config().dialect().types();
        Optional<LakeType> read = reading.contract().shape().column(column).flatMap(old -> types.lakeType(old.type()));
        return Optional.ofNullable(change.after())
                .flatMap(after -> after.column(column))
                .flatMap(now -> types.lakeType(now.type()))
                .filter(now -> read.filter(old -> old.promotesTo(now) || now.promotesTo(old))
                        .isEmpty())
                .isPresent();
    }
}
