package dev.accrete.peer;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** Runs a file of statements on a local Flink. The last one is the job, which does not end. */
public final class FlinkSql {
    private FlinkSql() {}

    public static void main(String[] arguments) throws Exception {
        Configuration settings = Configuration.fromMap(Map.of(
                "parallelism.default",
                "1",
                "pipeline.object-reuse",
                "true",
                "execution.checkpointing.interval",
                arguments[1],
                "table.local-time-zone",
                "UTC",
                "table.exec.sink.upsert-materialize",
                "NONE",
                "restart-strategy.type",
                "none",
                "security.delegation.tokens.enabled",
                "false",
                "heartbeat.timeout",
                "10 min"));
        for (String address : new String[] {"rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host"}) {
            settings.setString(address, "127.0.0.1");
        }
        TableEnvironment flink = TableEnvironment.create(settings);
        for (String statement : Files.readString(Path.of(arguments[0])).split(";\n", -1)) {
            TableResult result = flink.executeSql(statement);
            if (result.getJobClient().isPresent()) {
                result.getJobClient().get().getJobExecutionResult().get();
            }
        }
    }
}
