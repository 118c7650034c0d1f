package dev.accrete.merge.read;

import dev.accrete.core.event.WireValues;
import dev.accrete.engine.MergeRequests;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.TableReader;
import java.util.ArrayList;
import java.util.List;

/** Reads the first few rows of a source's table. */
public final class Sampling {
    private static final int MOST_ROWS = 256;
    private static final int MOST_CHARACTERS = 1 << 20;

    private Sampling() {}

    public static MergeRequests.SampleRows read(MergeRequests.SourceTable table) {
        List<String> key = SourceRows.rangeKey(table);
        Round.Range first;
        String ordering;
        try (SourceDatabase source = SourceRows.openCaughtUp(table)) {
            TableReader reader = source.reader(table.table(), table.shape());
            ordering = reader.ordering(key);
            first = new Round.Range(List.of(), reader.boundary(key, List.of(), MOST_ROWS));
        }
        List<String> sample = new ArrayList<>();
        try (SourceRows rows = new SourceRows(table, first, ordering, 1)) {
            for (int size = 0; sample.size() < MOST_ROWS && size < MOST_CHARACTERS && rows.hasNext(); ) {
                String row = WireValues.encode(rows.next());
                sample.add(row);
                size += row.length();
            }
        }
        return new MergeRequests.SampleRows(sample);
    }
}
