package dev.accrete.plan;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Sink;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.action.Result;
import dev.accrete.plan.facts.State;
import dev.accrete.plan.facts.TableFacts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Plans how new code gets into git: it is tried on a scratch table, and then committed, or proposed for review. */
final class RolloutPlanner {
    private RolloutPlanner() {}

    static boolean isReviewed(TableFacts facts) {
        return facts.settings().rollout() == Settings.Rollout.REVIEW;
    }

    /**
     * Empty once the code has passed its trial, or if it needs none.
     *
     * @param taken the pending events that the code is for
     */
    static Optional<Plan> trial(
            TableFacts facts, ProjectTable code, List<SchemaEvent> taken, Map<String, String> renames) {
        TableDefinition stored = facts.applied().definition();
        boolean tried = facts.cache()
                .find(Result.Tried.class)
                .filter(trial -> trial.on().equals(stored) && trial.code().equals(code.files()))
                .isPresent();
        // Code in review has had its trial, and the cache may since have taken that of the code which runs meanwhile.
        boolean inReview = !code.equals(facts.table()) && isProposed(facts, code);
        // Settings that need a rebuild are no part of this rollout, and would fail its trial.
        if (tried
                || inReview
                || stored.equals(code.base())
                || facts.editsBy(code, renames).stream().anyMatch(edit -> edit.rule() != Rule.DROP_COLUMN)) {
            return Optional.empty();
        }
        // The events that the code will merge first: those between the last change that stops a merge and the next.
        Position from = taken.stream()
                .filter(event -> !facts.flows(event))
                .map(SchemaEvent::end)
                .reduce(facts.watermark().position(), Position::max);
        Position through = facts.pending().stream()
                .filter(event -> !facts.flows(event) && !taken.contains(event))
                .findFirst()
                .map(SchemaEvent::start)
                .orElse(facts.mark().position());
        Action trial = new Action.Trial(new LogRange(code, from, through.max(from)), renames);
        return IngestPlanner.awaitEvents(facts, State.EVOLVING)
                .or(() -> Optional.of(Plan.of(trial, State.EVOLVING, "trying the new code")));
    }

    /** Empty once the project has this code. Under review the table rests until then. */
    static Optional<Plan> land(TableFacts facts, ProjectTable code, List<SchemaEvent> events) {
        if (code.equals(facts.table())) {
            return Optional.empty();
        }
        ChangeDescription change = new ChangeDescription(facts.config(), events);
        if (!isReviewed(facts)) {
            Action commit = new Action.Commit(code, change.title() + "\n\n" + change.body(), change.summary());
            return Optional.of(Plan.of(commit, State.EVOLVING, "rolling out"));
        }
        return Optional.of(
                isProposed(facts, code)
                        ? inReview(facts, events)
                        : Plan.aside(
                                facts,
                                new Action.Propose(code, change.title(), change.body()),
                                "proposing the change"));
    }

    private static boolean isProposed(TableFacts facts, ProjectTable code) {
        return facts.cache()
                .find(Result.Proposed.class)
                .filter(proposal -> proposal.contract().equals(code.contract()))
                .isPresent();
    }

    static Plan inReview(TableFacts facts, List<SchemaEvent> events) {
        List<Finding> findings = events.stream()
                .flatMap(event -> facts.classify(event).stream())
                .filter(finding -> finding.rule().verdict() != Verdict.HOLD)
                .toList();
        return Plan.rest(
                State.IN_REVIEW,
                "waiting for the branch " + facts.table().id().reviewBranch() + " to be merged",
                findings);
    }

    /** A controller that takes over may have a clone without the last one's commits. The lake has their contract. */
    static Optional<Plan> restoreLostCommits(TableFacts facts) {
        Contract applied = facts.applied().contract();
        Contract inGit = facts.table().contract();
        if (applied.equals(inGit)) {
            return Optional.empty();
        }
        List<Shape> sinceApplied = Stream.concat(facts.passed().stream(), facts.pending().stream())
                .map(event -> event.change().after())
                .dropWhile(shape -> !applied.describes(shape))
                .toList();
        boolean behind = !sinceApplied.isEmpty()
                && sinceApplied.stream().noneMatch(inGit::describes)
                && (inGit.lastColumnId() < applied.lastColumnId()
                        || hasDroppedColumn(inGit, applied)
                        || facts.log().events().stream()
                                .anyMatch(
                                        event -> inGit.describes(event.change().before())));
        return behind
                ? land(
                        facts,
                        new ProjectTable(
                                facts.config(), applied, facts.settings().topics()),
                        List.of())
                : Optional.empty();
    }

    /** No id is given twice, so a contract that has one which the other has given up is the earlier of the two. */
    private static boolean hasDroppedColumn(Contract contract, Contract other) {
        return contract.columns().stream()
                .anyMatch(column -> column.id() <= other.lastColumnId()
                        && other.columns().stream().noneMatch(kept -> kept.id() == column.id()));
    }

    /** The pull-request check has git alone, and would otherwise take a used approval for the next change too. */
    static Optional<Plan> noteUsedApprovals(TableFacts facts) {
        Sink noted = facts.config().sink().using(facts.applied().usedApprovals());
        if (noted.equals(facts.config().sink())) {
            return Optional.empty();
        }
        String message = "Note the approvals that " + facts.config().label() + " has used";
        return Optional.of(Plan.of(
                new Action.Commit(facts.table().with(noted), message, null),
                State.CURRENT,
                "noting the used approvals"));
    }
}
