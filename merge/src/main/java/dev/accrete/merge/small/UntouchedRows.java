package dev.accrete.merge.small;

import dev.accrete.core.event.WireValues;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.transform.SourceRow;
import dev.accrete.core.transform.Transform;
import dev.accrete.engine.MergeRequests.PickUntouched;
import dev.accrete.engine.MergeRequests.SampleRows;
import dev.accrete.lake.CdcTable;
import dev.accrete.lake.Schemas;
import dev.accrete.merge.files.InternalValues;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Finds the value that a statement gave to all old rows: a row that no event has touched since then still has it. */
public final class UntouchedRows {
    private UntouchedRows() {}

    /** {@code lost} is whether a value became null because its column cannot hold it. */
    private record Sampled(String text, List<@Nullable Object> values, boolean lost) {}

    public static SampleRows pick(CdcTable cdc, PickUntouched request, Runnable progress) {
        TableDefinition definition = request.changes().definition();
        Schema schema = Schemas.schema(definition);
        List<String> names = definition.columns().stream().map(LakeColumn::name).toList();
        int[] key = definition.keyIndexes();
        Transform transform = request.changes().transform().load();
        Map<Key, Sampled> untouched = new HashMap<>();
        try {
            for (String text : request.sample().rows()) {
                SourceRow source = SourceRow.lenient(WireValues.decode(text));
                @Nullable Object[] values = transform.convert(source);
                StructLike row = GenericRecord.create(schema);
                IntStream.range(0, values.length).forEach(i -> row.set(i, InternalValues.of(values[i])));
                List<@Nullable Object> others = IntStream.range(0, values.length)
                        .filter(i -> !definition.key().contains(names.get(i)))
                        .mapToObj(i -> row.get(i, Object.class))
                        .toList();
                untouched.put(Key.of(row, key), new Sampled(text, others, source.lost() > 0));
            }

            new EventReader(cdc, request.changes(), schema)
                    .forEach(Long.MAX_VALUE, progress, event -> untouched.remove(Key.of(event.row(), key)));
        } catch (LeftToSpark notSimple) {
            return new SampleRows(List.of());
        }
        boolean agree = untouched.values().stream().noneMatch(Sampled::lost)
                && untouched.values().stream().map(Sampled::values).distinct().count() == 1;
        return new SampleRows(untouched.values().stream()
                .limit(agree ? 1 : 0)
                .map(Sampled::text)
                .toList());
    }
}
