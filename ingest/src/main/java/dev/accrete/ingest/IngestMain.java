package dev.accrete.ingest;

import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.IngestRequests;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** The Flink process: the embedded cluster, or the client of another. */
public final class IngestMain {
    private IngestMain() {}

    public static void main(String[] arguments) throws IOException {
        CompletableFuture<FlinkJobs> jobs = new CompletableFuture<>();
        EngineProcess.serve(server -> server.onCommand(
                        IngestRequests.Start.class,
                        start -> jobs.complete(new FlinkJobs(
                                start.flink() == null ? FlinkCluster.embedded() : FlinkCluster.at(start.flink()),
                                start.project())))
                .onCommand(IngestRequests.Submit.class, submit -> jobs.join().submit(submit))
                .onCommand(IngestRequests.Stop.class, stop -> jobs.join().stop(stop.job()))
                .onCommand(IngestRequests.Flush.class, flush -> jobs.join().checkpoint())
                .on(IngestRequests.Check.class, (check, notes) -> jobs.join().check()));
    }
}
