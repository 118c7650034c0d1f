package dev.accrete.plan;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.action.ReadKind;
import dev.accrete.plan.action.Result;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Plans for new columns in which the server gave all old rows one value. A few rows that nothing has touched since show
 * that value as the server stored it, so the source's table is not read.
 */
record ConstantPlanner(TableFacts facts, SchemaEvent event) {
    /** Empty if the columns need a backfill. The base table stands just before the event. */
    Optional<Plan> plan() {
        if (!isConstant()) {
            return Optional.empty();
        }
        Shape after = requireNonNull(event.change().after());
        ProjectTable code = facts.table().contract().describes(after)
                ? facts.table()
                : facts.table().evolve(after, Map.of());
        BackfillPlanner backfill = new BackfillPlanner(facts, code, List.of(event), Watermark.after(event), List.of());
        ProjectTable reading = backfill.keyAndNewColumns();
        Optional<Result.Sampled> sample = facts.cache()
                .find(Result.Sampled.class)
                .filter(sampled -> sampled.event().equals(event)
                        && sampled.epoch() == facts.mark().position().epoch());
        if (!facts.editsBy(code, Map.of()).isEmpty()
                || !facts.publishedFor(code, event)
                || !readsOnlyNewColumns(reading)
                || backfill.isSpoiled(reading)
                || facts.read(ReadKind.READ)
                        .filter(read -> read.purpose().event() >= event.number())
                        .isPresent()
                || RebuildPlanner.isUnderWay(facts)
                || sample.filter(sampled -> sampled.rows().isEmpty()).isPresent()) {
            return Optional.empty();
        }
        return RolloutPlanner.trial(facts, code, List.of(event), Map.of())
                .or(() -> Optional.of(sample.map(sampled -> fill(backfill, reading, sampled))
                        .orElse(Plan.of(new Action.Sample(event, reading), State.EVOLVING, "reading the default"))));
    }

    private boolean isConstant() {
        Change change = event.change();
        List<Finding> findings = facts.classify(event);
        return change.part() == null
                && !facts.table().isBag()
                && Verdict.of(findings) == Verdict.BACKFILL
                && change.effects().stream()
                        .allMatch(effect -> effect.kind() == Effect.Kind.COLUMN_FILLED
                                || effect.kind() == Effect.Kind.NULLS_CHECKED
                                || effect.kind() == Effect.Kind.TABLE_REWRITTEN)
                && findings.stream()
                        .filter(finding -> !finding.rule().verdict().flows())
                        .allMatch(finding ->
                                change.effects().contains(Effect.filledWithConstant(requireNonNull(finding.column()))));
    }

    /** A column that an earlier event added, and that still waits for its values, has no constant in this one. */
    private boolean readsOnlyNewColumns(ProjectTable reading) {
        List<String> old = requireNonNull(event.change().before()).names();
        return reading.base().copied().stream()
                .allMatch(column -> reading.base().key().contains(column.name())
                        ? old.contains(column.source())
                        : !old.contains(column.source())
                                && facts.applied()
                                        .definition()
                                        .copyOf(column.source())
                                        .isEmpty());
    }

    private Plan fill(BackfillPlanner backfill, ProjectTable reading, Result.Sampled sample) {
        ProjectTable code = backfill.code();
        Action fill = new Action.Fill(
                sample,
                new LogRange(reading, event.end(), facts.mark().position()),
                backfill.target(),
                facts.applied().with(code.contract(), code.base(), List.of()));
        return new ReadPlanner(facts, ReadKind.READ, State.EVOLVING, List.of())
                .awaitLog(sample.id())
                .or(() -> IngestPlanner.awaitEvents(facts, State.EVOLVING))
                .or(backfill::land)
                .orElse(Plan.of(fill, State.EVOLVING, "filling in the default"));
    }
}
