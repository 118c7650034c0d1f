package dev.accrete.control.actions;

import dev.accrete.control.table.Step;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.schema.TableName;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.BaseTable;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.action.Outcome;
import dev.accrete.plan.action.Result;
import java.util.HashMap;
import java.util.Map;

/** The executors of the actions that move a base table along the log, or stop it. */
final class BaseTableExecutors {
    private BaseTableExecutors() {}

    static Outcome evolve(Action.Evolve action, Step step) {
        BaseTable base = step.base();
        if (action.tagFirst()) {
            step.keepSnapshot()
                    .ifPresent(tag -> step.say("applying the approved change; the table before it is tagged " + tag));
        }
        base.evolve(action.next(), action.renames(), action.watermark(), action.empty());
        if (action.watermark() != null) {
            base.settle(base.lost());
        }
        return Outcome.DONE;
    }

    static Outcome merge(Action.Merge action, Step step) {
        MergeRequests.Merge merge = request(action.events(), action.watermark(), step);
        MergeRequests.Written written =
                step.withoutSpark(new MergeRequests.SmallMerge(merge)).orElseGet(() -> step.spark(merge));
        if (written.badKey() != null) {
            return Outcome.found(new Result.KeyRejected(action, written.badKey()));
        }
        step.base().settle(step.base().lost() + written.lost());
        step.meter().merged(step.facts(), step.base().iceberg());
        step.say("merged");
        return Outcome.DONE;
    }

    static MergeRequests.Merge request(LogRange events, Watermark watermark, Step step) {
        return new MergeRequests.Merge(
                step.changes(events),
                events.code().files().merge(),
                watermark,
                0,
                step.facts().settings().mergeEngine());
    }

    static Outcome advance(Action.Advance action, Step step) {
        step.base().advance(action.watermark());
        step.base().settle(step.base().lost());
        return Outcome.DONE;
    }

    static Outcome setHold(Action.SetHold action, Step step) {
        step.base().setHold(action.hold());
        step.say("held: " + Finding.rules(action.hold().findings(), ", "));
        return Outcome.DONE;
    }

    static Outcome releaseHold(Action.ReleaseHold action, Step step) {
        step.base().release();
        return Outcome.DONE;
    }

    static Outcome countNulls(Action.CountNulls action, Step step) {
        TableName base = step.inputs().table().lakeName();
        Map<String, Long> nulls = new HashMap<>();
        action.columns()
                .forEach((source, column) -> nulls.put(
                        source,
                        step.spark(new MergeRequests.CountNulls(
                                base, column, action.event().change().shards()))));
        return Outcome.found(new Result.NullsCounted(action.event(), Map.copyOf(nulls)));
    }
}
