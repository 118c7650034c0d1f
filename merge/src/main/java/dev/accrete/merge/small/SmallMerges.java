package dev.accrete.merge.small;

import dev.accrete.core.event.RowEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.settings.MergeEngine;
import dev.accrete.core.settings.Upkeep;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.MergeRequests.Written;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.CdcTable;
import dev.accrete.merge.files.NewFiles;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Merges with Iceberg's own readers and writers, on one thread. It means what merge.sql means: a key's last event replaces
 * its row. Whatever is large or not simple, it leaves to Spark.
 */
public final class SmallMerges {
    private static final Logger LOG = LoggerFactory.getLogger(SmallMerges.class);

    private final Limits limits;
    private final FileCache cache;

    public SmallMerges(Limits limits) {
        this.limits = limits;
        cache = new FileCache(limits.keyBytes());
    }

    /**
     * Commits the rows and the watermark together. Empty if it leaves the merge to Spark, and then it has changed nothing.
     * A long backlog takes several commits, and the watermark may end short of the request's.
     *
     * @param progress is run between files, and throws to end the merge
     */
    public Optional<Written> merge(BaseTable base, CdcTable cdc, MergeRequests.Merge request, Runnable progress) {
        return offer(request, () -> {
            LeftToSpark.unless(base.outsideChange().isEmpty(), "the base table was altered from outside");
            Limits most = limitsFor(request);
            if (request.changes().definition().key().isEmpty()) {
                return append(base.iceberg(), cdc, request, most, progress);
            }
            BatchCommits commits = new BatchCommits(base.iceberg(), request.changes(), cache, most, progress);
            EventReader reader =
                    new EventReader(cdc, request.changes(), base.iceberg().schema());
            if (mayStopAnywhere(base, request) && reader.isLongAndInOrder(most, progress)) {
                return new Written(new Slices(reader, commits, most, request.watermark()).merge(progress), null);
            }
            commits.commit(commits.batch(reader.read(most, progress)), request.watermark());
            return new Written(reader.lost(), null);
        });
    }

    /** A table with no key is mostly a log, whose rows are only ever inserted. */
    private static Written append(
            Table table, CdcTable cdc, MergeRequests.Merge request, Limits limits, Runnable progress) {
        EventReader reader = new EventReader(cdc, request.changes(), table.schema());
        List<Event> events = reader.read(limits, progress);
        LeftToSpark.unless(
                events.stream().allMatch(event -> event.operation() == RowEvent.Operation.INSERT),
                "the table has no key, and rows were updated or deleted");
        RowDelta delta = BatchCommits.begin(table, request.watermark());
        RowWriter rows = new RowWriter(table, request.changes().definition());
        NewFiles.write(
                        table,
                        progress,
                        out -> rows.write(out, events.stream().map(Event::row).toList()))
                .forEach(delta::addRows);
        delta.commit();
        return new Written(reader.lost(), null);
    }

    /** Whether each boundary in the request's range has the same watermark but for its position and its time. */
    private static boolean mayStopAnywhere(BaseTable base, MergeRequests.Merge request) {
        Watermark from = base.watermark().orElseThrow();
        return from.position().equals(request.changes().after())
                && from.event() == request.watermark().event()
                && from.ahead() == null
                && request.watermark().ahead() == null;
    }

    /** The same for the rows of a first load, which were read among the events and not just before them. It makes one commit. */
    public Optional<Written> mergeIntoLoad(Table draft, CdcTable cdc, MergeRequests.Merge request, Runnable progress) {
        return offer(request, () -> {
            Limits most = limitsFor(request);
            BatchCommits commits = new BatchCommits(draft, request.changes(), cache, most, progress);
            EventReader reader = new EventReader(cdc, request.changes(), draft.schema());
            Batch batch = commits.batch(reader.read(most, progress));
            // In a read, a key that a row has left may already be another row's.
            LeftToSpark.unless(!batch.movesValues(), "a row with a large value changed its key during the load");
            commits.commit(batch, request.watermark());
            return new Written(reader.lost(), null);
        });
    }

    private Limits limitsFor(MergeRequests.Merge request) {
        return request.engine() == MergeEngine.JAVA ? limits.forced() : limits;
    }

    private static Optional<Written> offer(MergeRequests.Merge request, Supplier<Written> merge) {
        try {
            return Optional.of(merge.get());
        } catch (LeftToSpark why) {
            LOG.info(
                    "{}: Spark merges, because {}",
                    request.changes().definition().name(),
                    why.getMessage());
            return Optional.empty();
        }
    }

    /** Joins the small files that merges have left, and expires snapshots if there are many. */
    public void tidy(BaseTable base, CdcTable cdc, Upkeep upkeep, Runnable progress) {
        // A table that was changed from outside is about to be held, and stays as it is.
        if (cdc.intactDefinition().isPresent() && base.outsideChange().isEmpty()) {
            new Tidying(cache, limits, progress).run(base, cdc, upkeep);
        }
    }
}
