package dev.accrete.merge.small;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.accrete.core.event.RowEvent;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.transform.SourceRow;
import dev.accrete.core.transform.Transform;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.CdcTable;
import dev.accrete.merge.files.InternalValues;
import dev.accrete.merge.files.NewFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Fills in the typed columns of events that reached the CDC table before the code for them did. Each file is replaced by
 * one with the same events in the same order, in a commit that incremental readers skip as they do a compaction.
 */
public final class RawEvents {
    private final Table table;
    private final Transform transform;
    private final Set<String> schemas;
    private final int raw;

    /** For each of the transform's values, the index of its column in the CDC table. */
    private final List<Integer> targets;

    private RawEvents(CdcTable cdc, MergeRequests.FillEvents request) {
        table = cdc.iceberg();
        transform = request.changes().transform().load();
        schemas = request.schemas();
        List<Types.NestedField> columns = table.schema().columns();
        raw = columns.indexOf(table.schema().findField(TableDefinition.RAW));
        Map<String, Integer> ids = cdc.fieldsFor(request.changes().definition());
        targets = request.changes().definition().columns().stream()
                .map(column -> columns.indexOf(table.schema().findField(requireNonNull(ids.get(column.name())))))
                .toList();
    }

    /** Makes one commit, or none if no event lacks a value. {@code progress} is run between files, and throws to end the work. */
    public static void fill(CdcTable cdc, MergeRequests.FillEvents request, Runnable progress) {
        try {
            new RawEvents(cdc, request)
                    .replace(
                            ParquetFiles.of(cdc.scanAfter(request.changes().after())
                                    .filter(Expressions.notNull(TableDefinition.RAW))),
                            progress);
        } catch (LeftToSpark why) {
            LoggerFactory.getLogger(RawEvents.class)
                    .info(
                            "{}: its raw events stay as they are, because {}",
                            cdc.iceberg().name(),
                            why.getMessage());
        }
    }

    private void replace(List<FileScanTask> files, Runnable progress) {
        List<DataFile> old = new ArrayList<>();
        List<DataFile> filled = NewFiles.write(table, progress, out -> {
            List<DataFile> written = new ArrayList<>();
            for (FileScanTask task : files) {
                progress.run();
                // A file from which someone has deleted events is left alone, or they would come back.
                if (task.deletes().isEmpty() && lacksValues(task.file())) {
                    old.add(task.file());
                    written.add(copy(task.file(), out));
                }
            }
            return written;
        });
        if (!old.isEmpty()) {
            RewriteFiles rewrite = table.newRewrite()
                    .validateFromSnapshot(table.currentSnapshot().snapshotId());
            old.forEach(rewrite::deleteFile);
            filled.forEach(rewrite::addFile);
            rewrite.commit();
        }
    }

    private boolean lacksValues(DataFile file) {
        return ParquetFiles.read(
                table,
                file,
                table.schema(),
                rows -> StreamSupport.stream(rows.spliterator(), false).anyMatch(this::complete));
    }

    private DataFile copy(DataFile file, NewFiles out) throws IOException {
        DataWriter<StructLike> writer = out.rows(file.partition(), table.schema(), SortOrder.unsorted(), Map.of());
        try (writer) {
            ParquetFiles.read(table, file, table.schema(), rows -> {
                for (StructLike row : rows) {
                    complete(row);
                    writer.write(row);
                }
                return writer;
            });
        }
        return writer.toDataFile();
    }

    /** Gives the row's null columns the values that its raw event has for them, and returns whether there were any. */
    private boolean complete(StructLike row) {
        String json = row.get(raw, String.class);
        RowEvent event = json == null ? null : RowEvent.decode(json.getBytes(UTF_8));
        if (event == null || !schemas.contains(event.schema())) {
            return false;
        }
        boolean changed = false;
        @Nullable Object[] values = transform.convert(SourceRow.lenient(event.row()));
        for (int i = 0; i < values.length; i++) {
            if (values[i] != null && row.get(targets.get(i), Object.class) == null) {
                row.set(targets.get(i), InternalValues.of(values[i]));
                changed = true;
            }
        }
        return changed;
    }
}
