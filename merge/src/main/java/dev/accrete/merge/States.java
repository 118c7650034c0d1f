package dev.accrete.merge;

import static dev.accrete.core.generate.TableDefinition.OLD;
import static dev.accrete.core.generate.TableDefinition.OPERATION;
import static dev.accrete.core.generate.TableDefinition.POSITION;
import static dev.accrete.core.generate.TableDefinition.RAW;
import static dev.accrete.merge.Job.column;
import static dev.accrete.merge.Job.columns;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.generate.TableDefinition;
import dev.accrete.engine.MergeRequests.Changes;
import dev.accrete.engine.MergeRequests.Staged;
import dev.accrete.lake.CdcTable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;

/** Builds the views that generated SQL reads, and from them a state that the source had. */
final class States {
    private static final String RANK = "_accrete_rank";

    private final Job job;
    private final Changes changes;
    private final Conversion conversion;

    States(Job job, Changes changes, boolean strictKey) {
        this.job = job;
        this.changes = changes;
        conversion = new Conversion(job, changes, strictKey);
    }

    /** A read that is taken back to an earlier state can have keys that only a later type holds. */
    static States of(Job job, Staged staged) {
        return new States(job, staged.changes(), staged.sql() != null);
    }

    long lost() {
        return conversion.lost();
    }

    /** Of all the events, or of a sample of this many if that is above zero. */
    void createChangesView(int sample) {
        Dataset<Row> events = events(List.of(OPERATION, POSITION));
        (sample > 0 ? events.orderBy(column(POSITION).desc()).limit(sample) : events)
                .createOrReplaceTempView("changes");
    }

    Dataset<Row> rows(Staged staged) {
        Dataset<Row> read = conversion.ofStaged(job.table(staged.staging()));
        if (staged.sql() == null) {
            return rewound(read);
        }
        read.createOrReplaceTempView("staged");
        createChangesView(0);
        return job.spark().sql(staged.sql());
    }

    /** A row that the log has touched since was what its first event found; any other is as it was read. */
    private Dataset<Row> rewound(Dataset<Row> read) {
        List<String> key = changes.definition().key();
        Dataset<Row> events = events(List.of(OPERATION, POSITION, OLD));
        Dataset<Row> found = events.withColumn(
                        RANK,
                        functions
                                .row_number()
                                .over(Window.partitionBy(columns(key.stream().map(Job::column)))
                                        .orderBy(POSITION)))
                .where(column(RANK).equalTo(1).and(column(OPERATION).notEqual(RowEvent.Operation.INSERT.toString())))
                .drop(OPERATION, POSITION, RANK);
        Column hasKey = key.stream()
                .map(name -> column(name).isNotNull())
                .reduce(Column::and)
                .orElseThrow();
        return read.as("staged")
                .join(events.as("changes"), Job.sameKey(key, "staged", "changes"), "left_anti")
                .union(conversion.undo(found))
                .where(hasKey);
    }

    /** The table's columns, then these of the CDC table's own. */
    private Dataset<Row> events(List<String> own) {
        CdcTable cdc = new CdcTable(job.lake().load(changes.cdc()));
        TableDefinition stored = cdc.definition().orElseThrow();
        Dataset<Row> range = job.table(changes.cdc())
                .where(column(POSITION)
                        .gt(changes.after().toString())
                        .and(column(POSITION).leq(changes.through().toString())));
        if (job.lake().load(changes.cdc()).schema().schemaId()
                != cdc.iceberg().schema().schemaId()) {
            throw AccreteException.broken(
                    changes.cdc() + " got new columns just as it was read", "this is tried again by itself");
        }
        // A column that the CDC table does not have yet is in the raw events alone.
        Stream<Column> copied = changes.definition().columns().stream()
                .map(wanted -> stored.copyOf(wanted.source())
                        .filter(present -> present.carriesOverTo(wanted))
                        .map(present -> column(present.name()))
                        .orElse(functions.lit(null))
                        .cast(Conversion.sparkType(wanted.type()))
                        .as(wanted.name()));
        Dataset<Row> typed = range.where(column(RAW).isNull())
                .select(columns(Stream.concat(copied, own.stream().map(Job::column))));
        if (!cdc.lastRaw().isAfter(changes.after())) {
            return typed;
        }
        return typed.union(
                conversion.ofRaw(range.where(column(RAW).isNotNull()).select(RAW, own.toArray(String[]::new))));
    }
}
