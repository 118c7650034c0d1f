package dev.accrete.merge;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.event.Redactor;
import dev.accrete.core.settings.Servers;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Treatment;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.Span;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.StagingTable;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.TableReader;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.spark.CommitMetadata;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.executor.InputMetrics;
import org.apache.spark.sql.Encoders;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** One round of a read: the next ranges of keys, each read by a task with a connection of its own. */
final class SourceRead {
    private static final Duration REPLICA_WAIT = Duration.ofMinutes(1);

    /** Under a rate limit ranges shrink to about this long, so that progress is kept and shown often. */
    private static final int SECONDS_A_ROUND = 5;

    private SourceRead() {}

    record Range(List<String> after, List<String> through) implements Serializable {}

    static ReadProgress advance(Job job, MergeRequests.Read request) {
        StagingTable staging = job.staging(request.staging());
        ReadProgress before = staging.progress();
        List<List<String>> lists = Stream.concat(
                        staging.columnLists().stream(),
                        Stream.of(request.shape().names()))
                .distinct()
                .toList();
        Settings.Read pace = request.pace();
        int rows = rowsPerRange(pace.chunkRows(), pace.parallelism(), pace.rowsPerSecond());
        // Boundaries are stored, so they stop short of any masked column.
        List<String> key = rangeKey(request);
        try (SourceDatabase source = caughtUp(request)) {
            TableReader reader = source.reader(request.table(), request.shape());
            String ordering = reader.ordering(key);
            boolean restart = !before.after().isEmpty() && !before.ordering().equals(ordering);
            List<Range> ranges = ranges(
                    restart ? List.of() : before.after(),
                    pace.parallelism(),
                    start -> reader.boundary(key, start, rows));
            List<String> after = ranges.get(ranges.size() - 1).through;

            String task = Json.write(request);
            var writer = job.spark()
                    .createDataset(
                            JavaSparkContext.fromSparkContext(job.spark().sparkContext())
                                    .parallelize(ranges, ranges.size())
                                    .flatMap(range -> read(
                                            Json.read(task, MergeRequests.Read.class),
                                            lists,
                                            range,
                                            ordering,
                                            ranges.size()))
                                    .rdd(),
                            Encoders.BINARY())
                    .toDF(StagingTable.ROW)
                    .writeTo(Job.sqlName(request.staging().name()));
            ReadProgress next = new ReadProgress(after, ordering, 0, reader.estimatedRows(), after.isEmpty());
            CommitMetadata.withCommitProperties(
                    staging.summary(next, lists),
                    () -> {
                        if (restart) {
                            writer.overwrite(org.apache.spark.sql.functions.lit(true));
                        } else {
                            writer.append();
                        }
                        return next;
                    },
                    RuntimeException.class);
        }
        return new StagingTable(job.lake().load(request.staging().name())).progress();
    }

    /** A rate of zero means no limit. */
    static int rowsPerRange(int chunkRows, int parallelism, int rowsPerSecond) {
        long limited = Math.max(1, (long) rowsPerSecond * SECONDS_A_ROUND / parallelism);
        return rowsPerSecond == 0 ? chunkRows : (int) Math.min(chunkRows, limited);
    }

    /** Up to {@code most} adjoining ranges from {@code start}. An empty key stands for either end of the table. */
    static List<Range> ranges(List<String> start, int most, UnaryOperator<List<String>> nextBoundary) {
        List<Range> ranges = new ArrayList<>();
        List<String> after = start;
        do {
            List<String> through = nextBoundary.apply(after);
            ranges.add(new Range(after, through));
            after = through;
        } while (!after.isEmpty() && ranges.size() < most);
        return ranges;
    }

    private static List<String> rangeKey(MergeRequests.Read request) {
        return request.shape().key().stream()
                .takeWhile(column -> request.layout().treatment(column) == Treatment.CLEAR)
                .toList();
    }

    /** A replica that lags would give rows from before the log that is applied over them. */
    private static SourceDatabase caughtUp(MergeRequests.Read request) {
        Servers servers = request.servers();
        if (servers.replica() != null
                && !SourceDatabase.awaitReplica(servers.primary(), servers.replica(), REPLICA_WAIT)) {
            throw AccreteException.broken(
                    "the replica " + servers.replica() + " is more than " + Span.roughly(REPLICA_WAIT)
                            + " behind its primary",
                    "check its replication, or remove `replica` from accrete.yaml");
        }
        return open(request);
    }

    private static SourceDatabase open(MergeRequests.Read request) {
        Servers servers = request.servers();
        return servers.areShards()
                ? SourceDatabase.openShards(
                        servers,
                        shard -> request.shards().isEmpty() || request.shards().contains(shard))
                : SourceDatabase.open(requireNonNullElse(servers.replica(), servers.primary()));
    }

    private static Iterator<byte[]> read(
            MergeRequests.Read request, List<List<String>> lists, Range range, String ordering, int tasks) {
        SourceDatabase source = open(request);
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) ended -> source.close());
        TableReader reader = source.reader(request.table(), request.shape());
        List<String> key = rangeKey(request);
        Iterator<Map<String, @Nullable Object>> rows = reader.read(request.sql(), key, range.after, range.through);
        Redactor redactor = new Redactor(request.maskKey());
        StagedRows.Encoder encoder =
                new StagedRows.Encoder(lists, lists.indexOf(request.shape().names()));
        long nanosARow = request.pace().rowsPerSecond() == 0
                ? 0
                : 1_000_000_000L * tasks / request.pace().rowsPerSecond();
        InputMetrics metrics = TaskContext.get().taskMetrics().inputMetrics();
        return new Iterator<>() {
            private long due = System.nanoTime();
            private boolean ended;

            @Override
            public boolean hasNext() {
                if (!ended && !rows.hasNext()) {
                    ended = true;
                    if (!reader.ordering(key).equals(ordering)) {
                        throw AccreteException.broken(
                                "the collation of the key changed during the read", "the read starts again by itself");
                    }
                }
                return !ended;
            }

            @Override
            public byte[] next() {
                due += nanosARow;
                if (nanosARow > 0 && due - System.nanoTime() > 10_000_000) {
                    LockSupport.parkNanos(due - System.nanoTime());
                }
                Map<String, @Nullable Object> row = rows.next();
                // Spark counts no rows of its own here, and a slow read would look stuck.
                metrics.incRecordsRead(1);
                redactor.redact(row, request.layout());
                return encoder.encode(row);
            }
        };
    }
}
