package dev.accrete.control.actions;

import dev.accrete.control.engines.EngineDown;
import dev.accrete.control.project.Edit;
import dev.accrete.control.project.Project;
import dev.accrete.control.project.Workspace;
import dev.accrete.control.review.Reviews;
import dev.accrete.control.table.LakeTables;
import dev.accrete.control.table.Step;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.Remedies;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.MergeEngine;
import dev.accrete.core.state.AppliedState;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.BaseTable;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.action.Outcome;
import dev.accrete.plan.action.Result;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The executors of the actions that try new code and get it into git. */
final class RolloutExecutors {
    private static final Logger LOG = LoggerFactory.getLogger(RolloutExecutors.class);
    private static final int TRIAL_EVENTS = 1_000;
    private static final int TRIAL_ROWS = 1_000;

    private RolloutExecutors() {}

    static Outcome trial(Action.Trial action, Step step) {
        TableName scratch = LakeTables.trialTable(step.id());
        TableConfig config = step.facts().config();
        try {
            step.lake().drop(scratch);
            rehearse(action, step, scratch);
        } catch (EngineDown | CancellationException notTheCode) {
            throw notTheCode;
        } catch (RuntimeException e) {
            LOG.warn("{}: the trial failed", config.label(), e);
            throw AccreteException.broken(
                    "the new code failed its trial on a scratch table, and nothing was changed: "
                            + AccreteException.from(e, "").getMessage(),
                    "it is tried again by itself. If the cause stays, undo the edit to " + config.sinkFile()
                            + " if there was one, or " + Remedies.rebuild(config));
        } finally {
            step.lake().drop(scratch);
        }
        return Outcome.found(new Result.Tried(
                step.facts().applied().definition(), action.events().code().files(), Instant.now()));
    }

    /** Does to a sample of the base table what the rollout will do to all of it. */
    private static void rehearse(Action.Trial action, Step step, TableName scratch) {
        AppliedState applied = step.facts().applied();
        LogRange events = action.events();
        ProjectTable code = events.code().with(events.code().config().sink().named(scratch));
        MergeRequests.Changes changes = step.changes(new LogRange(code, events.after(), events.through()));
        TableId nobody = new TableId("", scratch);

        BaseTable.create(
                step.lake(), nobody, applied.contract(), applied.definition().named(scratch));
        step.spark(new MergeRequests.CopySample(
                step.inputs().table().lakeName(), scratch, changes, TRIAL_EVENTS, TRIAL_ROWS));
        new BaseTable(step.lake().load(scratch))
                .evolve(
                        AppliedState.first(nobody, code.contract(), code.base()),
                        action.renames(),
                        new Watermark(events.after(), 0, 0, null),
                        false);
        // A key that cannot be used is the rows' fault, not the code's, and the real merge holds the table for it.
        step.spark(new MergeRequests.Merge(
                changes,
                code.files().merge(),
                new Watermark(events.through(), 1, 0, null),
                TRIAL_EVENTS,
                MergeEngine.SPARK));
    }

    static Outcome commit(Action.Commit action, Step step) {
        Optional<String> commit = Workspace.locked(step.inputs().project().root(), workspace -> {
            step.services().checkout().requireHome();
            Project project = workspace.project();
            String contract = Project.tableFile(step.id(), Project.CONTRACT);
            // A person may have edited the table since it was loaded, and is not to be overwritten.
            boolean untouched = Files.exists(project.root().resolve(contract))
                    && project.table(contract).equals(step.inputs().table());
            return untouched
                    ? workspace.apply(new Edit(Edit.filesOf(project, action.code()), action.message()))
                    : Optional.empty();
        });
        if (commit.isEmpty() || action.summary() == null) {
            return new Outcome(Outcome.Next.RELOAD, null);
        }
        step.say(action.summary() + "; committed " + commit.get().substring(0, 7));
        return new Outcome(Outcome.Next.RELOAD, new Result.Committed(commit.get(), Instant.now()));
    }

    static Outcome propose(Action.Propose action, Step step) {
        step.services().checkout().requireHome();
        Reviews.propose(step.inputs().project(), action.code(), action.title(), action.description());
        step.say("proposed on the branch " + step.id().reviewBranch());
        return Outcome.found(new Result.Proposed(action.code().contract()));
    }
}
