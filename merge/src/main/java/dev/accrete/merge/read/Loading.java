package dev.accrete.merge.read;

import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.text.Json;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.FirstLoad;
import dev.accrete.lake.Lake;
import dev.accrete.merge.files.AsPlanned;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.Table;

/** One round of a first load: tasks write ranges of the source's keys into the base table's final files, and one commit adds those. */
public final class Loading {
    /** A task's files end with its round. Rounds grow with the load, so that a large table gets large files and a stop costs only a share of the work. */
    private static final int FEWEST_RANGES_A_TASK = 16;

    private static final int MOST_RANGES_A_TASK = 128;

    private Loading() {}

    /** {@code runner} runs the tasks side by side, on threads or on Spark. */
    public static MergeRequests.Written advance(
            Lake lake, MergeRequests.Load request, Function<List<LoadTask>, List<LoadTask.Loaded>> runner) {
        MergeRequests.SourceTable read = request.source();
        Table table = AsPlanned.loading(lake, request.load(), request.definition());
        FirstLoad load = new FirstLoad(table);
        ReadProgress before = load.state().orElseThrow().progress();
        int parallelism = read.pace().parallelism();
        Round round = Round.next(read, before, parallelism * rangesPerTask(read.pace(), before.rows()));

        Table copy = SerializableTable.copyOf(table);
        String text = Json.write(request);
        List<List<Round.Range>> shares = round.among(parallelism);
        List<LoadTask.Loaded> loaded = runner.apply(shares.stream()
                .map(ranges -> new LoadTask(copy, text, ranges, round.ordering(), shares.size()))
                .toList());

        List<DataFile> files =
                loaded.stream().flatMap(task -> task.files().stream()).toList();
        Optional<String> badKey = loaded.stream()
                .map(LoadTask.Loaded::badKey)
                .filter(Objects::nonNull)
                .findFirst();
        if (badKey.isPresent()) {
            CatalogUtil.deleteFiles(
                    table.io(), files.stream().map(DataFile::location).toList(), "unfinished", false);
            return new MergeRequests.Written(0, badKey.get());
        }
        long rows = files.stream().mapToLong(DataFile::recordCount).sum();
        long lost = loaded.stream().mapToLong(LoadTask.Loaded::lost).sum();
        load.add(files, round.anew(), round.progress(rows + (round.anew() ? 0 : before.rows())), lost);
        return new MergeRequests.Written(lost, null);
    }

    static int rangesPerTask(Settings.Read pace, long rowsSoFar) {
        long asManyAgain = rowsSoFar / ((long) pace.parallelism() * Round.rowsPerRange(pace));
        return (int) Math.min(
                MOST_RANGES_A_TASK, Math.max(pace.rowsPerSecond() == 0 ? FEWEST_RANGES_A_TASK : 1, asManyAgain));
    }
}
