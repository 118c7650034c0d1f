package dev.accrete.control.actions;

import dev.accrete.control.table.Step;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.HistoryTable;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Outcome;
import dev.accrete.plan.action.Result;
import java.time.Instant;
import java.util.Optional;

/** The executors of the actions that have a history table follow its base table. */
final class HistoryExecutors {
    private HistoryExecutors() {}

    static Outcome align(Action.AlignHistory action, Step step) {
        HistoryTable history = step.history().orElseThrow();
        tagIfLossy(history, step);
        history.takeColumnsOf(step.base());
        return Outcome.DONE;
    }

    static Outcome append(Action.AppendHistory action, Step step) {
        BaseTable history = step.history().orElseThrow().stored();
        MergeRequests.AppendHistory append = new MergeRequests.AppendHistory(
                step.changes(action.events()),
                action.watermark(),
                step.facts().settings().mergeEngine());
        MergeRequests.Written written =
                step.withoutSpark(new MergeRequests.SmallAppend(append)).orElseGet(() -> step.spark(append));
        if (written.badKey() != null) {
            return Outcome.found(new Result.HistoryRejected(history.watermark().orElseThrow()));
        }
        history.settle(0);
        // A backlog's slices may have stopped short.
        return history.watermark().equals(Optional.of(action.watermark()))
                ? Outcome.found(new Result.HistoryAppended(step.facts().mark().serial(), Instant.now()))
                : Outcome.DONE;
    }

    static Outcome reconcile(Action.ReconcileHistory action, Step step) {
        HistoryTable history = step.history().orElseGet(() -> HistoryTable.create(step.lake(), step.base()));
        tagIfLossy(history, step);
        step.spark(new MergeRequests.ReconcileHistory(
                step.inputs().table().lakeName(), step.facts().watermark(), action.gap()));
        history.stored().settle(0);
        if (action.gap() != null) {
            step.say("its history has a gap from " + action.gap().from() + " to "
                    + action.gap().to());
        }
        return Outcome.DONE;
    }

    private static void tagIfLossy(HistoryTable history, Step step) {
        if (history.losesValuesTo(step.base())) {
            history.stored().kept().add(step.facts().config().sink().policy());
        }
    }
}
