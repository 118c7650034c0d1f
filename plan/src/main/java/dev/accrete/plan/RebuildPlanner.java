package dev.accrete.plan;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.event.Layout;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Approvals;
import dev.accrete.core.rules.ChangeSeries;
import dev.accrete.core.rules.Refusals;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.settings.Reonboarding;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.state.AppliedState;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.ReadKind;
import dev.accrete.plan.facts.ReadFacts;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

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
        return rebuild(facts, approvals.spent(), next -> next);
    }

    /** For any other reason. A rebuild takes in every later change too, so each of those needs its approval first. */
    static Plan ifApproved(TableFacts facts) {
        return ifApproved(facts, List.of(), 0);
    }

    /**
     * The same after a proof has failed.
     *
     * @param failed its findings, which say how
     * @param disproved the number of the event that the base table stands before
     */
    static Plan ifApproved(TableFacts facts, List<Finding> failed, long disproved) {
        Decision.Standing decision = new Decision(facts).standing();
        if (!decision.open().isEmpty()) {
            return Holds.untilDecided(facts, decision.open(), failed, disproved, "");
        }
        return decision.byPolicy().isEmpty()
                ? rebuild(facts, decision.spent(), next -> next)
                : PolicyPlanner.rebuild(
                        facts,
                        decision.byPolicy(),
                        decision.spent(),
                        note -> Holds.untilDecided(facts, decision.byPolicy(), failed, disproved, note));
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

    /** {@code noting} adds to the state that the rebuilt table records. */
    static Plan rebuild(TableFacts facts, List<Approval> spent, UnaryOperator<AppliedState> noting) {
        SchemaEvent latest = facts.log().latest().orElseThrow();
        Shape shape = latest.change().after();
        if (shape == null) {
            return Holds.hold(facts, facts.classify(latest), latest.statement());
        }
        ProjectTable code = codeFor(facts, latest, shape);
        List<Finding> refusals = Refusals.of(code.config(), shape);
        if (!refusals.isEmpty()) {
            return Holds.hold(facts, refusals, Holds.AS_IT_IS);
        }
        if (!facts.publishedFor(code, latest)) {
            return awaitCapture(facts, code, latest);
        }
        List<SchemaEvent> changes = facts.pending().stream()
                .filter(event -> event.change().before() != null)
                .toList();
        Reonboarding request = facts.config().sink().reonboard();
        String requestId = request == null ? "" : request.id();
        AppliedState next = noting.apply(
                facts.applied().with(code.contract(), code.base(), spent).rebuilt(requestId));
        return RolloutPlanner.land(facts, code, changes)
                .or(() -> IngestPlanner.request(facts, code, State.BOOTSTRAPPING))
                .or(() -> LoadPlanner.suits(facts, code)
                        ? Optional.of(LoadPlanner.plan(facts, code, PURPOSE + requestId, next))
                        : Optional.empty())
                .or(() -> IngestPlanner.awaitDeployment(facts, code, State.BOOTSTRAPPING, AWAITING_FLINK))
                .orElseGet(() -> staged(facts, code, PURPOSE + requestId, next));
    }

    /** The table in the source's latest shape. Column ids and settings go with their columns through every rename. */
    static ProjectTable codeFor(TableFacts facts, SchemaEvent latest, Shape shape) {
        ChangeSeries series = facts.pendingChanges();
        int end = series.changes().size();
        Map<String, String> renames = series.renames(series.followed(), end);
        ProjectTable evolved = facts.table().evolve(shape, renames);
        Sink followed = series.configBefore(end).sink();
        Sink sink = followed.following(maskedRenames(followed, latest, shape));
        ProjectTable code = sink.equals(evolved.config().sink()) ? evolved : evolved.with(sink);
        return facts.isBootstrapped() ? facts.table().keptIn(code, renames) : code;
    }

    private static Plan staged(TableFacts facts, ProjectTable code, String purpose, AppliedState next) {
        ReadPlanner read = new ReadPlanner(facts, ReadKind.READ, State.BOOTSTRAPPING, List.of());
        return read.whole(purpose, code, "reading")
                .orElseGet(() -> Holds.unlessKeyRejected(
                        facts, Plan.of(replace(read, code, next), State.BOOTSTRAPPING, "publishing")));
    }

    /** Replaces the base table's rows with a read that is brought to the mark. */
    static Action.Publish replace(ReadPlanner read, ProjectTable code, AppliedState next) {
        TableFacts facts = read.facts();
        ChangeSeries passed = facts.pendingChanges();
        return new Action.Publish(
                CascadePlanner.isOnlyCause(facts, code, next)
                        ? Action.Publish.Mode.REREAD
                        : Action.Publish.Mode.REPLACE,
                read.atMark(code),
                null,
                code,
                passed.renames(0, passed.changes().size()),
                read.end(),
                next);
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
                        new Action.Unmask(), State.BOOTSTRAPPING, "waiting for capture to take the new settings"));
    }
}
