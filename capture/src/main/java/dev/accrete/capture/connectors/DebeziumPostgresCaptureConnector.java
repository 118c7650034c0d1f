package dev.accrete.capture.connectors;

import dev.accrete.capture.CaptureConnector;
import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.SourceLog;
import dev.accrete.capture.debezium.DebeziumLog;
import dev.accrete.core.settings.Servers;
import java.util.function.Consumer;

/** Reads the topics of Debezium's connector for PostgreSQL. */
public final class DebeziumPostgresCaptureConnector implements CaptureConnector {
    @Override
    public SourceLog log(Servers servers, ChangeStream stream, Consumer<String> notices) {
        return DebeziumLog.ofPostgres(servers, stream);
    }
}
