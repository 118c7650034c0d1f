package dev.accrete.core.rules;

import dev.accrete.core.settings.Approval;
import dev.accrete.core.settings.Sink;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Matches findings with a table's approvals, one change after another. An approval for one change serves once. */
public final class Consent {
    private final List<Approval> unused;
    private final List<Approval> used = new ArrayList<>();

    public Consent(Sink sink, Collection<String> usedIds) {
        unused = new ArrayList<>(sink.approvals());
        unused.removeIf(approval -> !approval.always() && usedIds.contains(approval.id()));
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
