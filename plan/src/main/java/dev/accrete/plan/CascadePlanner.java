package dev.accrete.plan;

import dev.accrete.core.finding.Verdict;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.state.AppliedState;
import dev.accrete.plan.action.ReadKind;
import dev.accrete.plan.action.Result;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Plans for rows that a foreign key may have changed with no event. No merge can pass that, so the table is read again. */
final class CascadePlanner {
    /** The pause after a read, as a multiple of the time that it took. */
    private static final int PAUSE = 4;

    private CascadePlanner() {}

    static Plan plan(TableFacts facts) {
        return isPausing(facts) && new Decision(facts).standing().open().isEmpty()
                ? Plan.rest(
                        State.EVOLVING,
                        "a cascade may have changed its rows; it is read again after a pause",
                        List.of())
                : RebuildPlanner.ifApproved(facts);
    }

    /** A sync that came after the last read began does not wait. */
    private static boolean isPausing(TableFacts facts) {
        Optional<Instant> published =
                facts.cache().find(Result.ReadPublished.class).map(Result.ReadPublished::at);
        return facts.read(ReadKind.READ).isEmpty()
                && published.isPresent()
                && facts.cache()
                        .find(Result.ReadBegun.class)
                        .filter(begun -> begun.serial() >= facts.requests().goal())
                        .map(begun -> Duration.between(begun.at(), published.get()))
                        .filter(took -> facts.now().isBefore(published.get().plus(took.multipliedBy(PAUSE))))
                        .isPresent();
    }

    /** Whether a rebuild discards nothing but what the source's own foreign keys have, so that no tag is called for. */
    static boolean isOnlyCause(TableFacts facts, ProjectTable code, AppliedState next) {
        AppliedState applied = facts.applied();
        return facts.isBootstrapped()
                && facts.hasCascadeAfter(facts.watermark().position())
                && applied.following() == AppliedState.Following.YES
                && applied.reonboarded().equals(next.reonboarded())
                && Objects.equals(applied.byPolicy(), next.byPolicy())
                && facts.editsBy(code, Map.of()).isEmpty()
                && facts.pending().stream()
                        .allMatch(event -> Verdict.of(facts.classify(event)).compareTo(Verdict.BACKFILL) <= 0);
    }
}
