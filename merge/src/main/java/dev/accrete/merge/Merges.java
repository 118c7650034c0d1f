package dev.accrete.merge;

import dev.accrete.core.event.Position;
import dev.accrete.core.schema.TableName;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.MergeRequests.Written;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.Lake;
import dev.accrete.merge.small.SmallMerges;
import java.util.Optional;
import java.util.concurrent.Callable;

/** Gives each merge to the lightest thing that can do it. */
final class Merges {
    private Merges() {}

    /** {@code onSpark} runs the request's merge.sql. */
    static Written run(
            Lake lake, SmallMerges small, MergeRequests.Merge request, Runnable progress, Callable<Written> onSpark)
            throws Exception {
        MergeRequests.Changes changes = request.changes();
        TableName name = changes.definition().name();
        BaseTable base = new BaseTable(lake.load(name));
        Position found = base.watermark().orElseThrow().reached();
        if (found.isAfter(changes.through())
                || changes.after().isAfter(found)
                || !base.applied().orElseThrow().definition().equals(changes.definition())) {
            throw Job.movedByAnother(name);
        }
        Optional<Written> written = small.merge(base, EventReplay.cdcAsPlanned(lake, changes), request, progress);
        return written.isPresent() ? written.get() : onSpark.call();
    }
}
