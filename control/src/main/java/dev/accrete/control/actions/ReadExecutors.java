package dev.accrete.control.actions;

import dev.accrete.control.engines.SourceLink;
import dev.accrete.control.table.Step;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.engine.CaptureRequests;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.StagingTable;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Outcome;
import dev.accrete.plan.action.Result;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The executors of the actions that read the source into a staging table. */
final class ReadExecutors {
    private ReadExecutors() {}

    static Outcome begin(Action.BeginRead action, Step step) {
        if (!step.facts().isBootstrapped()) {
            step.say("[5/5] historical bootstrap");
        }
        step.lake().drop(step.staging(action.kind()));
        StagingTable.create(step.lake(), step.staging(action.kind()), action.purpose());
        return Outcome.DONE;
    }

    static Outcome readRanges(Action.ReadRanges action, Step step) {
        ProjectTable code = action.code();
        SourceLink.Access access = step.inputs().source().access();
        long before = step.facts().read(action.kind()).orElseThrow().progress().rows();
        Instant start = Instant.now();
        ReadProgress after = step.spark(new MergeRequests.Read(
                step.stagingAsSeen(action.kind()),
                access.servers(),
                action.shards(),
                code.id().name(),
                code.contract().shape(),
                step.facts().layout(code),
                access.maskKey(),
                code.files().read(),
                step.facts().settings().read()));
        return Outcome.found(new Result.RangesRead(after.rows() - before, Duration.between(start, Instant.now())));
    }

    static Outcome awaitEnd(Action.AwaitReadEnd action, Step step) {
        Optional<CaptureRequests.CaughtUp> end = step.readEnds().poll(step.inputs(), action.read());
        if (end.isEmpty()) {
            return Outcome.WAITING;
        }
        for (CaptureRequests.Unreadable problem : end.get().unreadable()) {
            throw AccreteException.broken(problem.message(), problem.help());
        }
        return Outcome.found(new Result.ReadEnded(action.read(), end.get().serial()));
    }

    static Outcome check(Action.CheckRead action, Step step) {
        return Outcome.found(
                new Result.ReadChecked(action, step.spark(new MergeRequests.Suffices(step.staged(action.rows())))));
    }
}
