package dev.accrete.capture.connectors;

import dev.accrete.capture.CaptureConnector;
import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.SourceLog;
import dev.accrete.capture.mysql.MySqlLog;
import dev.accrete.capture.shards.ShardedLog;
import dev.accrete.core.settings.Servers;
import java.util.function.Consumer;

/** Reads MySQL's binary log, or one for each server of a sharded source. */
public class MySqlCaptureConnector implements CaptureConnector {
    @Override
    public SourceLog log(Servers servers, ChangeStream stream, Consumer<String> notices) {
        return servers.areShards() ? new ShardedLog(servers, stream) : new MySqlLog(servers.primary(), stream);
    }
}
