package dev.accrete.core.rules;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect.Kind;
import java.util.List;

/** What it takes for a base table to pass a change, once the change has the approvals that it needs. */
public enum Handling {
    IN_PLACE,
    /** The key and the new columns are read from the source. */
    BACKFILL,
    /** Every column is read and compared with the base table, which carries on if they agree. */
    PROOF,
    REBUILD;

    public static Handling of(Change change, List<Finding> findings) {
        boolean proof = findings.stream().anyMatch(finding -> isSettledByComparison(finding.rule()));
        boolean backfill = findings.stream().anyMatch(finding -> finding.rule().verdict() == Verdict.BACKFILL);
        List<Rule> unsafe = findings.stream()
                .map(Finding::rule)
                .filter(rule -> rule.verdict() == Verdict.HOLD)
                .toList();
        boolean discards = !change.renames().isEmpty() || unsafe.stream().anyMatch(rule -> rule != Rule.NARROW_TYPE);
        // A rename, a drop or a TRUNCATE applies in place only if no new values come with it.
        if (!unsafe.stream().allMatch(rule -> rule == Rule.NARROW_TYPE || appliesInPlace(rule, change))
                || (change.part() != null && (discards || !unsafe.isEmpty()))
                || (discards && (proof || backfill || change.has(Kind.WITH_ROWS) || change.has(Kind.ROWS_REMOVED)))) {
            return REBUILD;
        }
        return proof ? PROOF : backfill ? BACKFILL : IN_PLACE;
    }

    /** Whether a change under this rule leaves the lake's rows right, if they still equal the source's. */
    public static boolean isSettledByComparison(Rule rule) {
        return rule == Rule.SWAP_TABLE || rule == Rule.REWRITE_VALUES || rule == Rule.NARROW_TYPE;
    }

    private static boolean appliesInPlace(Rule rule, Change change) {
        return rule == Rule.RENAME_COLUMN
                || rule == Rule.DROP_COLUMN
                || (rule == Rule.REMOVE_ROWS && change.has(Kind.TABLE_EMPTIED));
    }
}
