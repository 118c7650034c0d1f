package dev.accrete.merge;

import static dev.accrete.merge.Job.column;
import static dev.accrete.merge.Job.columns;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.CdcTable;
import dev.accrete.lake.TableStatistics;
import dev.accrete.merge.Conversion.Checks;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.functions;

/** Copies some of a base table's rows to a scratch table, so that a trial's merge meets rows that exist. */
final class TrialSample {
    private TrialSample() {}

    static long copy(Job job, MergeRequests.CopySample request) {
        TableDefinition present = new BaseTable(job.lake().load(request.base()))
                .applied()
                .orElseThrow()
                .definition();
        Dataset<Row> base = job.table(request.base());
        // One task reads the files in turn and stops at the limit, where many tasks would each open theirs.
        Dataset<Row> sample = base.coalesce(1).limit(request.rows());
        MergeRequests.Changes changes = request.changes();
        if (request.events() > 0
                && !present.key().isEmpty()
                && new CdcTable(job.lake().load(changes.cdc())).countAround(changes.after(), changes.through()) > 0) {
            Dataset<Row> keys = touchedKeys(job, request, present.key(), base);
            ChangedKeys.define(job, present, keys, request.events());
            Column sameKey = Job.sameKey(present.key(), "base", "keys");
            Dataset<Row> touched = base.where(functions.call_udf(
                            ChangedKeys.FUNCTION, columns(present.key().stream().map(Job::column))))
                    .as("base")
                    .join(keys.as("keys"), sameKey, "left_semi");
            sample = sample.as("base")
                    .join(keys.as("keys"), sameKey, "left_anti")
                    .union(touched);
        }
        try {
            sample.writeTo(Job.sqlName(request.scratch()))
                    .options(BaseTableWrites.UNSORTED)
                    .append();
        } catch (NoSuchTableException e) {
            throw new IllegalStateException(e);
        }
        return TableStatistics.total(job.lake().load(request.scratch()), "total-records");
    }

    /** A merge reads only the keys of the rows that exist, so it cannot show that their other values can still be read. */
    static void readBack(Job job, TableDefinition scratch) {
        List<Row> rows = job.table(scratch.name()).collectAsList();
        if (scratch.key().isEmpty()) {
            return;
        }
        long keys = job.table(scratch.name())
                .select(columns(scratch.key().stream().map(Job::column)))
                .distinct()
                .count();
        if (keys != rows.size()) {
            throw AccreteException.broken(
                    "the merge left " + rows.size() + " rows with " + keys + " different keys", "");
        }
    }

    /** With the base table's names and types. A key that those cannot hold becomes null, and so matches no row. */
    private static Dataset<Row> touchedKeys(
            Job job, MergeRequests.CopySample request, List<String> key, Dataset<Row> base) {
        List<String> newKey = request.changes().definition().key();
        Dataset<Row> keys = new EventReplay(job, request.changes(), Checks.NONE)
                .lastEvents(request.events())
                .select(columns(IntStream.range(0, key.size())
                        .mapToObj(i -> column(newKey.get(i))
                                .try_cast(base.schema().apply(key.get(i)).dataType())
                                .as(key.get(i)))));
        // Collected, since they are used three times.
        return job.spark().createDataFrame(keys.collectAsList(), keys.schema());
    }
}
