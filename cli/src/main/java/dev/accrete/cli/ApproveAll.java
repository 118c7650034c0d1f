package dev.accrete.cli;

import static java.util.Objects.requireNonNull;

import dev.accrete.control.project.Decisions;
import dev.accrete.control.project.Project;
import dev.accrete.control.status.TableStatus;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.HoldEnding;
import dev.accrete.core.rules.Remedies;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.settings.Reonboarding;
import dev.accrete.core.settings.Sink;
import dev.accrete.plan.facts.State;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** `approve --all`: lists what holds some tables, and accepts it in one commit. It exits with 1 if a hold is left. */
record ApproveAll(String pattern, DecisionOptions options) {
    int call() {
        Project project = Main.project();
        List<ProjectTable> tables = Main.onboarded(List.of(pattern));
        List<TableStatus> states = TableStatus.of(project, tables);
        Map<TableId, HoldEnding> endings = new TreeMap<>();
        boolean anyLeft = false;
        for (int i = 0; i < tables.size(); i++) {
            if (states.get(i).state() == State.HELD) {
                HoldEnding ending = HoldEnding.of(states.get(i).findings());
                print(ending);
                anyLeft |= !ending.left().isEmpty();
                if (!ending.accepted().isEmpty()) {
                    endings.put(tables.get(i).id(), ending);
                }
            }
        }
        if (endings.isEmpty()) {
            Terminal.result("Nothing waits for an approval.");
        } else {
            String reason = options.reason();
            String user = Decisions.user(project);
            options.commit(() -> Main.withFiles(workspace -> Decisions.decide(
                    workspace,
                    endings.keySet(),
                    (id, sink) -> decided(sink, requireNonNull(endings.get(id)), reason, user),
                    reason)));
        }
        return anyLeft ? Main.FINDING : 0;
    }

    private static void print(HoldEnding ending) {
        for (Finding finding : ending.accepted()) {
            Terminal.result("approves:    " + finding.headline() + "\n  so "
                    + Remedies.consequence(ending.rebuild() ? Rule.INCOMPLETE_LOG : finding.rule()));
        }
        ending.left().forEach(finding -> Terminal.result("still holds: " + finding));
    }

    private static Sink decided(Sink sink, HoldEnding ending, String reason, String user) {
        Instant at = Instant.parse(DecisionOptions.now());
        if (ending.rebuild()) {
            return sink.requesting(new Reonboarding(reason, user, at.toString()));
        }
        Sink approved = sink;
        for (Finding finding : ending.accepted()) {
            // An approval's time is part of its id, so two for the same change each get their own.
            at = at.plusMillis(1);
            approved = approved.approving(
                    new Approval(finding.rule(), finding.column(), false, reason, user, at.toString(), false));
        }
        return approved;
    }
}
