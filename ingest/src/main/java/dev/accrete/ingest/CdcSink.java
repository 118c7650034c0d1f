package dev.accrete.ingest;

import static java.util.Objects.requireNonNull;

import dev.accrete.engine.IngestRequests.Route;
import dev.accrete.lake.Lake;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/**
 * Appends to many CDC tables, and commits at each checkpoint. Iceberg's dynamic sink would change their schemas by
 * itself, and its plain one needs three operators for each table.
 */
record CdcSink(Map<String, String> catalog, List<Route> routes) implements Sink<Message> {
    @Override
    public SinkWriter<Message> createWriter(WriterInitContext context) {
        Lake lake = new Lake(catalog);
        Map<String, Route> byTopic = routes.stream().collect(Collectors.toMap(Route::topic, route -> route));
        Map<String, CdcWriter> writers = new HashMap<>();
        int task = context.getTaskInfo().getIndexOfThisSubtask();
        return new SinkWriter<>() {
            @Override
            public void write(Message message, Context ignored) throws IOException {
                writers.computeIfAbsent(
                                message.topic(), topic -> new CdcWriter(lake, requireNonNull(byTopic.get(topic)), task))
                        .write(message);
            }

            @Override
            public void flush(boolean endOfInput) throws IOException {
                for (CdcWriter writer : writers.values()) {
                    writer.commit();
                }
            }

            @Override
            public void close() throws IOException {
                try (lake) {
                    for (CdcWriter writer : writers.values()) {
                        writer.abort();
                    }
                }
            }
        };
    }
}
