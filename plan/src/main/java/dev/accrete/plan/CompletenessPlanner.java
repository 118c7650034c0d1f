package dev.accrete.plan;

import dev.accrete.core.state.AppliedState;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.facts.Requests;
import dev.accrete.plan.facts.TableFacts;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Decides up to when a table that has come to rest may say that it is complete. */
final class CompletenessPlanner {
    private CompletenessPlanner() {}

    static Optional<Plan> beforeRest(TableFacts facts, Plan rest) {
        Requests.Moment moment = facts.requests().moment();
        if (moment == null || facts.mark().serial() < moment.serial()) {
            return Optional.empty();
        }
        Optional<Instant> through = switch (rest.state()) {
            case CURRENT -> Optional.of(moment.time());
            case HELD -> heldAt(facts).map(time -> Collections.min(List.of(time, moment.time())));
            default -> Optional.empty();
        };
        return through.filter(facts.base().completeThrough().plus(moment.slack())::isBefore)
                .map(time -> rest.first(new Action.NoteComplete(time), rest.reason()));
    }

    /** The time of the statement that the table stands just before. One shard's says nothing of the others. */
    private static Optional<Instant> heldAt(TableFacts facts) {
        if (!facts.isBootstrapped()
                || facts.applied().following() != AppliedState.Following.YES
                || facts.base().outsideChange() != null
                || facts.table().contract().shape().isSharded()) {
            return Optional.empty();
        }
        return facts.pending().stream()
                .filter(event -> facts.watermark().standsBefore(event) && event.isLogged())
                .findFirst()
                .map(event -> Instant.ofEpochMilli(event.time()));
    }
}
