package dev.accrete.ingest;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.RowEvent;
import dev.accrete.engine.IngestRequests.Route;
import dev.accrete.lake.CdcTable;
import dev.accrete.lake.CdcTable.Received;
import dev.accrete.lake.Lake;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.sink.RowDataTaskWriterFactory;
import org.apache.iceberg.io.TaskWriter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one table's events, each exactly once, and notices if its topic has lost any. */
final class CdcWriter {
    private static final Logger LOG = LoggerFactory.getLogger(CdcWriter.class);

    private final Route route;
    private final CdcTable table;
    private final CdcRows rows;
    private final RowDataTaskWriterFactory files;
    private final Map<Integer, Received> committed = new HashMap<>();
    private final Map<Integer, Received> written = new HashMap<>();
    private final List<DataFile> closedFiles = new ArrayList<>();
    private @Nullable TaskWriter<RowData> writer;

    CdcWriter(Lake lake, Route route, int task) {
        this.route = route;
        Table iceberg = lake.load(route.cdc());
        table = new CdcTable(iceberg);
        rows = new CdcRows(iceberg.schema(), route);
        files = new RowDataTaskWriterFactory(
                iceberg,
                FlinkSchemaUtil.convert(iceberg.schema()),
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT,
                FileFormat.PARQUET,
                Map.of(),
                null,
                false);
        files.initialize(task, 0);
    }

    /** Where the CDC table says that reading goes on. */
    long nextOffset(int partition) {
        Received received = committed.computeIfAbsent(partition, table::received);
        return received.topicId().equals(route.topicId()) ? received.nextOffset() : 0;
    }

    void write(Message message) throws IOException {
        RowEvent event;
        try {
            event = RowEvent.decode(message.value());
        } catch (AccreteException ofALaterRelease) {
            throw ofALaterRelease;
        } catch (RuntimeException e) {
            // If the message stood for one of capture's events, the next event shows the gap. The exception's text can
            // quote a row, so it stays out of the log.
            LOG.warn(
                    "{} has a message at offset {} that is not a row event: {}",
                    message.topic(),
                    message.offset(),
                    e.getClass().getName());
            return;
        }
        Received last = written.get(message.partition());
        if (last == null) {
            last = committed.computeIfAbsent(message.partition(), table::received);
        }
        if (!event.position().isAfter(last.last())) {
            return;
        }
        if (writer == null) {
            writer = files.create();
        }
        RowData row = rows.convert(event);
        writer.write(row);
        written.put(
                message.partition(),
                new Received(
                        route.topicId(),
                        message.offset() + 1,
                        event.position(),
                        event.previous().isAfter(last.last()) ? event.previous() : last.gap(),
                        rows.isRaw(row) ? event.position() : last.lastRaw(),
                        last.raw() + (rows.isRaw(row) ? 1 : 0),
                        event.time()));
    }

    boolean hasOpenFile() {
        return writer != null;
    }

    /** Frees the open file's memory. Its rows are part of the next commit. */
    void closeFile() throws IOException {
        if (writer != null) {
            closedFiles.addAll(List.of(writer.dataFiles()));
            writer = null;
        }
    }

    void commit() throws IOException {
        closeFile();
        if (!written.isEmpty()) {
            List<DataFile> complete = List.copyOf(closedFiles);
            // From here on the files may be in the table, whatever the commit reports, so abort() must not delete them.
            closedFiles.clear();
            table.append(complete, committed, written);
            committed.putAll(written);
            written.clear();
        }
    }

    /** Deletes the files that no commit has been tried for. The writer is of no use afterwards. */
    void abort() {
        try {
            closedFiles.forEach(file -> table.iceberg().io().deleteFile(file.location()));
            if (writer != null) {
                writer.abort();
            }
        } catch (IOException | RuntimeException e) {
            LOG.warn("unfinished files of {} are left for its upkeep to remove: {}", route.cdc(), e.toString());
        }
    }
}
