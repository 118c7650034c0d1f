package dev.accrete.capture.connectors;

import static java.util.Objects.requireNonNull;

import dev.accrete.capture.CaptureConnector;
import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.SourceLog;
import dev.accrete.capture.ticdc.ChangefeedLog;
import dev.accrete.core.settings.Servers;
import java.util.function.Consumer;

/** Reads the topic that TiCDC's changefeed writes. */
public final class TiDbCaptureConnector implements CaptureConnector {
    @Override
    public SourceLog log(Servers servers, ChangeStream stream, Consumer<String> notices) {
        return new ChangefeedLog(servers.primary(), requireNonNull(servers.changefeed()), stream);
    }
}
