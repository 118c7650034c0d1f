package dev.accrete.control.actions;

import dev.accrete.control.table.Step;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.settings.Settings;
import dev.accrete.engine.CaptureRequests;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.FirstLoad;
import dev.accrete.lake.StagingTable;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Outcome;
import dev.accrete.plan.action.ReadKind;
import dev.accrete.plan.action.Result;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The executors of the actions that read the source. */
final class ReadExecutors {
    private static final long ROWS_FOR_A_CLUSTER = 5_000_000;

    private ReadExecutors() {}

    static Outcome begin(Action.BeginRead action, Step step) {
        if (!step.facts().isBootstrapped()) {
            step.say("[5/5] historical bootstrap");
        }
        FirstLoad load = new FirstLoad(step.base().iceberg());
        if (action.kind() == ReadKind.LOAD) {
            load.begin(action.purpose());
        } else {
            load.discard();
            step.lake().drop(step.staging(action.kind()));
            StagingTable.create(step.lake(), step.staging(action.kind()), action.purpose());
        }
        return Outcome.found(new Result.ReadBegun(step.facts().mark().serial(), Instant.now()));
    }

    static Outcome readRanges(Action.ReadRanges action, Step step) {
        ProjectTable code = action.code();
        MergeRequests.Staging staging = step.stagingAsSeen(action.kind());
        MergeRequests.SourceTable source = step.source(code, action.shards());
        ReadProgress before = step.facts().read(action.kind()).orElseThrow().progress();
        Instant start = Instant.now();
        ReadProgress after;
        if (action.kind() == ReadKind.LOAD) {
            MergeRequests.Load load = new MergeRequests.Load(
                    staging,
                    source,
                    code.base(),
                    step.services().compiler().of(code.files().transform()));
            String badKey =
                    (loadsOnSpark(step.facts().settings(), before) ? step.spark(load) : step.merger(load)).badKey();
            if (badKey != null) {
                return Outcome.found(new Result.KeyRejected(action, badKey));
            }
            after = new FirstLoad(step.lake().load(code.base().name()))
                    .state()
                    .map(FirstLoad.State::progress)
                    .orElse(before);
        } else {
            after = step.spark(new MergeRequests.Read(staging, source));
        }
        return Outcome.found(
                new Result.RangesRead(after.rows() - before.rows(), Duration.between(start, Instant.now())));
    }

    /** On this machine Spark has no more cores than the merge process. */
    private static boolean loadsOnSpark(Settings settings, ReadProgress soFar) {
        return switch (settings.mergeEngine()) {
            case SPARK -> true;
            case JAVA -> false;
            case AUTO ->
                settings.clusters().spark() != null
                        && Math.max(soFar.rows(), soFar.estimatedRows()) >= ROWS_FOR_A_CLUSTER;
        };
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
