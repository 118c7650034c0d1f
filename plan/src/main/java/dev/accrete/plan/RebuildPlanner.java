package dev.accrete.plan;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.event.Layout;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Approvals;
import dev.accrete.core.rules.Refusals;
import dev.accrete.core.rules.ValueLoss;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.settings.Reonboarding;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.state.AppliedState;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.ReadKind;
import dev.accrete.plan.action.StagedRows;
import dev.accrete.plan.facts.ReadFacts;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Plans a bootstrap or a re-onboarding: the whole source table is read, the log is applied over it, and one commit publishes that. */
final class RebuildPlanner {
    static final String AWAITING_FLINK = "waiting for Flink to run the table's code";
    private static final String PURPOSE = "rebuild ";

    private RebuildPlanner() {}

    /** The first bootstrap, or a person's request. Whatever the source did meanwhile is accepted. */
    static Plan asked(TableFacts facts) {
        Approvals approvals = facts.approvals();
        // An approval that was given for one of these changes must not be left over for a later one.
        if (facts.isBootstrapped()) {
            for (SchemaEvent event : facts.pending()) {
                approvals = approvals.spend(facts.toApprove(event, facts.classify(event)));
            }
            approvals = approvals.spend(facts.editsBy(facts.table(), Map.of()));
        }
        return rebuild(facts, approvals.spent());
    }

    /** For any other reason. A rebuild takes in every later change too, so each of those needs its approval first. */
    static Plan ifApproved(TableFacts facts) {
        Approvals approvals = facts.approvals();
        List<Finding> accepted = new ArrayList<>();
        for (SchemaEvent event : facts.pending()) {
            List<Finding> atStake = ValueLoss.atStake(event.change(), facts.classify(event));
            List<Finding> toApprove = facts.toApprove(event, atStake);
            List<Finding> unapproved = approvals.unapproved(toApprove);
            if (!unapproved.isEmpty()) {
                String why = "; the table has to be read again for an earlier change, which would take this one in";
                return Holds.hold(
                        facts,
                        unapproved.stream()
                                .map(finding -> finding.asHold(why, finding.help()))
                                .toList(),
                        event.statement());
            }
            approvals = approvals.spend(toApprove);
            accepted.addAll(atStake);
        }
        List<Finding> edits = facts.editsBy(facts.table(), Map.of()).stream()
                .filter(edit -> accepted.stream().noneMatch(change -> explains(change, edit)))
                .toList();
        List<Finding> unapproved = approvals.unapproved(edits);
        return unapproved.isEmpty()
                ? rebuild(facts, approvals.spend(edits).spent())
                : Holds.hold(facts, unapproved, Holds.NEW_SETTINGS);
    }

    /** Whether a difference between the base table and the code comes from this change of the source, and not from sink.yaml. */
    private static boolean explains(Finding change, Finding edit) {
        return switch (edit.rule()) {
            case CHANGE_PRIMARY_KEY -> change.rule() == Rule.CHANGE_PRIMARY_KEY;
            case DROP_COLUMN ->
                Objects.equals(change.column(), edit.column())
                        && (change.rule() == Rule.DROP_COLUMN || change.rule() == Rule.RENAME_COLUMN);
            default -> edit.column() != null && edit.column().equals(change.column());
        };
    }

    /**
     * Whether a rebuild has begun to read for events that are still pending. A backfill or a proof that had to give way to
     * it must not start again, since they share a staging table and neither would ever end.
     */
    static boolean isUnderWay(TableFacts facts) {
        return facts.read(ReadKind.READ)
                .map(ReadFacts::purpose)
                .filter(purpose -> purpose.name().startsWith(PURPOSE)
                        && purpose.event() > facts.watermark().event())
                .isPresent();
    }

    private static Plan rebuild(TableFacts facts, List<Approval> spent) {
        SchemaEvent latest = facts.log().latest().orElseThrow();
        Shape shape = latest.change().after();
        if (shape == null) {
            return Holds.hold(facts, facts.classify(latest), latest.statement());
        }
        Sink sink = facts.config().sink();
        Map<String, String> renames = maskedRenames(sink, latest, shape);
        List<Finding> refusals = Refusals.of(facts.config().withSink(sink.following(renames)), shape);
        if (!refusals.isEmpty()) {
            return Holds.hold(facts, refusals, Holds.AS_IT_IS);
        }
        ProjectTable code = facts.table().evolve(shape, renames);
        if (!facts.publishedFor(code, latest)) {
            return awaitCapture(facts, code, latest);
        }
        List<SchemaEvent> changes = facts.pending().stream()
                .filter(event -> event.change().before() != null)
                .toList();
        Reonboarding request = sink.reonboard();
        String requestId = request == null ? "" : request.id();
        AppliedState next =
                facts.applied().with(code.contract(), code.base(), spent).rebuilt(requestId);
        return RolloutPlanner.land(facts, code, changes)
                .or(() -> IngestPlanner.request(facts, code, State.BOOTSTRAPPING))
                .or(() -> LoadPlanner.suits(facts, code)
                        ? Optional.of(LoadPlanner.plan(facts, code, PURPOSE + requestId, next))
                        : Optional.empty())
                .or(() -> IngestPlanner.awaitDeployment(facts, code, State.BOOTSTRAPPING, AWAITING_FLINK))
                .orElseGet(() -> staged(facts, code, PURPOSE + requestId, next));
    }

    private static Plan staged(TableFacts facts, ProjectTable code, String purpose, AppliedState next) {
        ReadPlanner read = new ReadPlanner(facts, ReadKind.READ, State.BOOTSTRAPPING, List.of());
        return read.whole(purpose, code, "reading")
                .orElseGet(() -> Holds.unlessKeyRejected(
                        facts,
                        Plan.of(replace(facts, code, read.atMark(code), next), State.BOOTSTRAPPING, "publishing")));
    }

    /** Replaces the base table's rows with a read that is brought to the mark. */
    static Action.Publish replace(TableFacts facts, ProjectTable code, StagedRows rows, AppliedState next) {
        return new Action.Publish(Action.Publish.Mode.REPLACE, rows, null, code, facts.endOfLog(), next);
    }

    /** The renames that capture saw of columns with a mask or an exclusion, which has to go with its column. */
    private static Map<String, String> maskedRenames(Sink sink, SchemaEvent latest, Shape shape) {
        Map<String, String> renames = new HashMap<>();
        latest.layout().inherited().forEach((column, earlier) -> {
            // Shards that are still to be migrated have the earlier name.
            if (sink.columns().containsKey(earlier)
                    && !(shape.isSharded() && shape.column(earlier).isPresent())
                    && !sink.columns().containsKey(column)) {
                renames.put(earlier, column);
            }
        });
        return renames;
    }

    /** Capture does not publish the rows as the code needs them: it has older settings, or it withholds a column. */
    private static Plan awaitCapture(TableFacts facts, ProjectTable code, SchemaEvent latest) {
        Layout coming = code.capture()
                .layout(requireNonNull(latest.change().after()), latest.layout().inherited(), "");
        List<Finding> withheld = coming.inherited().keySet().stream()
                .sorted()
                .map(column -> facts.config()
                        .finding(
                                Rule.SENSITIVE_COLUMN,
                                column,
                                "it may be a masked or sensitive column under a new name"))
                .toList();
        if (!withheld.isEmpty()) {
            return Holds.hold(facts, withheld, latest.statement());
        }
        return RolloutPlanner.land(facts, code, List.of(latest))
                .orElse(Plan.of(
                        new Action.AwaitCapture(),
                        State.BOOTSTRAPPING,
                        "waiting for capture to take the new settings"));
    }
}
