package dev.accrete.ingest;

import dev.accrete.engine.IngestRequests;
import dev.accrete.engine.IngestRequests.Route;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** One job for many tables: a Kafka source chained to one sink, so that a table adds no operator. */
final class IngestJob {
    private IngestJob() {}

    static JobGraph graph(IngestRequests.Submit request, String name, int parallelism) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        for (Route route : request.routes()) {
            route.offsets()
                    .forEach((partition, offset) -> offsets.put(new TopicPartition(route.topic(), partition), offset));
        }
        Properties kafka = new Properties();
        kafka.putAll(request.kafka());
        kafka.putAll(Map.of(
                "isolation.level", "read_committed",
                "commit.offsets.on.checkpoint", "false",
                "partition.discovery.interval.ms", "0",
                "register.consumer.metrics", "false",
                "max.poll.records", "5000"));
        // An empty fetch costs the broker some work for each partition, so a larger job waits longer for events.
        // The wait is capped, because a job cannot stop in the middle of one.
        kafka.putIfAbsent("fetch.max.wait.ms", String.valueOf(Math.min(5_000, 1_200 + 4 * offsets.size())));
        KafkaSource<Message> source = KafkaSource.<Message>builder()
                .setProperties(kafka)
                .setPartitions(new HashSet<>(offsets.keySet()))
                .setStartingOffsets(OffsetsInitializer.offsets(offsets))
                .setDeserializer(new Messages())
                .build();

        // The controller submits a failed job again, from the offsets in the CDC tables.
        StreamExecutionEnvironment flink = new StreamExecutionEnvironment(Configuration.fromMap(
                Map.of("restart-strategy.type", "none", "pipeline.object-reuse", "true", "pipeline.name", name)));
        flink.setParallelism(Math.min(offsets.size(), parallelism));
        flink.enableCheckpointing(request.commitMillis());
        // A task reads nothing while it commits, so slow commits back to back would starve it.
        flink.getCheckpointConfig().setMinPauseBetweenCheckpoints(request.commitMillis());
        flink.fromSource(source, WatermarkStrategy.noWatermarks(), "topics")
                .transform("CDC tables", Types.VOID, new CdcSink(request));
        return flink.getStreamGraph().getJobGraph();
    }

    private static final class Messages implements KafkaRecordDeserializationSchema<Message> {
        private static final long serialVersionUID = 1L;

        @Override
        public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Message> out) {
            if (record.value() != null) {
                out.collect(Message.of(record));
            }
        }

        @Override
        public TypeInformation<Message> getProducedType() {
            return TypeInformation.of(Message.class);
        }
    }
}
