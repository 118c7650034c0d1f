package dev.accrete.control.table;

import dev.accrete.control.engines.EngineDown;
import dev.accrete.control.project.Edit;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.Workspace;
import dev.accrete.control.review.Reviews;
import dev.accrete.control.status.State;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Verdict;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Remedies;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.state.AppliedState;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.Lake;
import dev.accrete.lake.StagingTable;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gets new code into git: tried on a scratch table first, then committed, or proposed for review. */
final class Rollout {
    private static final int TRIAL_EVENTS = 1_000;

    private Rollout() {}

    static boolean isReviewed(Situation now) {
        return now.project().settings().rollout() == Settings.Rollout.REVIEW;
    }

    /** Empty if the change is proposed and the table may go on with the columns that it knows. */
    static Optional<Step> tryAndLand(Situation now, ProjectTable code, List<SchemaEvent> events) {
        // Settings that are held for a person, or need a rebuild, are no part of this rollout and would fail its trial.
        boolean inPlace = Rebuild.edits(now, code, Map.of()).isEmpty();
        return (inPlace ? trial(now, code) : Optional.<Step>empty())
                .or(() -> land(now, code, events).filter(step -> step.state() != State.IN_REVIEW));
    }

    /** Empty if the project has this code. Otherwise it is now committed or proposed, and the step says what follows. */
    static Optional<Step> land(Situation now, ProjectTable code, List<SchemaEvent> events) {
        if (code.equals(now.table())) {
            return Optional.empty();
        }
        ChangeDescription description = new ChangeDescription(now.config(), events);
        if (isReviewed(now)) {
            if (!code.contract().equals(now.memory().proposed)) {
                Reviews.propose(now.project(), code, description.title(), description.body());
                now.memory().proposed = code.contract();
                now.say("proposed on the branch " + Reviews.branch(code.id()));
            }
            return Optional.of(inReview(now, events));
        }
        commit(now, code, description.title() + "\n\n" + description.body()).ifPresent(commit -> {
            now.memory().committedAt = Instant.now();
            now.memory().commit = commit;
            now.say(description.summary() + "; committed " + commit.substring(0, 7));
        });
        return Optional.of(new Step(State.EVOLVING, "rolling out", List.of(), Step.Next.RELOAD));
    }

    /** The pull-request check has git alone, and would otherwise take a used approval for the next change too. */
    static Optional<Step> noteUsedApprovals(Situation now) {
        ProjectTable noted =
                now.table().with(now.config().sink().using(now.applied().usedApprovals()));
        if (noted.equals(now.table())) {
            return Optional.empty();
        }
        commit(now, noted, "Note the approvals that " + now.config().label() + " has used");
        return Optional.of(new Step(State.CURRENT, "", List.of(), Step.Next.RELOAD));
    }

    private static Optional<String> commit(Situation now, ProjectTable code, String message) {
        return Workspace.locked(now.project().root(), workspace -> {
            Project project = workspace.project();
            String contract = Project.tableFile(code.id(), Project.CONTRACT);
            // A person may have edited the table since it was loaded, and is not to be overwritten.
            boolean untouched = Files.exists(project.root().resolve(contract))
                    && project.table(contract).equals(now.table());
            return untouched ? workspace.apply(new Edit(Edit.filesOf(project, code), message)) : Optional.empty();
        });
    }

    static Step inReview(Situation now, List<SchemaEvent> events) {
        List<Finding> findings = events.stream()
                .flatMap(event -> now.classify(event).stream())
                .filter(finding -> finding.rule().verdict() != Verdict.HOLD)
                .toList();
        return Step.rest(
                State.IN_REVIEW,
                "waiting for the branch " + Reviews.branch(now.table().id()) + " to be merged",
                findings);
    }

    /**
     * Does to an empty copy of the base table what the rollout will do to the real one: changes its schema, and merges
     * recent events with the new code. Throws if that fails; empty if it passed.
     */
    static Optional<Step> trial(Situation now, ProjectTable code) {
        AppliedState applied = now.applied();
        if (code.files().equals(now.memory().tried) || applied.definition().equals(code.base())) {
            return Optional.empty();
        }
        Optional<Step> waiting = now.awaitCdc(State.EVOLVING);
        if (waiting.isPresent()) {
            return waiting;
        }
        Lake lake = now.services().lake();
        TableName scratch = StagingTable.nameFor(code.id(), "trial");
        ProjectTable onScratch = code.with(code.config().sink().named(scratch));
        Position from = now.watermark().position();
        Position through = now.pending().stream()
                .filter(event -> !now.flows(event))
                .findFirst()
                .map(SchemaEvent::start)
                .orElse(now.mark().position());
        try {
            lake.drop(scratch);
            TableId nobody = new TableId("", scratch);
            BaseTable copy = BaseTable.create(
                    lake, nobody, applied.contract(), applied.definition().named(scratch));
            copy.evolve(
                    new AppliedState(
                            1, nobody, code.contract(), onScratch.base(), List.of(), "", AppliedState.Following.YES),
                    Map.of(),
                    new Watermark(from, 0, 0, null),
                    false);
            // A key that cannot be used is the rows' fault, not the code's, and the real merge holds the table for it.
            now.spark()
                    .call(new MergeRequests.Merge(
                            now.changes(onScratch, from, through),
                            onScratch.files().merge(),
                            new Watermark(through, 1, 0, null),
                            TRIAL_EVENTS));
        } catch (EngineDown e) {
            throw e;
        } catch (RuntimeException e) {
            AccreteException failure = AccreteException.from(e, "");
            throw AccreteException.broken(
                    "the new code failed its trial on a scratch table, and nothing was changed: "
                            + failure.getMessage(),
                    "undo the edit to " + now.config().sinkFile() + " if there was one, or "
                            + Remedies.rebuild(now.config()));
        } finally {
            lake.drop(scratch);
        }
        now.memory().tried = code.files();
        now.memory().triedAt = Instant.now();
        return Optional.empty();
    }
}
