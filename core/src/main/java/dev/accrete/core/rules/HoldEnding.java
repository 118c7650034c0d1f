package dev.accrete.core.rules;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import java.util.List;

/**
 * What it takes to accept all of a hold, as its findings' own help gives it.
 *
 * @param accepted the findings that the decision ends
 * @param rebuild whether that decision is `reonboard`, and not an approval for each
 * @param left those that no blanket decision may end, or can
 */
public record HoldEnding(List<Finding> accepted, boolean rebuild, List<Finding> left) {
    public static HoldEnding of(List<Finding> hold) {
        List<Finding> accepted = hold.stream().filter(HoldEnding::accepts).toList();
        return new HoldEnding(
                accepted,
                accepted.stream().anyMatch(finding -> asksFor(finding, "reonboard")),
                hold.stream().filter(finding -> !accepts(finding)).toList());
    }

    /** A table that is gone cannot be rebuilt, and a column must not get into the lake in clear among other changes. */
    public static boolean accepts(Finding finding) {
        return (asksFor(finding, "reonboard") || asksFor(finding, "approve"))
                && finding.rule() != Rule.DROP_TABLE
                && finding.rule() != Rule.RENAME_TABLE
                && !finding.rule().isStanding();
    }

    private static boolean asksFor(Finding finding, String command) {
        return finding.help().contains("\naccrete " + command + " ");
    }
}
