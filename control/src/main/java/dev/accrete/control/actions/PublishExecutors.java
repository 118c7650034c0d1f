package dev.accrete.control.actions;

import dev.accrete.control.table.Step;
import dev.accrete.control.table.VerifyReport;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.state.Verified;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.FirstLoad;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.LogRange;
import dev.accrete.plan.action.Outcome;
import dev.accrete.plan.action.ReadKind;
import dev.accrete.plan.action.Result;
import dev.accrete.plan.action.StagedRows;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The executors of the actions that compare a finished read with the base table, or publish it. */
final class PublishExecutors {
    private PublishExecutors() {}

    static Outcome prove(Action.Prove action, Step step) {
        long differing = compare(action.rows(), action.advanced(), step).differing();
        if (differing > 0) {
            step.lake().drop(step.staging(action.rows().kind()));
        }
        return Outcome.found(new Result.Compared(action.unproven(), action.last(), differing));
    }

    static Outcome passProven(Action.PassProven action, Step step) {
        if (action.tagFirst()) {
            step.keepSnapshot();
        }
        step.base().evolve(action.next(), Map.of(), null, false);
        step.lake().drop(step.staging(ReadKind.READ));
        step.say("the table's rows are as they were");
        return Outcome.DONE;
    }

    static Outcome publish(Action.Publish action, Step step) {
        Optional<String> tag = action.mode() == Action.Publish.Mode.REPLACE ? step.keepSnapshot() : Optional.empty();
        Optional<String> badKey = write(action, step);
        if (badKey.isPresent()) {
            return Outcome.found(new Result.KeyRejected(action, badKey.get()));
        }
        if (action.mode() == Action.Publish.Mode.REPLACE
                && action.rows().changes().shards().isEmpty()) {
            step.base().forgetDifferences();
        }
        step.lake().drop(step.staging(action.rows().kind()));
        long rows =
                step.facts().read(action.rows().kind()).orElseThrow().progress().rows();
        step.say(
                switch (action.mode()) {
                    case FILL -> "backfilled";
                    case PROVEN -> "the table's rows are as they were";
                    case REREAD -> "read again, " + rows + " rows";
                    case REPLACE ->
                        tag.map(name -> "rebuilt from " + rows + " rows; the table before is tagged " + name)
                                .orElse("bootstrapped from " + rows + " rows");
                });
        return Outcome.found(new Result.ReadPublished(Instant.now()));
    }

    static Outcome publishLoad(Action.PublishLoad action, Step step) {
        MergeRequests.Merge merge = BaseTableExecutors.request(action.events(), action.watermark(), step);
        MergeRequests.PublishLoad publish = new MergeRequests.PublishLoad(
                step.stagingAsSeen(ReadKind.LOAD), merge, action.next().asProperties());
        MergeRequests.Written written =
                step.withoutSpark(publish).orElseGet(() -> step.spark(publish).written());
        if (written == null) {
            step.say("a row with a large value changed its key just as it was read, so the read starts again");
            new FirstLoad(step.base().iceberg()).discard();
        } else if (written.badKey() != null) {
            return Outcome.found(new Result.KeyRejected(action, written.badKey()));
        } else {
            step.base().settle(written.lost());
            step.say("bootstrapped from "
                    + step.facts().read(ReadKind.LOAD).orElseThrow().progress().rows() + " rows");
        }
        return Outcome.DONE;
    }

    static Outcome verify(Action.Verify action, Step step) {
        MergeRequests.Differences differences = compare(action.rows(), null, step);
        boolean repaired = false;
        if (action.repair() != null && differences.differing() > 0) {
            step.keepSnapshot();
            repaired = write(action.repair(), step).isEmpty();
        }
        step.base().setVerified(Verified.at(Instant.now(), repaired ? 0 : differences.differing()));
        step.lake().drop(step.staging(action.rows().kind()));
        if (differences.differing() > 0) {
            step.say(differences.differing() + " rows differed from the source"
                    + (repaired ? ", and are repaired" : ""));
        }
        step.commands()
                .verified(
                        action.request(), new VerifyReport(step.facts().config().label(), differences, repaired, null));
        return Outcome.DONE;
    }

    private static MergeRequests.Differences compare(StagedRows rows, @Nullable LogRange advanced, Step step) {
        return step.spark(new MergeRequests.Compare(
                step.staged(rows),
                step.inputs().table().lakeName(),
                step.facts().watermark(),
                step.advanced(advanced)));
    }

    /** Returns why nothing was written, if the key cannot tell the rows apart. */
    private static Optional<String> write(Action.Publish action, Step step) {
        ProjectTable code = action.code();
        boolean fill = action.mode() == Action.Publish.Mode.FILL;
        Map<String, String> renamed = new HashMap<>();
        step.facts()
                .applied()
                .definition()
                .successors(code.base(), action.renames())
                .forEach((old, next) -> {
                    if (!old.name().equals(next.name())) {
                        renamed.put(old.name(), next.name());
                    }
                });
        MergeRequests.Written written = step.spark(new MergeRequests.Publish(
                step.staged(action.rows()),
                step.advanced(action.advanced()),
                code.base(),
                renamed,
                fill,
                action.watermark(),
                action.next().asProperties()));
        if (written.badKey() == null) {
            step.base().settle(written.lost() + (fill ? step.base().lost() : 0));
        }
        return Optional.ofNullable(written.badKey());
    }
}
