package dev.accrete.ingest;

import dev.accrete.core.event.RowEvent;
import dev.accrete.engine.IngestRequests.Route;
import dev.accrete.lake.CdcTable;
import dev.accrete.lake.CdcTable.Received;
import dev.accrete.lake.Lake;
import java.io.IOException;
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

    void write(Message message) throws IOException {
        RowEvent event;
        try {
            event = RowEvent.decode(message.value());
        } catch (RuntimeException e) {
            // If it stood for one of capture's events, the next one shows the gap.
            LOG.warn("{} has a message at offset {} that is not a row event", message.topic(), message.offset());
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
        RowData row = rows.convert(event, message.value());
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

    void commit() throws IOException {
        if (writer != null) {
            List<DataFile> complete = List.of(writer.dataFiles());
            // From here on the files may be in the table, whatever the commit reports.
            writer = null;
            table.append(complete, committed, written);
            committed.putAll(written);
            written.clear();
        }
    }

    void abort() throws IOException {
        if (writer != null) {
            writer.abort();
        }
    }
}
