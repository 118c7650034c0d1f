package dev.accrete.merge.read;

import dev.accrete.core.text.Json;
import dev.accrete.core.transform.SourceRow;
import dev.accrete.core.transform.Transform;
import dev.accrete.engine.MergeRequests;
import dev.accrete.merge.files.BadKey;
import dev.accrete.merge.files.BucketWriters;
import dev.accrete.merge.files.InternalValues;
import dev.accrete.merge.files.NewFiles;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads adjoining ranges of keys from the source, converts them with the table's generated transform, and writes them as
 * data files. It runs on a thread of the merge process, or as a task of Spark.
 *
 * @param request a {@link MergeRequests.Load}, as JSON
 * @param tasks how many run side by side
 */
public record LoadTask(Table table, String request, List<Round.Range> ranges, String ordering, int tasks)
        implements Serializable {
    /** With a {@code badKey} there are no files. */
    public record Loaded(
            List<DataFile> files, long lost, @Nullable String badKey) implements Serializable {}

    /** {@code eachRow} throws to end the task. */
    public Loaded run(Runnable eachRow) {
        try {
            return NewFiles.write(
                    table, () -> {}, out -> write(Json.read(request, MergeRequests.Load.class), out, eachRow));
        } catch (BadKey e) {
            return new Loaded(List.of(), 0, e.getMessage());
        }
    }

    private Loaded write(MergeRequests.Load load, NewFiles out, Runnable eachRow) throws IOException {
        Transform transform = load.transform().load();
        GenericRecord row = GenericRecord.create(table.schema());
        long lost = 0;
        BucketWriters writers = new BucketWriters(table, out);
        try (writers) {
            for (Round.Range range : ranges) {
                try (SourceRows rows = new SourceRows(load.source(), range, ordering, tasks)) {
                    while (rows.hasNext()) {
                        eachRow.run();
                        SourceRow source = new SourceRow(rows.next());
                        @Nullable
                        Object[] values = BadKey.check(load.definition().columns(), transform.convert(source));
                        for (int i = 0; i < values.length; i++) {
                            row.set(i, InternalValues.of(values[i]));
                        }
                        writers.write(row);
                        lost += source.lost();
                    }
                }
            }
        }
        return new Loaded(writers.files(), lost, null);
    }
}
