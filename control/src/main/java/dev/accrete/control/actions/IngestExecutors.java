package dev.accrete.control.actions;

import dev.accrete.control.engines.Ingestion;
import dev.accrete.control.table.Step;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.CdcTable;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.action.Outcome;
import dev.accrete.plan.action.Result;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The executors of the actions that get a table's events from Kafka into its CDC table. */
final class IngestExecutors {
    private IngestExecutors() {}

    static Outcome createTables(Action.CreateTables action, Step step) {
        step.services().lakeTables().createOrRename(step.inputs().table());
        // A job that is running has the offsets of a CDC table that is gone.
        if (step.services().ingestion().isReading(step.id())) {
            step.services().ingestion().restart(step.id());
        }
        return Outcome.DONE;
    }

    static Outcome unmask(Action.Unmask action, Step step) {
        step.inputs().source().unmask(step.inputs().table().capture());
        return Outcome.WAITING;
    }

    static Outcome deploy(Action.Deploy action, Step step) {
        ProjectTable code = action.code();
        if (step.facts().deployment().requested() == null && !step.facts().isBootstrapped()) {
            step.say("[1/5] capture settings: the source's log is followed for the table");
            step.say("[2/5] Kafka topic: " + code.topic().name());
            step.say("[3/5] Flink and Spark code: " + code.generatedFolder());
            step.say("[4/5] Iceberg tables: " + code.cdc().name() + " and "
                    + code.base().name());
        }
        step.services().ingestion().request(code, action.mayAlterCdc());
        return Outcome.DONE;
    }

    static Outcome redeploy(Action.Redeploy action, Step step) {
        step.services().ingestion().restart(step.id());
        return Outcome.WAITING;
    }

    static Outcome awaitEvents(Action.AwaitEvents action, Step step) {
        step.services().ingestion().flush();
        return waitingSince(action.since(), step);
    }

    static Outcome checkTopic(Action.CheckTopic action, Step step) {
        Ingestion ingestion = step.services().ingestion();
        String topic = step.inputs().table().topic().name();
        step.facts().log().tail().partitions().forEach((partition, last) -> {
            ingestion.requirePartition(topic, partition);
            CdcTable.Received had = step.cdc().received(partition);
            if (last.position().isAfter(had.last())
                    && !step.services().kafka().retains(topic, partition, last.offset())) {
                CdcTable.Received withGap = new CdcTable.Received(
                        had.topicId(),
                        had.nextOffset(),
                        last.position(),
                        last.position(),
                        had.lastRaw(),
                        had.raw(),
                        had.time());
                step.cdc().append(List.of(), Map.of(partition, had), Map.of(partition, withGap));
                ingestion.restart(step.id());
            }
        });
        ingestion.flush();
        return waitingSince(Instant.now(), step);
    }

    private static Outcome waitingSince(Instant since, Step step) {
        return new Outcome(
                Outcome.Next.WAIT, new Result.EventsAwaited(step.facts().log().tail(), since));
    }

    static Outcome fillEvents(Action.FillEvents action, Step step) {
        step.merger(new MergeRequests.FillEvents(step.changes(action.events()), action.schemas()));
        step.cdc().setFilled(step.facts().watermark());
        return Outcome.DONE;
    }
}
