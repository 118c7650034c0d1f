package dev.accrete.control.table;

import dev.accrete.core.finding.Rule;
import dev.accrete.core.settings.Reonboarding;
import dev.accrete.core.state.AppliedState;
import dev.accrete.core.state.Hold;
import java.util.List;
import java.util.Optional;

/** Decides what a table needs next, from nothing but git, the journal and the lake. */
final class Reconciler {
    private Reconciler() {}

    static Step step(Situation now) {
        AppliedState applied = now.applied();
        Reonboarding request = now.config().sink().reonboard();
        if (now.base().watermark().isEmpty()
                || applied.following() == AppliedState.Following.OFFBOARDED
                || (request != null && !applied.hasRebuiltFor(request))) {
            return Rebuild.asked(now);
        }
        if (applied.following() == AppliedState.Following.RESTORED) {
            Hold restored = now.base().hold().orElseThrow();
            return now.hold(restored.findings(), restored.statement());
        }
        Optional<String> outside = now.base().outsideChange();
        if (outside.isPresent()) {
            return now.hold(
                    List.of(now.config().rebuildFinding(Rule.UNKNOWN_CHANGE, null, outside.get())),
                    "(a change to the lake table)");
        }
        if (now.cdc().gap().isAfter(now.watermark().position())) {
            String message = "the topic " + now.table().topic().name() + " lost events before Flink had read them";
            return now.hold(
                    List.of(now.config().rebuildFinding(Rule.INCOMPLETE_LOG, null, message)), "(a gap in the topic)");
        }
        if (now.cdc().retyped().isAfter(now.watermark().position())) {
            return Rebuild.ifApproved(now);
        }
        return new Follow(now).step();
    }
}
