package dev.accrete.control.table;

import static java.util.Objects.requireNonNull;

import dev.accrete.control.status.State;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Classifier;
import dev.accrete.core.rules.Consent;
import dev.accrete.core.rules.Refusals;
import dev.accrete.core.rules.Remedies;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.state.AppliedState;
import dev.accrete.engine.MergeRequests;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The everyday path: rolls out the changes that flow, and merges up to the mark or to the first one that does not. */
final class Follow {
    private final Situation now;
    private final Watermark watermark;
    private final List<SchemaEvent> pending;

    /** The pending events that a merge may go past. */
    private final List<SchemaEvent> run;

    private final @Nullable SchemaEvent barrier;

    Follow(Situation now) {
        this.now = now;
        watermark = now.watermark();
        pending = now.pending();
        run = pending.stream().takeWhile(this::isPassable).toList();
        barrier = run.size() < pending.size() ? pending.get(run.size()) : null;
    }

    /** A new column that needs a backfill stops the merge, unless it has to wait for a review anyway. */
    private boolean isPassable(SchemaEvent event) {
        if (now.flows(event)) {
            return true;
        }
        List<Finding> findings = now.classify(event);
        boolean unreviewed = Rollout.isReviewed(now)
                && findings.stream()
                        .anyMatch(finding -> finding.rule() == Rule.ADD_FILLED_COLUMN
                                && !now.table().contract().shape().names().contains(finding.column()));
        return Verdict.of(findings) == Verdict.BACKFILL
                && event.change().renames().isEmpty()
                && (unreviewed || (watermark.ahead() != null && !event.end().isAfter(watermark.reached())));
    }

    Step step() {
        // Where capture was not following the table, the CDC table may end in the middle of a transaction.
        if (barrier != null
                && (barrier.change().before() == null
                        || (watermark.standsBefore(barrier) && watermark.ahead() == null))) {
            return new Barrier(now, barrier).step();
        }
        SchemaEvent atWatermark = now.passed().orElseThrow();
        Shape shape = requireNonNull(
                (run.isEmpty() ? atWatermark : run.get(run.size() - 1)).change().after());
        List<Finding> refusals = Refusals.of(now.config(), shape);
        if (!refusals.isEmpty()) {
            return now.hold(refusals, "(the table as it is)");
        }

        // A controller that takes over may have a clone without the last one's commits. The lake has their contract.
        Contract applied = now.applied().contract();
        if (!applied.equals(now.table().contract())
                && applied.describes(atWatermark.change().after())
                && !now.table().contract().describes(shape)
                && now.log().events().stream()
                        .anyMatch(event -> watermark.hasPassed(event)
                                && now.table()
                                        .contract()
                                        .describes(event.change().before()))) {
            return Rollout.land(
                            now,
                            new ProjectTable(
                                    now.config(),
                                    applied,
                                    now.project().settings().topics()),
                            List.of())
                    .orElseThrow();
        }
        ProjectTable code = now.table();
        List<SchemaEvent> known = run;
        if (!code.contract().describes(shape)) {
            if (pending.stream()
                    .skip(run.size())
                    .anyMatch(event ->
                            now.table().contract().describes(event.change().after()))) {
                // The contract is ahead of the rows.
                code = code.evolve(shape, Map.of());
            } else if (run.stream().anyMatch(Follow::changesContract)) {
                Optional<Step> unfinished = Rollout.tryAndLand(now, code.evolve(shape, Map.of()), run);
                if (unfinished.isPresent()) {
                    return unfinished.get();
                }
                int count = run.size();
                while (count > 0
                        && !code.contract()
                                .describes(run.get(count - 1).change().after())) {
                    count--;
                }
                known = run.subList(0, count);
            } else if (!covers(shape)) {
                Finding finding = now.config()
                        .finding(Rule.UNKNOWN_CHANGE, null, "schema.yaml does not describe the source table");
                return now.hold(
                        List.of(finding.asHold(
                                "",
                                "restore it from git and run `accrete generate`, or "
                                        + Remedies.rebuild(now.config()))),
                        "(an edit to schema.yaml)");
            }
        }
        return apply(code, atWatermark, known);
    }

    private static boolean changesContract(SchemaEvent event) {
        return !requireNonNull(event.change().before())
                .essence()
                .equals(requireNonNull(event.change().after()).essence());
    }

    /** A contract may be wider than its table. */
    private boolean covers(Shape shape) {
        List<Finding> findings = Classifier.classify(
                now.config(), new Change(shape.essence(), now.table().contract().shape(), List.of()));
        return Verdict.of(findings).flows();
    }

    /** Brings both Iceberg tables and Flink to the code, which has the {@code known} events in it, and merges. */
    private Step apply(ProjectTable code, SchemaEvent atWatermark, List<SchemaEvent> known) {
        AppliedState applied = now.applied();
        List<Finding> edits = Rebuild.edits(now, code, Map.of());
        Consent consent = now.consent();
        List<Finding> open = consent.withheld(edits);
        if (!open.isEmpty()) {
            return now.hold(open, "(new settings)");
        }
        if (edits.stream().anyMatch(finding -> finding.rule() != Rule.DROP_COLUMN)
                || !Stream.concat(Stream.of(atWatermark), run.stream())
                        .allMatch(event -> now.publishedFor(code, event))) {
            return Rebuild.ifApproved(now);
        }
        List<SchemaEvent> unknown = run.subList(known.size(), run.size());
        List<SchemaEvent> filled =
                known.stream().filter(event -> !now.flows(event)).toList();
        if (!filled.isEmpty()) {
            return new Backfill(
                            now, code, filled, watermarkAt(watermark.reached(), watermark.time(), unknown), List.of())
                    .step();
        }
        if (!applied.definition().equals(code.base()) || !applied.contract().equals(code.contract())) {
            Optional<Step> failed = Rollout.trial(now, code);
            if (failed.isPresent()) {
                return failed.get();
            }
            if (!edits.isEmpty()) {
                now.base().keepSnapshot();
            }
            now.base().evolve(applied.with(code.contract(), code.base(), consent.used()), Map.of(), null, false);
        }
        boolean deployed = now.services().ingestion().deploy(code, now.cdc());
        State state = !unknown.isEmpty()
                ? State.IN_REVIEW
                : run.stream().anyMatch(Follow::changesContract) ? State.EVOLVING : State.CURRENT;
        // A merge need not wait for Flink's new code, since what the old code could not convert is raw.
        return merge(code, unknown, state)
                .orElseGet(() -> deployed
                        ? rest(unknown)
                        : Step.waiting(
                                state == State.CURRENT ? State.EVOLVING : state,
                                "waiting for Flink to run the new code"));
    }

    /** Empty if there is nothing to merge. */
    private Optional<Step> merge(ProjectTable code, List<SchemaEvent> unknown, State state) {
        // Until a wider type is reviewed, its values would not fit.
        SchemaEvent stop = unknown.stream()
                .filter(event -> outgrows(code, event))
                .findFirst()
                .orElse(barrier);
        Position limit = stop == null ? now.mark().position() : stop.start();
        if (watermark.reached().isAfter(limit)) {
            return Optional.of(Rebuild.ifApproved(now));
        }
        Watermark next = watermarkAt(limit, stop == null ? now.mark().time() : stop.time(), unknown);
        // What was merged during a review is merged again, for its new columns.
        boolean sameCode = next.position().equals(watermark.position()) && next.event() == watermark.event();
        Position from = sameCode ? watermark.reached() : watermark.position();
        boolean hasRows = limit.isAfter(from) && now.log().tail().last().isAfter(from);
        if (!hasRows) {
            if (sameCode || pending.isEmpty()) {
                return Optional.empty();
            }
            now.base().advance(next);
            now.base().settle(now.base().lost());
        } else {
            Optional<Step> waiting = now.awaitCdc(state);
            if (waiting.isPresent()) {
                return waiting;
            }
            MergeRequests.Written written = now.spark()
                    .call(new MergeRequests.Merge(
                            now.changes(code, from, limit), code.files().merge(), next, 0));
            if (written.badKey() != null) {
                return now.holdIfBadKey(written);
            }
            now.base().settle(now.base().lost() + written.lost());
            now.memory().meter.merged(now);
            now.say("merged");
        }
        now.memory().pinned = now.journal();
        return Optional.of(Step.again(state, "merging"));
    }

    private boolean outgrows(ProjectTable code, SchemaEvent event) {
        TableDefinition later =
                code.evolve(requireNonNull(event.change().after()), Map.of()).base();
        return code.base().successors(later, Map.of()).entrySet().stream()
                .anyMatch(pair -> !pair.getKey().equals(pair.getValue()));
    }

    private Watermark watermarkAt(Position position, long time, List<SchemaEvent> unknown) {
        if (!unknown.isEmpty() && !unknown.get(0).start().isAfter(position)) {
            return new Watermark(unknown.get(0).start(), unknown.get(0).number() - 1, time, position);
        }
        long event = run.stream()
                .filter(passed -> !passed.end().isAfter(position))
                .mapToLong(SchemaEvent::number)
                .max()
                .orElse(watermark.event());
        return new Watermark(position, event, time, null);
    }

    private Step rest(List<SchemaEvent> unknown) {
        if (unknown.isEmpty()) {
            now.memory().evenThrough = watermark.position();
            return Step.rest(State.CURRENT, "", List.of());
        }
        List<Finding> open = barrier == null
                ? List.of()
                : Barrier.holds(now.withheld(now.consent(), barrier, now.classify(barrier)));
        return barrier != null && !open.isEmpty()
                ? now.hold(open, barrier.statement())
                : Rollout.inReview(now, unknown);
    }
}
