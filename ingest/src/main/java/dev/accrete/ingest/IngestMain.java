package dev.accrete.ingest;

import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.IngestRequests;
import java.io.IOException;

/** The Flink process. */
public final class IngestMain {
    private IngestMain() {}

    public static void main(String[] arguments) throws IOException {
        EmbeddedFlink flink = new EmbeddedFlink();
        EngineProcess.serve(
                server -> server.onCommand(IngestRequests.Submit.class, submit -> flink.submit(IngestJob.graph(submit)))
                        .onCommand(IngestRequests.Stop.class, stop -> flink.stop())
                        .onCommand(IngestRequests.Flush.class, flush -> flink.checkpoint())
                        .onCommand(IngestRequests.Check.class, check -> flink.check()));
    }
}
