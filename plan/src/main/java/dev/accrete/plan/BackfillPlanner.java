package dev.accrete.plan;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Handling;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Approval;
import dev.accrete.core.state.AppliedState;
import dev.accrete.core.state.ReadPurpose;
import dev.accrete.core.text.Names;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.action.ReadKind;
import dev.accrete.plan.action.Result;
import dev.accrete.plan.action.StagedRows;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Plans to get values that the log does not have, by a read of the source as it is now. A log with old rows takes that
 * read back to the state of the base table. Without them, both go forward to a later state. After a swap or a rewrite
 * every column is read, which is also the proof.
 *
 * @param events those that filled the columns
 * @param target the watermark after them, at the position that the base table's rows have
 * @param spent the approvals that publishing uses up
 */
record BackfillPlanner(
        TableFacts facts, ProjectTable code, List<SchemaEvent> events, Watermark target, List<Approval> spent) {
    /** The events to take together with this one. Going forward, that is all up to the first that needs a person. */
    static List<SchemaEvent> span(TableFacts facts, SchemaEvent first) {
        return facts.logsOldRows()
                ? List.of(first)
                : facts.pending().stream()
                        .filter(event -> event.number() >= first.number())
                        .takeWhile(event -> event.equals(first)
                                || (Verdict.of(facts.classify(event)) != Verdict.HOLD
                                        && event.change().renames().isEmpty()))
                        .toList();
    }

    /** The read and the base table, both brought to one state of the source. */
    private record Meeting(StagedRows read, @Nullable LogRange advanced, Watermark watermark) {}

    Plan plan() {
        Optional<SchemaEvent> unproven =
                events.stream().filter(this::needsProof).findFirst();
        ProjectTable reading = unproven.isPresent() || code.isBag() ? code : keyAndNewColumns();
        if (RebuildPlanner.isUnderWay(facts) || isSpoiled(reading)) {
            return RebuildPlanner.ifApproved(facts);
        }
        // Events that flow do not spoil a read that is under way.
        SchemaEvent filling = events.stream()
                .filter(event -> !facts.flows(event))
                .reduce((earlier, next) -> next)
                .orElse(last());
        boolean backward = facts.logsOldRows();
        ReadPurpose purpose = new ReadPurpose(
                "backfill "
                        + Names.digest(
                                reading.files().read() + reading.contract().shape(), 8),
                backward ? target.reached() : filling.end(),
                filling.number());
        ReadPlanner read = new ReadPlanner(facts, ReadKind.READ, State.EVOLVING, shards());
        return unproven.flatMap(this::disproved)
                .or(() -> RolloutPlanner.trial(facts, code, events, Map.of()))
                .or(() -> read.begin(purpose::equals, purpose))
                .or(() -> read.finish(reading, unproven.isPresent() ? "comparing with the source" : "backfilling"))
                .orElseGet(() -> publish(read, backward ? backward(reading) : forward(reading, filling), unproven));
    }

    private SchemaEvent last() {
        return events.get(events.size() - 1);
    }

    private List<SchemaEvent> later() {
        return facts.pending().stream()
                .filter(event -> event.number() > last().number())
                .toList();
    }

    private List<String> shards() {
        return events.stream()
                .flatMap(event -> event.change().shards().stream())
                .distinct()
                .toList();
    }

    private boolean needsProof(SchemaEvent event) {
        return Handling.of(event.change(), facts.classify(event)) == Handling.PROOF;
    }

    /** Whether a later change has taken away the values that the read is for. */
    boolean isSpoiled(ProjectTable reading) {
        if (facts.hasCascadeAfter(facts.watermark().position())) {
            return true;
        }
        boolean compares = events.stream().anyMatch(this::needsProof);
        Map<Boolean, List<String>> columns = reading.base().copied().stream()
                .map(column -> requireNonNull(column.source()))
                .collect(Collectors.partitioningBy(column -> compares && !isNew(column)));
        ReadNeeds needs =
                new ReadNeeds(facts, reading, requireNonNull(columns.get(false)), requireNonNull(columns.get(true)));
        return later().stream()
                .anyMatch(event -> (shards().containsAll(event.change().shards()) && needs.areTakenBy(event))
                        || !facts.publishedFor(reading, event));
    }

    /** During a review the base table can get a column whose values no merge has brought yet. */
    private boolean isNew(String column) {
        return facts.applied().definition().copyOf(column).isEmpty()
                || requireNonNull(facts.passed().orElseThrow().change().after())
                        .column(column)
                        .isEmpty();
    }

    private List<String> newColumns() {
        return code.base().copied().stream()
                .map(column -> requireNonNull(column.source()))
                .filter(this::isNew)
                .toList();
    }

    ProjectTable keyAndNewColumns() {
        Shape shape = code.contract().shape();
        Set<String> wanted = new HashSet<>(code.config().key(shape));
        wanted.addAll(code.contract().key());
        wanted.addAll(newColumns());
        events.forEach(event -> facts.classify(event).stream()
                .filter(finding -> finding.rule() == Rule.ADD_FILLED_COLUMN)
                .forEach(finding -> wanted.add(finding.column())));
        return code.evolve(
                Shape.of(
                        shape.columns().stream()
                                .filter(column -> wanted.contains(column.name()))
                                .toList(),
                        shape.key()),
                Map.of());
    }

    private Meeting backward(ProjectTable reading) {
        LogRange since = new LogRange(reading, target.reached(), facts.mark().position(), shards());
        return new Meeting(new StagedRows(ReadKind.READ, since, false, null), null, target);
    }

    /** As far as the log goes, or up to the next change. */
    private Meeting forward(ProjectTable reading, SchemaEvent filling) {
        Optional<SchemaEvent> stop = later().stream()
                .filter(event -> !facts.flows(event)
                        || !code.contract().describes(event.change().after()))
                .findFirst();
        Watermark watermark = stop.map(Watermark::before).orElse(facts.endOfLog());
        Position at = watermark.position();
        return new Meeting(
                new StagedRows(
                        ReadKind.READ,
                        new LogRange(reading, filling.end(), at),
                        true,
                        stop.isEmpty()
                                ? null
                                : new LogRange(reading, at, facts.mark().position())),
                new LogRange(code, facts.watermark().position(), at),
                watermark);
    }

    private Plan publish(ReadPlanner read, Meeting meeting, Optional<SchemaEvent> unproven) {
        if (facts.watermark().reached().isAfter(meeting.watermark.reached()) || read.isInsufficient()) {
            return RebuildPlanner.ifApproved(facts);
        }
        AppliedState next = facts.applied().with(code.contract(), code.base(), spent);
        boolean approved = Verdict.of(facts.classify(events.get(0))) == Verdict.HOLD;
        Action publish = unproven.isPresent() && hasAllValues()
                ? new Action.PassProven(next.provenThrough(meeting.watermark), approved)
                : new Action.Publish(
                        approved
                                ? Action.Publish.Mode.REPLACE
                                : unproven.isPresent()
                                        ? Action.Publish.Mode.PROVEN
                                        : code.isBag() ? Action.Publish.Mode.REREAD : Action.Publish.Mode.FILL,
                        meeting.read,
                        meeting.advanced,
                        code,
                        Map.of(),
                        meeting.watermark,
                        next);
        return Holds.rejection(facts, publish)
                .map(this::afterRejection)
                .or(() -> read.check(meeting.read))
                .or(() -> unproven.flatMap(event -> prove(meeting, event)))
                .or(this::land)
                .orElse(Plan.of(publish, State.EVOLVING, "publishing"));
    }

    /**
     * Whether the base table needs no value from the read. A plain new column is null in old rows, but where a read
     * goes forward, a rewrite among its events may have filled it.
     */
    private boolean hasAllValues() {
        List<String> empty = facts.logsOldRows()
                ? facts.classify(last()).stream()
                        .filter(finding -> finding.rule() == Rule.ADD_COLUMN)
                        .map(finding -> requireNonNull(finding.column()))
                        .toList()
                : List.of();
        return empty.containsAll(newColumns());
    }

    /** The read and the base table have different keys. A later swap or rewrite may be what changed them. */
    private Plan afterRejection(String why) {
        return later().stream().anyMatch(this::needsProof)
                ? RebuildPlanner.ifApproved(facts, List.of(), events.get(0).number())
                : Holds.untilRebuilt(
                        facts, Rule.UNKNOWN_CHANGE, "the new columns cannot be filled: " + why, last().statement());
    }

    /** Empty once the project has this code, or the contract of a later change, which a commit would take back. */
    Optional<Plan> land() {
        return later().stream()
                        .anyMatch(event -> facts.table()
                                .contract()
                                .describes(event.change().after()))
                ? Optional.empty()
                : RolloutPlanner.land(facts, code, events);
    }

    /** Empty once the comparison has covered all of the events. */
    private Optional<Plan> prove(Meeting meeting, SchemaEvent unproven) {
        return comparison(unproven)
                        .filter(compared -> compared.last().equals(last()))
                        .isPresent()
                ? Optional.empty()
                : Optional.of(Plan.of(
                        new Action.Prove(meeting.read, meeting.advanced, unproven, last()),
                        State.EVOLVING,
                        "comparing with the source"));
    }

    /** Empty unless the comparison has found rows that differ. */
    private Optional<Plan> disproved(SchemaEvent unproven) {
        return comparison(unproven).filter(compared -> compared.differing() > 0).map(compared -> {
            List<Finding> failed = facts.classify(unproven).stream()
                    .filter(finding -> Handling.isSettledByComparison(finding.rule()))
                    .map(finding -> finding.asHold(
                                    ", and " + compared.differing() + " of its rows differ", finding.help())
                            .at(unproven.statement()))
                    .toList();
            return RebuildPlanner.ifApproved(facts, failed, events.get(0).number());
        });
    }

    private Optional<Result.Compared> comparison(SchemaEvent unproven) {
        return facts.cache()
                .find(Result.Compared.class)
                .filter(compared -> compared.unproven().equals(unproven));
    }
}
