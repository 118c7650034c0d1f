package dev.accrete.plan;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Classifier;
import dev.accrete.core.rules.Refusals;
import dev.accrete.core.rules.Remedies;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.state.AppliedState;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.action.Result;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The everyday path: rolls out the changes that flow, and merges up to the mark or to the first change that does not. */
final class MergePlanner {
    private final TableFacts facts;
    private final Watermark watermark;
    private final List<SchemaEvent> pending;
    /** The pending events that a merge may go past. */
    private final List<SchemaEvent> passable;
    /** The first that it may not. */
    private final @Nullable SchemaEvent barrier;

    MergePlanner(TableFacts facts) {
        this.facts = facts;
        watermark = facts.watermark();
        pending = facts.pending();
        passable = pending.stream().takeWhile(this::isPassable).toList();
        barrier = passable.size() < pending.size() ? pending.get(passable.size()) : null;
    }

    /** A new column that needs a backfill stops the merge, unless it has to wait for a review anyway. */
    private boolean isPassable(SchemaEvent event) {
        if (facts.flows(event)) {
            return true;
        }
        List<Finding> findings = facts.classify(event);
        boolean unreviewed = RolloutPlanner.isReviewed(facts)
                && findings.stream()
                        .anyMatch(finding -> finding.rule() == Rule.ADD_FILLED_COLUMN
                                && !facts.table().contract().shape().names().contains(finding.column()));
        return Verdict.of(findings) == Verdict.BACKFILL
                && event.change().renames().isEmpty()
                && (unreviewed || (watermark.ahead() != null && !event.end().isAfter(watermark.reached())));
    }

    Plan plan() {
        // Where capture was not following the table, the CDC table may end in the middle of a transaction.
        if (barrier != null
                && (barrier.change().before() == null
                        || (watermark.standsBefore(barrier) && watermark.ahead() == null))) {
            return new BarrierPlanner(facts, barrier).plan();
        }
        if (facts.cascades().stream()
                .anyMatch(cascade -> cascade.isAfter(watermark.position())
                        && (barrier == null || !cascade.isAfter(barrier.start())))) {
            return CascadePlanner.plan(facts);
        }
        SchemaEvent atWatermark = facts.passed().orElseThrow();
        Shape shape = requireNonNull((passable.isEmpty() ? atWatermark : passable.get(passable.size() - 1))
                .change()
                .after());
        List<Finding> refusals = Refusals.of(facts.config(), shape);
        if (!refusals.isEmpty()) {
            return Holds.hold(facts, refusals, Holds.AS_IT_IS);
        }
        ProjectTable table = facts.table();
        if (table.contract().describes(shape)) {
            return apply(table, atWatermark, passable);
        }
        ProjectTable evolved = table.evolve(shape, Map.of());
        // The contract is ahead of the rows: it describes the table after a change that is still to be passed.
        if (pending.stream().skip(passable.size()).anyMatch(this::isDescribed)) {
            return apply(evolved, atWatermark, passable);
        }
        if (passable.stream().anyMatch(MergePlanner::changesContract)) {
            // The table has one branch, and a rebuild's proposal on it has these changes too.
            if (isLaterChangeProposed()) {
                return apply(table, atWatermark, reviewed());
            }
            // While the change is in review, the table goes on with the columns that it knows.
            return RolloutPlanner.trial(facts, evolved, passable, Map.of())
                    .or(() -> RolloutPlanner.land(facts, evolved, passable).filter(plan -> !plan.settled()))
                    .orElseGet(() -> apply(table, atWatermark, reviewed()));
        }
        return isWiderThan(shape) ? apply(table, atWatermark, passable) : contractDoesNotFit();
    }

    private boolean isLaterChangeProposed() {
        return facts.cache().find(Result.Proposed.class).stream()
                .anyMatch(proposal -> pending.stream()
                        .skip(passable.size())
                        .anyMatch(event ->
                                proposal.contract().describes(event.change().after())));
    }

    /** The passable events up to the last one that the contract in git describes. */
    private List<SchemaEvent> reviewed() {
        int count = passable.size();
        while (count > 0 && !isDescribed(passable.get(count - 1))) {
            count--;
        }
        return passable.subList(0, count);
    }

    private boolean isDescribed(SchemaEvent event) {
        return facts.table().contract().describes(event.change().after());
    }

    private static boolean changesContract(SchemaEvent event) {
        return !requireNonNull(event.change().before())
                .essence()
                .equals(requireNonNull(event.change().after()).essence());
    }

    /** A person may widen a contract ahead of its table. */
    private boolean isWiderThan(Shape shape) {
        Change widening = new Change(shape.essence(), facts.table().contract().shape(), List.of());
        return Verdict.of(Classifier.classify(facts.config(), widening)).flows();
    }

    private Plan contractDoesNotFit() {
        Finding finding = facts.config()
                .finding(Rule.UNKNOWN_CHANGE, null, "schema.yaml does not describe the source table")
                .asHold("", "restore it from git and run `accrete generate`, or " + Remedies.rebuild(facts.config()));
        return Holds.hold(facts, List.of(finding), "(an edit to schema.yaml)");
    }

    /** Brings both Iceberg tables and Flink to the code, which has the {@code known} events in it, and merges. */
    private Plan apply(ProjectTable code, SchemaEvent atWatermark, List<SchemaEvent> known) {
        List<Finding> edits = facts.editsBy(code, Map.of());
        if (!facts.approvals().unapproved(edits).isEmpty()) {
            return RebuildPlanner.ifApproved(facts);
        }
        List<SchemaEvent> filled =
                known.stream().filter(event -> !facts.flows(event)).toList();
        // A backfill keeps no tag, so it must not be what drops a column.
        if (edits.stream().anyMatch(finding -> finding.rule() != Rule.DROP_COLUMN || !filled.isEmpty())
                || facts.dropsArrangedColumn(code, Map.of())
                || !Stream.concat(Stream.of(atWatermark), passable.stream())
                        .allMatch(event -> facts.publishedFor(code, event))) {
            return RebuildPlanner.ifApproved(facts);
        }
        List<SchemaEvent> inReview = passable.subList(known.size(), passable.size());
        List<Approval> spent = facts.approvals().spend(edits).spent();

        if (!filled.isEmpty()) {
            Watermark target = watermarkAt(watermark.reached(), watermark.time(), inReview);
            return new BackfillPlanner(facts, code, filled, target, List.of()).plan();
        }
        AppliedState applied = facts.applied();
        if (!applied.definition().equals(code.base()) || !applied.contract().equals(code.contract())) {
            Action evolve = new Action.Evolve(
                    applied.with(code.contract(), code.base(), spent), Map.of(), null, false, !edits.isEmpty());
            return RolloutPlanner.trial(facts, code, known, Map.of())
                    .orElse(Plan.of(evolve, State.EVOLVING, "changing the base table"));
        }
        State state = !inReview.isEmpty()
                ? State.IN_REVIEW
                : passable.stream().anyMatch(MergePlanner::changesContract) ? State.EVOLVING : State.CURRENT;
        // A merge need not wait for Flink's new code, since what the old code could not convert is raw.
        return IngestPlanner.request(facts, code, state)
                .or(() -> merge(code, inReview, state))
                .or(() -> IngestPlanner.awaitDeployment(
                        facts,
                        code,
                        state == State.CURRENT ? State.EVOLVING : state,
                        "waiting for Flink to run the new code"))
                .orElseGet(() -> rest(inReview));
    }

    /** Empty if there is nothing to merge. */
    private Optional<Plan> merge(ProjectTable code, List<SchemaEvent> inReview, State state) {
        // Until a wider type is reviewed, its values would not fit. A bag of rows cannot merge the same events twice.
        SchemaEvent stop = inReview.stream()
                .filter(event -> code.isBag() || outgrows(code, event))
                .findFirst()
                .orElse(barrier);
        Position limit = stop == null ? facts.mark().position() : stop.start();
        if (watermark.reached().isAfter(limit)) {
            return Optional.of(RebuildPlanner.ifApproved(facts));
        }
        Watermark next = watermarkAt(limit, stop == null ? facts.mark().time() : stop.unchangedUntil(), inReview);
        // What was merged during a review is merged again, for its new columns.
        boolean sameCode = next.position().equals(watermark.position()) && next.event() == watermark.event();
        Position from = sameCode ? watermark.reached() : watermark.position();
        if (limit.isAfter(from) && facts.log().tail().last().isAfter(from)) {
            Plan merge = Plan.of(new Action.Merge(new LogRange(code, from, limit), next), state, "merging");
            return IngestPlanner.awaitEvents(facts, state).or(() -> Optional.of(Holds.unlessKeyRejected(facts, merge)));
        }
        boolean endsReview = watermark.ahead() != null && next.ahead() == null;
        return (sameCode || pending.isEmpty()) && !endsReview
                ? Optional.empty()
                : Optional.of(Plan.of(new Action.Advance(next), state, "merging"));
    }

    private static boolean outgrows(ProjectTable code, SchemaEvent event) {
        TableDefinition later =
                code.evolve(requireNonNull(event.change().after()), Map.of()).base();
        return code.base().successors(later, Map.of()).entrySet().stream()
                .anyMatch(pair -> !pair.getKey().equals(pair.getValue()));
    }

    /** The watermark of rows that have reached this position. It stays before the first change that is in review. */
    private Watermark watermarkAt(Position position, long time, List<SchemaEvent> inReview) {
        if (!inReview.isEmpty() && !inReview.get(0).start().isAfter(position)) {
            return new Watermark(inReview.get(0).start(), inReview.get(0).number() - 1, time, position);
        }
        long event = passable.stream()
                .filter(passed -> !passed.end().isAfter(position))
                .mapToLong(SchemaEvent::number)
                .max()
                .orElse(watermark.event());
        return new Watermark(position, event, time, null);
    }

    private Plan rest(List<SchemaEvent> inReview) {
        if (inReview.isEmpty()) {
            if (barrier != null) {
                throw new IllegalStateException("the table cannot reach the statement " + barrier.statement());
            }
            return Plan.rest(State.CURRENT, "", List.of());
        }
        return barrier != null && new Decision(facts).holdsAt(barrier)
                ? RebuildPlanner.ifApproved(facts)
                : RolloutPlanner.inReview(facts, inReview);
    }
}
