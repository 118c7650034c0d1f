package dev.accrete.merge;

import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.rpc.Caller;
import dev.accrete.engine.rpc.Request;
import dev.accrete.engine.rpc.RpcServer;
import dev.accrete.merge.small.Limits;
import dev.accrete.merge.small.SmallMerges;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** The Spark process. */
public final class MergeMain {
    private final RpcServer server;
    private final CompletableFuture<SparkSessions> sessions = new CompletableFuture<>();

    private final SmallMerges small =
            new SmallMerges(Limits.forHeap(Runtime.getRuntime().maxMemory()));

    private MergeMain(RpcServer server) {
        this.server = server;
    }

    public static void main(String[] arguments) throws IOException {
        EngineProcess.serve(server -> new MergeMain(server).addHandlers());
    }

    private void addHandlers() {
        server.onCommand(
                MergeRequests.Start.class,
                start -> sessions.complete(new SparkSessions(start.catalog(), start.spark())));
        on(MergeRequests.Maintain.class, Maintenance::run);
        server.on(MergeRequests.Merge.class, this::merge);
        on(MergeRequests.Publish.class, BaseTableWrites::publish);
        on(MergeRequests.Read.class, SourceRead::advance);
        on(MergeRequests.Compare.class, Comparison::of);
        on(MergeRequests.CountNulls.class, Comparison::nulls);
        on(MergeRequests.CopySample.class, TrialSample::copy);
        on(
                MergeRequests.Suffices.class,
                (job, asked) -> EventReplay.of(job, asked.rows()).suffices(asked.rows()));
        // A query's notes are its rows, so its progress has no text.
        server.on(
                MergeRequests.Query.class,
                (query, caller) -> sessions.join()
                        .run(caller, text -> caller.progress(), job -> Queries.run(job, query.sql(), caller)));
    }

    private MergeRequests.Written merge(MergeRequests.Merge request, Caller caller) throws Exception {
        SparkSessions spark = sessions.join();
        return Merges.run(
                spark.lake(),
                small,
                request,
                caller::carryOn,
                () -> spark.run(caller, caller::accept, job -> BaseTableWrites.merge(job, request)));
    }

    private <R, T extends Request<R>> void on(Class<T> type, BiFunction<Job, T, R> handler) {
        server.on(
                type,
                (request, caller) -> sessions.join().run(caller, caller::accept, job -> handler.apply(job, request)));
    }
}
