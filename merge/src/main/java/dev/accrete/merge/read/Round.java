package dev.accrete.merge.read;

import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.settings.Settings;
import dev.accrete.engine.MergeRequests;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.TableReader;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The ranges of keys that a read takes next, and commits together.
 *
 * @param ordering the sort order of the key, in which the ranges adjoin
 * @param anew whether that order has changed, so that what was read before is of no use
 */
public record Round(List<Range> ranges, String ordering, boolean anew, long estimatedRows) {
    /** Under a rate limit ranges shrink to about this long, so that progress is kept and shown often. */
    private static final int SECONDS_A_ROUND = 5;

    /** The keys in (after, through]. An empty key stands for either end of the table. */
    public record Range(List<String> after, List<String> through) implements Serializable {}

    /** Asks the source for up to {@code most} ranges after those that are read. */
    public static Round next(MergeRequests.SourceTable request, ReadProgress before, int most) {
        List<String> key = SourceRows.rangeKey(request);
        int rows = rowsPerRange(request.pace());
        if (request.pinnedIn() != null) {
            return new Round(List.of(new Range(List.of(), List.of())), "", true, 0);
        }
        if (before.after().isEmpty()) {
            SourceRows.awaitCommits(request);
        }
        try (SourceDatabase source = SourceRows.openCaughtUp(request)) {
            TableReader reader = source.reader(request.table(), request.shape());
            String ordering = reader.ordering(key);
            boolean anew = !before.after().isEmpty() && !before.ordering().equals(ordering);
            return new Round(
                    ranges(anew ? List.of() : before.after(), most, start -> reader.boundary(key, start, rows)),
                    ordering,
                    anew,
                    reader.estimatedRows());
        }
    }

    static int rowsPerRange(Settings.Read pace) {
        long limited = Math.max(1, (long) pace.rowsPerSecond() * SECONDS_A_ROUND / pace.parallelism());
        return pace.rowsPerSecond() == 0 ? pace.chunkRows() : (int) Math.min(pace.chunkRows(), limited);
    }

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

    /** Shares the ranges out evenly, so that each task has adjoining ones and its files a narrow span of keys. */
    List<List<Range>> among(int mostTasks) {
        int tasks = Math.min(mostTasks, ranges.size());
        return IntStream.range(0, tasks)
                .mapToObj(task ->
                        List.copyOf(ranges.subList(task * ranges.size() / tasks, (task + 1) * ranges.size() / tasks)))
                .toList();
    }

    /** The read's progress after this round, when it has this many rows in all. */
    public ReadProgress progress(long rows) {
        List<String> after = ranges.get(ranges.size() - 1).through;
        return new ReadProgress(after, ordering, rows, estimatedRows, after.isEmpty());
    }
}
