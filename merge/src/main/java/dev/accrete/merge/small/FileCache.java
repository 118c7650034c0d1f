package dev.accrete.merge.small;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.MoreExecutors;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.types.Types;

/** The keys of data files and the positions of delete files, as last used. Files never change, so no entry goes stale. */
final class FileCache {
    /** About what an entry takes beside its content. */
    private static final long ENTRY_BYTES = 1024;

    private final Cache<Object, Entry> entries;

    private record Entry(Object content, long bytes) {}

    private record KeysOf(String file, List<Integer> columns) {}

    FileCache(long budget) {
        // Soft, because the merges and loads that run at one time may need the room.
        entries = CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .softValues()
                .maximumWeight(budget)
                .weigher((Object name, Entry entry) -> Ints.saturatedCast(entry.bytes + ENTRY_BYTES))
                .build();
    }

    /** {@code key} has the key's columns, in the key's order. */
    FileKeys keys(Table table, DataFile file, Schema key) {
        KeysOf name = new KeysOf(
                file.location(),
                key.columns().stream().map(Types.NestedField::fieldId).toList());
        return get(name, () -> {
            FileKeys keys = ParquetFiles.read(
                    table,
                    file,
                    key,
                    rows -> new FileKeys(
                            rows,
                            Math.toIntExact(file.recordCount()),
                            IntStream.range(0, key.columns().size()).toArray()));
            return new Entry(keys, keys.bytes());
        });
    }

    /** The positions that these delete files take out of a data file. */
    PositionDeleteIndex deleted(Table table, DataFile file, List<DeleteFile> deletes) {
        return new BaseDeleteLoader(
                delete -> table.io().newInputFile(delete), MoreExecutors.newDirectExecutorService()) {
            @Override
            protected boolean canCache(long size) {
                return true;
            }

            @Override
            @SuppressWarnings("TypeParameterUnusedInFormals")
            protected <V> V getOrLoad(String location, Supplier<V> load, long size) {
                return get(location, () -> new Entry(load.get(), 2 * size));
            }
        }.loadPositionDeletes(deletes, file.location());
    }

    /** No two threads merge one table, so none waits here for another's read. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private <V> V get(Object name, Supplier<Entry> load) {
        Entry entry = entries.getIfPresent(name);
        if (entry == null) {
            entry = load.get();
            entries.put(name, entry);
        }
        return (V) entry.content;
    }
}
