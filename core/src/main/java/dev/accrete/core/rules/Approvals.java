package dev.accrete.core.rules;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.settings.Policy;
import dev.accrete.core.settings.Sink;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A table's approvals at one point in a series of changes. An approval for one change serves once, and only
 * {@link #spend} uses it up.
 *
 * @param spent those that the changes so far have needed
 */
public record Approvals(List<Approval> available, List<Approval> spent) {
    /** Those of a sink.yaml, without the ones that it or the base table records as used. */
    public static Approvals of(Sink sink, Collection<String> usedIds) {
        return new Approvals(
                sink.approvals().stream()
                        .filter(approval -> approval.always() || !(approval.used() || usedIds.contains(approval.id())))
                        .toList(),
                List.of());
    }

    /** For all that happened between two versions of a sink.yaml, during which approvals may have been used up. */
    public static Approvals since(Sink before, Sink now) {
        return new Approvals(
                now.approvals().stream()
                        .filter(approval ->
                                !approval.used() || !before.approvals().contains(approval))
                        .toList(),
                List.of());
    }

    /** Those findings of one change that need a person's approval and have none. */
    public List<Finding> unapproved(List<Finding> findings) {
        return findings.stream()
                .filter(finding -> needsApproval(finding) && covering(finding).isEmpty())
                .toList();
    }

    /** What is left for the next change once this one has been applied. */
    public Approvals spend(List<Finding> findings) {
        List<Approval> taken = findings.stream()
                .flatMap(finding -> covering(finding).stream())
                .distinct()
                .toList();
        return new Approvals(
                available.stream()
                        .filter(approval -> approval.always() || !taken.contains(approval))
                        .toList(),
                Stream.concat(spent.stream(), taken.stream()).toList());
    }

    /** Reports each finding of one change as approved, as decided by the policy, or as neither. */
    public List<CheckFinding> check(List<Finding> findings, Policy policy, Function<Finding, CheckFinding> place) {
        return findings.stream()
                .map(finding -> covering(finding)
                        .map(approval -> place.apply(finding)
                                .accept(approval.reason(), "Approved: " + Remedies.consequence(finding.rule())))
                        .orElseGet(() -> place.apply(finding).under(policy, finding)))
                .toList();
    }

    private Optional<Approval> covering(Finding finding) {
        return available.stream()
                .filter(approval -> needsApproval(finding) && approval.covers(finding))
                .findFirst();
    }

    private static boolean needsApproval(Finding finding) {
        return finding.rule().verdict().compareTo(Verdict.PROVE) >= 0;
    }
}
