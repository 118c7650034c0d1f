package dev.accrete.core.rules;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import java.util.Collection;
import java.util.List;

/**
 * Finds the changes that may have altered a column's values, after which the source cannot tell what it held before.
 */
public final class ValueLoss {
    private ValueLoss() {}

    /**
     * Whether a change has taken away what a read of the source needs for an earlier one. A change that may have been
     * harmless has not, as long as a comparison would show any harm.
     *
     * @param supplied the columns whose values the base table is to get from the read
     * @param compared those that are compared with the base table's
     */
    public static boolean spoils(
            Collection<String> supplied, Collection<String> compared, Change change, List<Finding> findings) {
        return atStake(change, findings).stream().anyMatch(finding -> switch (finding.rule()) {
            case RESERVED_NAME, UNUSABLE_SETTING, SENSITIVE_COLUMN, SWAP_TABLE, REWRITE_VALUES -> false;
            case TIGHTEN_NULL, NARROW_TYPE -> supplied.contains(finding.column());
            case CHANGE_TYPE, DROP_COLUMN, RENAME_COLUMN, REPLACE_COLUMN ->
                supplied.contains(finding.column()) || compared.contains(finding.column());
            default -> true;
        });
    }

    /**
     * The findings that need a proof or an approval, except a NOT NULL for which the server checked that no null
     * exists.
     */
    public static List<Finding> atStake(Change change, List<Finding> findings) {
        return findings.stream()
                .filter(finding -> finding.rule().verdict().compareTo(Verdict.PROVE) >= 0)
                .filter(finding -> finding.rule() != Rule.TIGHTEN_NULL
                        || change.effect(Effect.Kind.NULLS_CHECKED, requireNonNullElse(finding.column(), ""))
                                .isEmpty())
                .toList();
    }
}
