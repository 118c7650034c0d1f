package dev.accrete.merge;

import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.MergeRequests;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** The Spark process. */
public final class MergeMain {
    private MergeMain() {}

    public static void main(String[] arguments) throws IOException {
        CompletableFuture<Sessions> spark = new CompletableFuture<>();
        EngineProcess.serve(server -> server.onCommand(
                        MergeRequests.Start.class,
                        start -> spark.complete(new Sessions(start.catalog(), start.spark())))
                .on(
                        MergeRequests.Maintain.class,
                        (maintain, notes) -> spark.join().run(job -> Maintenance.run(job, maintain)))
                .on(MergeRequests.Merge.class, (merge, notes) -> spark.join().run(job -> Writes.merge(job, merge)))
                .on(
                        MergeRequests.Publish.class,
                        (publish, notes) -> spark.join().run(job -> Writes.publish(job, publish)))
                .on(MergeRequests.Read.class, (read, notes) -> spark.join().run(job -> SourceRead.advance(job, read)))
                .on(
                        MergeRequests.Compare.class,
                        (compare, notes) -> spark.join().run(job -> Comparison.of(job, compare)))
                .on(
                        MergeRequests.Suffices.class,
                        (asked, notes) -> spark.join()
                                .run(job -> States.of(job, asked.rows()).suffices(asked.rows())))
                .on(
                        MergeRequests.CountNulls.class,
                        (count, notes) -> spark.join().run(job -> Comparison.nulls(job, count)))
                .on(
                        MergeRequests.Query.class,
                        (query, notes) -> spark.join().run(job -> Queries.run(job, query.sql(), notes))));
    }
}
