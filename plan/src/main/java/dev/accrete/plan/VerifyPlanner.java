package dev.accrete.plan;

import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.state.Verified;
import dev.accrete.core.text.Span;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.ReadKind;
import dev.accrete.plan.action.StagedRows;
import dev.accrete.plan.facts.Requests;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Plans a comparison of a current table with a read of its source. Both are at the same mark, so writes cause no false alarm. */
final class VerifyPlanner {
    private static final Duration BETWEEN_REPAIRS = Duration.ofHours(1);

    private VerifyPlanner() {}

    /** Empty if no verification is asked for or due. */
    static Optional<Plan> plan(TableFacts facts) {
        Requests.Verify asked = facts.requests().verify();
        if (asked != null) {
            return Optional.of(verify(facts, asked));
        }
        // A table whose cascades are not followed is repaired on a schedule even if none is set.
        boolean cascades = facts.config().ignoresCascades()
                && facts.log()
                        .latest()
                        .map(event -> event.change().after())
                        .filter(shape -> !shape.cascades().isEmpty())
                        .isPresent();
        Span interval = facts.settings().verifyInterval();
        if (interval == null && !cascades) {
            return Optional.empty();
        }
        Verified last = facts.base().verified();
        if (last == null) {
            return Optional.of(Plan.of(new Action.NoteVerified(), State.CURRENT, "scheduling the first verification"));
        }
        Instant due = Instant.parse(last.at()).plus(interval == null ? BETWEEN_REPAIRS : interval.duration());
        return due.isBefore(facts.now())
                ? Optional.of(verify(facts, new Requests.Verify("after " + last.at(), cascades)))
                : Optional.empty();
    }

    /** The table is as current during a verification as it was before, so `sync` does not wait for it. */
    private static Plan verify(TableFacts facts, Requests.Verify request) {
        ProjectTable code = facts.table();
        ReadPlanner read = new ReadPlanner(facts, ReadKind.VERIFY, State.CURRENT, List.of());
        return read.whole("verify " + request.id(), code, "verifying")
                .orElseGet(() -> {
                    StagedRows rows = read.atMark(code);
                    Action.Publish repair =
                            request.repair() ? RebuildPlanner.replace(read, code, facts.applied()) : null;
                    return Plan.of(new Action.Verify(request.id(), rows, repair), State.CURRENT, "verifying");
                })
                .settledIf(true);
    }
}
