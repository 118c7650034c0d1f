package dev.accrete.core.rules;

import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.settings.Sink;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Matches findings with a table's approvals, one change after another. An approval for one change serves once. */
public final class Consent {
    private final List<Approval> unused;
    private final List<Approval> used = new ArrayList<>();

    public Consent(Sink sink, Collection<String> usedIds) {
        unused = new ArrayList<>(sink.approvals());
        unused.removeIf(approval -> !approval.always() && (approval.used() || usedIds.contains(approval.id())));
    }

    private Consent(List<Approval> unused) {
        this.unused = new ArrayList<>(unused);
    }

    /** For all that happened between two versions of a sink.yaml, during which approvals may have been used up. */
    public static Consent since(Sink before, Sink now) {
        return new Consent(now.approvals().stream()
                .filter(approval -> !approval.used() || !before.approvals().contains(approval))
                .toList());
    }

    /** Takes the findings of one change, and reports each as approved or not. */
    public List<CheckFinding> check(List<Finding> findings, Function<Finding, CheckFinding> place) {
        int earlier = used.size();
        withheld(findings);
        return findings.stream()
                .map(finding -> used.stream()
                        .skip(earlier)
                        .filter(approval -> approval.covers(finding))
                        .findFirst()
                        .map(approval -> place.apply(finding)
                                .accept(approval.reason(), "Approved: " + Remedies.consequence(finding.rule())))
                        .orElseGet(() -> place.apply(finding)))
                .toList();
    }

    /** Takes the findings of one change. Returns those that need a person's approval and have none. */
    public List<Finding> withheld(List<Finding> findings) {
        List<Finding> open = new ArrayList<>();
        Set<Approval> taken = new LinkedHashSet<>();
        for (Finding finding : findings) {
            if (finding.rule().verdict().compareTo(Verdict.PROVE) >= 0) {
                unused.stream()
                        .filter(approval -> approval.covers(finding))
                        .findFirst()
                        .ifPresentOrElse(taken::add, () -> open.add(finding));
            }
        }
        used.addAll(taken);
        taken.stream().filter(approval -> !approval.always()).forEach(unused::remove);
        return open;
    }

    public List<Approval> used() {
        return List.copyOf(used);
    }
}
