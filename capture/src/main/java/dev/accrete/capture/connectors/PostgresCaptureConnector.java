package dev.accrete.capture.connectors;

import dev.accrete.capture.CaptureConnector;
import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.SourceLog;
import dev.accrete.capture.postgres.PostgresLog;
import dev.accrete.core.settings.Servers;
import java.util.function.Consumer;

/** Reads PostgreSQL's WAL through a replication slot. */
public final class PostgresCaptureConnector implements CaptureConnector {
    @Override
    public SourceLog log(Servers servers, ChangeStream stream, Consumer<String> notices) {
        return new PostgresLog(servers.primary(), stream, notices);
    }
}
