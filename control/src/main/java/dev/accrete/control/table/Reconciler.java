package dev.accrete.control.table;

import dev.accrete.core.rules.Rule;
import dev.accrete.core.settings.Reonboarding;
import dev.accrete.lake.Applied;
import dev.accrete.lake.Hold;
import java.util.List;
import java.util.Optional;

/** Decides what a table needs next, from nothing but git, the journal and the lake. */
final class Reconciler {
    private Reconciler() {}

    static Step step(Situation now) {
        Applied applied = now.applied();
        Reonboarding request = now.subject().sink().reonboard();
        if (now.base().watermark().isEmpty()
                || applied.following() == Applied.Following.OFFBOARDED
                || (request != null && !applied.hasRebuiltFor(request))) {
            return Rebuild.asked(now);
        }
        if (applied.following() == Applied.Following.RESTORED) {
            Hold restored = now.base().hold().orElseThrow();
            return now.hold(restored.findings(), restored.statement());
        }
        Optional<String> outside = now.base().outsideChange();
        if (outside.isPresent()) {
            return now.hold(
                    List.of(now.subject().rebuildFinding(Rule.UNKNOWN_CHANGE, null, outside.get())),
                    "(a change to the lake table)");
        }
        if (now.cdc().gap().isAfter(now.watermark().position())) {
            String message = "the topic " + now.table().topic().name() + " lost events before Flink had read them";
            return now.hold(
                    List.of(now.subject().rebuildFinding(Rule.INCOMPLETE_LOG, null, message)), "(a gap in the topic)");
        }
        if (now.cdc().retyped().isAfter(now.watermark().position())) {
            return Rebuild.ifApproved(now);
        }
        return new Follow(now).step();
    }
}
