package dev.accrete.merge;

import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.MergeRequests.Written;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.FirstLoad;
import dev.accrete.lake.Lake;
import dev.accrete.merge.files.AsPlanned;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.Table;

/** Ends a first load: the log of its time is merged into a draft of the base table, and that becomes the table. */
final class LoadPublishing {
    private LoadPublishing() {}

    /** {@code merge} commits the events and the watermark to the draft, or is empty if it cannot. */
    static MergeRequests.Attempt publish(
            Lake lake, MergeRequests.PublishLoad request, Function<Table, Optional<Written>> merge) {
        MergeRequests.Changes changes = request.merge().changes();
        FirstLoad load = new FirstLoad(AsPlanned.loading(lake, request.load(), changes.definition()));
        long lost = load.state().orElseThrow().lost();
        Table draft = load.draft();
        Optional<Written> merged;
        if (AsPlanned.cdc(lake, changes).countAround(changes.after(), changes.through()) == 0) {
            new BaseTable(draft).advance(request.merge().watermark());
            merged = Optional.of(new Written(0, null));
        } else {
            merged = merge.apply(draft);
        }
        if (merged.isEmpty() || merged.get().badKey() != null) {
            return new MergeRequests.Attempt(merged.orElse(null));
        }
        load.publish(draft, request.properties());
        return new MergeRequests.Attempt(new Written(lost + merged.get().lost(), null));
    }
}
