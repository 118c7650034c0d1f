package dev.accrete.core.rules;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the changes that may have altered a column's values, after which the source cannot tell what it held before.
 */
public final class ValueLoss {
    private static final Set<Rule> OF_ONE_COLUMN = EnumSet.of(
            Rule.NARROW_TYPE,
            Rule.CHANGE_TYPE,
            Rule.DROP_COLUMN,
            Rule.RENAME_COLUMN,
            Rule.REPLACE_COLUMN,
            Rule.TIGHTEN_NULL);
    private static final Set<Rule> OF_NO_VALUE = EnumSet.of(Rule.RESERVED_NAME, Rule.SENSITIVE_COLUMN);

    private ValueLoss() {}

    /** The findings of a change that took away, or may have altered, the values of these columns. */
    public static List<Finding> to(Collection<String> columns, Change change, List<Finding> findings) {
        return atStake(change, findings).stream()
                .filter(finding -> !OF_NO_VALUE.contains(finding.rule()))
                .filter(finding -> !OF_ONE_COLUMN.contains(finding.rule()) || columns.contains(finding.column()))
                .toList();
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
