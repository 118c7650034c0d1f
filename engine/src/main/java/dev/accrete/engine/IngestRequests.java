package dev.accrete.engine;

import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Clusters.Flink;
import dev.accrete.core.transform.CompiledTransform;
import dev.accrete.engine.rpc.Request;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the Flink process is asked. */
public interface IngestRequests {
    /**
     * One table's way from its topic to its CDC table.
     *
     * @param columns where the transform's values go
     * @param transform absent while the CDC table does not fit the table's code; events are then kept raw
     * @param offsets where to start in each partition
     */
    record Route(
            String topic,
            String topicId,
            TableName cdc,
            List<String> columns,
            @Nullable CompiledTransform transform,
            Map<Integer, Long> offsets)
            implements Serializable {}

    /** No cluster means the embedded one. */
    record Start(String project, @Nullable Flink flink) implements Request.Command {}

    /** Starts a job. The one of its name before must have been stopped. */
    record Submit(
            String job, Map<String, String> kafka, Map<String, String> catalog, List<Route> routes, long commitMillis)
            implements Request.Command {}

    /** No name means all of the project's. */
    record Stop(@Nullable String job) implements Request.Command {}

    /** Has the jobs commit what they have read, without waiting for their interval. */
    record Flush() implements Request.Command {}

    /** Asks which tables the jobs cannot write. It fails if a whole job has failed. */
    record Check() implements Request<Failures> {
        @Override
        public Class<Failures> answer() {
            return Failures.class;
        }
    }

    record Failures(Map<String, String> causesByTopic) {}
}
