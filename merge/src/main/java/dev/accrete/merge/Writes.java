package dev.accrete.merge;

import static dev.accrete.merge.Job.column;
import static dev.accrete.merge.Job.columns;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Position;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.schema.TableName;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.MergeRequests.Written;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.CdcTable;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.spark.CommitMetadata;
import org.apache.spark.SparkRuntimeException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.internal.SessionState;

/** The two ways in which a base table's rows change. Each commits the watermark in the snapshot with the rows. */
final class Writes {
    /** Each task has a file open for each bucket, with a row group in memory. */
    private static final Map<String, String> AS_THEY_COME =
            Map.of("use-table-distribution-and-ordering", "false", "fanout-enabled", "true");

    /** Iceberg would choose ranges, for which Spark computes every row twice. */
    private static final Map<String, String> SORTED = Map.of("distribution-mode", "hash");

    private static final int MOST_OPEN_FILES = 8;
    /** About as many as Spark sends whole to each task of a join. */
    private static final long FEW_EVENTS = 20_000;

    private Writes() {}

    static Written merge(Job job, MergeRequests.Merge request) {
        MergeRequests.Changes changes = request.changes();
        TableName name = changes.definition().name();
        Position found =
                new BaseTable(job.lake().load(name)).watermark().orElseThrow().reached();
        if (found.isAfter(changes.through()) || changes.after().isAfter(found)) {
            throw AccreteException.broken(
                    name + " was moved by another writer", "stop the other controller of this project");
        }
        States states = new States(job, changes, true);
        return write(states, () -> {
            if (states.prepareMerge(request.sample())) {
                CommitMetadata.withCommitProperties(
                        BaseTable.summary(request.watermark()),
                        () -> job.spark().sql(request.sql()),
                        RuntimeException.class);
            } else {
                analyze(job, request.sql());
            }
            // Spark commits nothing if it can tell that there is nothing to write.
            BaseTable base = new BaseTable(job.lake().load(name));
            if (!base.watermark().orElseThrow().equals(request.watermark())) {
                base.advance(request.watermark());
            }
        });
    }

    /** With no rows to run it on, a trial can still show that the statement fits the table. */
    private static void analyze(Job job, String sql) {
        SessionState session = job.spark().sessionState();
        try {
            session.executePlan(session.sqlParser().parsePlan(sql), CommandExecutionMode.SKIP())
                    .assertAnalyzed();
        } catch (ParseException e) {
            throw new IllegalStateException(e);
        }
    }

    static Written publish(Job job, MergeRequests.Publish request) {
        States states = States.of(job, request.rows());
        return write(states, () -> {
            Dataset<Row> staged = states.rows(request.rows());
            List<String> shards = request.rows().changes().shards();
            TableName name = request.definition().name();
            Dataset<Row> read = request.backfill()
                    ? filled(
                            States.base(job, name, request.advanced()).where(Job.inShards(shards)),
                            request.definition(),
                            staged)
                    : staged;
            Dataset<Row> rows = shards.isEmpty()
                    ? read
                    : read.union(Job.widened(
                            job.table(name).where(functions.not(Job.inShards(shards))), request.definition()));
            List<String> key = request.definition().key();
            if (request.checkKey()
                    && !rows.groupBy(columns(key.stream().map(Job::column)))
                            .agg(functions.count("*").as("_accrete_rows"))
                            .where("_accrete_rows > 1")
                            .isEmpty()) {
                throw new Conversion.BadKey("several rows have the same key " + key);
            }
            Map<String, String> layout = keepsOrder(job, request) ? AS_THEY_COME : SORTED;
            BaseTable.replace(
                    job.lake(),
                    request.definition(),
                    request.properties(),
                    transaction -> CommitMetadata.withCommitProperties(
                            BaseTable.summary(request.watermark()),
                            () -> {
                                PendingCatalog.append(transaction, rows, layout);
                                return transaction;
                            },
                            RuntimeException.class));
        });
    }

    /** A read comes in ranges of the key, and stays so unless a join with other rows shuffles it. */
    private static boolean keepsOrder(Job job, MergeRequests.Publish request) {
        MergeRequests.Changes changes = request.rows().changes();
        TableDefinition.Buckets buckets = request.definition().buckets();
        return !request.backfill()
                && changes.shards().isEmpty()
                && buckets != null
                && buckets.count() <= MOST_OPEN_FILES
                && new CdcTable(job.lake().load(changes.cdc())).countAround(changes.after(), changes.through())
                        <= FEW_EVENTS;
    }

    /** The table's rows with the columns that were read for them. */
    private static Dataset<Row> filled(Dataset<Row> base, TableDefinition definition, Dataset<Row> read) {
        List<String> had = List.of(base.columns());
        List<String> got = List.of(read.columns());
        String first = definition.key().get(0);
        return base.as("base")
                .join(read.as("read"), Job.sameKey(definition.key(), "base", "read"), "full_outer")
                .where(functions
                        .assert_true(
                                column("base", first)
                                        .isNotNull()
                                        .and(column("read", first).isNotNull()),
                                functions.lit(ROWS_DIFFER))
                        .isNull())
                .select(columns(definition.columns().stream()
                        .map(wanted -> (got.contains(wanted.name())
                                        ? column("read", wanted.name())
                                        : had.contains(wanted.name())
                                                ? column("base", wanted.name())
                                                : functions.lit(null))
                                .cast(Conversion.sparkType(wanted.type()))
                                .as(wanted.name()))));
    }

    private static final String ROWS_DIFFER = "the source and the lake do not have the same keys";

    private static Written write(States states, Runnable write) {
        try {
            write.run();
            return new Written(states.lost(), null);
        } catch (Exception failure) {
            // Spark's Scala code throws checked exceptions without declaring them.
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause instanceof Conversion.BadKey) {
                    return new Written(0, cause.getMessage());
                }
                if (cause instanceof SparkRuntimeException
                        && String.valueOf(cause.getMessage()).contains(ROWS_DIFFER)) {
                    return new Written(0, ROWS_DIFFER);
                }
            }
            throw failure;
        }
    }
}
