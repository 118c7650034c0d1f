package dev.accrete.merge;

import com.google.common.collect.Iterables;
import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.text.Json;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.StagingTable;
import dev.accrete.merge.read.Loading;
import dev.accrete.merge.read.Round;
import dev.accrete.merge.read.SourceRows;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.spark.CommitMetadata;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.executor.InputMetrics;
import org.apache.spark.sql.Encoders;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.TaskCompletionListener;

/** One round of a read on Spark: the next ranges of keys, each read by a task with a connection of its own. */
final class SourceRead {
    private SourceRead() {}

    static ReadProgress advance(Job job, MergeRequests.Read request) {
        StagingTable staging = job.staging(request.staging());
        MergeRequests.SourceTable source = request.source();
        List<List<String>> lists = Stream.concat(
                        staging.columnLists().stream(), Stream.of(source.shape().names()))
                .distinct()
                .toList();
        Round round = Round.next(source, staging.progress(), source.pace().parallelism());
        String task = Json.write(source);
        String ordering = round.ordering();
        int tasks = round.ranges().size();
        CollectionAccumulator<ReadProgress.Pin> pins =
                job.spark().sparkContext().collectionAccumulator();
        boolean pinned = source.pinnedIn() != null;
        var writer = job.spark()
                .createDataset(
                        JavaSparkContext.fromSparkContext(job.spark().sparkContext())
                                .parallelize(round.ranges(), tasks)
                                .flatMap(range -> read(
                                        Json.read(task, MergeRequests.SourceTable.class),
                                        lists,
                                        range,
                                        ordering,
                                        tasks,
                                        pins))
                                .rdd(),
                        Encoders.BINARY())
                .toDF(StagingTable.ROW)
                .writeTo(Job.sqlName(request.staging().name()));
        CommitMetadata.withCommitProperties(
                staging.summary(pinned ? ReadProgress.NONE : round.progress(0), lists),
                () -> {
                    if (round.anew()) {
                        writer.overwrite(org.apache.spark.sql.functions.lit(true));
                    } else {
                        writer.append();
                    }
                    return round;
                },
                RuntimeException.class);
        if (pinned) {
            // Only the task knows its place, so that takes a second commit. Without it, the round is read again.
            new StagingTable(job.lake().load(request.staging().name())).finish(Iterables.getOnlyElement(pins.value()));
        }
        return new StagingTable(job.lake().load(request.staging().name())).progress();
    }

    /** The same for a first load, whose tasks write its files by themselves. */
    static MergeRequests.Written load(Job job, MergeRequests.Load request) {
        return Loading.advance(
                job.lake(),
                request,
                tasks -> JavaSparkContext.fromSparkContext(job.spark().sparkContext())
                        .parallelize(tasks, tasks.size())
                        .map(task -> task.run(rowCounter()))
                        .collect());
    }

    private static Iterator<byte[]> read(
            MergeRequests.SourceTable request,
            List<List<String>> lists,
            Round.Range range,
            String ordering,
            int tasks,
            CollectionAccumulator<ReadProgress.Pin> pins) {
        SourceRows rows = new SourceRows(request, range, ordering, tasks);
        rows.pin().ifPresent(pins::add);
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) ended -> rows.close());
        StagedRows.Encoder encoder =
                new StagedRows.Encoder(lists, lists.indexOf(request.shape().names()));
        Runnable count = rowCounter();
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return rows.hasNext();
            }

            @Override
            public byte[] next() {
                count.run();
                return encoder.encode(rows.next());
            }
        };
    }

    /** Spark counts no rows of its own here, and a slow read would look stuck. */
    private static Runnable rowCounter() {
        TaskContext task = TaskContext.get();
        InputMetrics metrics = task.taskMetrics().inputMetrics();
        return () -> {
            task.killTaskIfInterrupted();
            metrics.incRecordsRead(1);
        };
    }
}
