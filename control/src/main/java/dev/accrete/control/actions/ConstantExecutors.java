package dev.accrete.control.actions;

import dev.accrete.control.table.Step;
import dev.accrete.core.event.WireValues;
import dev.accrete.core.transform.SourceRow;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.InitialDefaults;
import dev.accrete.lake.TableStatistics;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Outcome;
import dev.accrete.plan.action.Result;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The executors of the actions that bring a constant default into the base table. */
final class ConstantExecutors {
    private ConstantExecutors() {}

    static Outcome sample(Action.Sample action, Step step) {
        List<String> rows = step.merger(new MergeRequests.Sample(step.source(action.reading(), List.of())))
                .rows();
        return Outcome.found(new Result.Sampled(
                action.event(),
                step.facts().mark().position().epoch(),
                ThreadLocalRandom.current().nextLong(),
                rows));
    }

    static Outcome fill(Action.Fill action, Step step) {
        MergeRequests.Changes since = step.changes(action.since());
        List<String> picked = step.merger(new MergeRequests.PickUntouched(
                        new MergeRequests.SampleRows(action.sample().rows()), since))
                .rows();
        if (picked.isEmpty()) {
            step.say("no untouched row shows the default, so the new columns are read from the source");
            return Outcome.found(action.sample().emptied());
        }
        Optional<InitialDefaults> defaults = step.facts().settings().initialDefaults()
                        && TableStatistics.isFormat3(step.base().iceberg())
                ? InitialDefaults.of(newValues(since, picked.get(0)))
                : Optional.empty();
        if (defaults.isPresent()) {
            step.base().fill(action.next(), defaults.get(), action.watermark());
        } else {
            step.spark(new MergeRequests.Fill(
                    picked.get(0),
                    since,
                    step.facts().watermark(),
                    action.next().definition(),
                    action.watermark(),
                    action.next().asProperties()));
        }
        step.base().settle(step.base().lost());
        step.say("filled in the default");
        return Outcome.DONE;
    }

    /** The row's values beside its key, by the lake's names. */
    private static Map<String, @Nullable Object> newValues(MergeRequests.Changes reading, String row) {
        @Nullable Object[] converted = reading.transform().load().convert(new SourceRow(WireValues.decode(row)));
        Map<String, @Nullable Object> values = new HashMap<>();
        for (int i = 0; i < converted.length; i++) {
            values.put(reading.definition().columns().get(i).name(), converted[i]);
        }
        reading.definition().key().forEach(values::remove);
        return values;
    }
}
