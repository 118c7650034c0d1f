package dev.accrete.capture;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Servers;
import java.util.function.Consumer;

/** A connector's part in this module: the reader of its log. */
public interface CaptureConnector {
    static CaptureConnector of(Dialect dialect) {
        return dialect.part(CaptureConnector.class);
    }

    /**
     * The log of a source, not yet started.
     *
     * @param notices is told of each thing that capture creates or removes in the source
     */
    SourceLog log(Servers servers, ChangeStream stream, Consumer<String> notices);
}
