package dev.accrete.merge;

import static dev.accrete.core.schema.TableDefinition.OPERATION;
import static dev.accrete.core.schema.TableDefinition.POSITION;
import static dev.accrete.core.schema.TableDefinition.TIME;
import static dev.accrete.core.schema.Versions.GAP;
import static dev.accrete.core.schema.Versions.VALID_FROM;
import static dev.accrete.core.schema.Versions.VALID_TO;
import static dev.accrete.merge.Job.column;
import static dev.accrete.merge.Job.columns;
import static java.util.stream.Collectors.joining;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.schema.Versions;
import dev.accrete.core.text.Names;
import dev.accrete.engine.MergeRequests;
import dev.accrete.engine.rpc.Request;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.CdcTable;
import dev.accrete.lake.HistoryTable;
import dev.accrete.merge.Conversion.Checks;
import dev.accrete.merge.files.AsPlanned;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.functions;

/** The two ways in which a history table's rows change: by the log's events, and by a comparison where those do not tell. */
final class HistoryWrites {
    private static final String RANK = "_accrete_rank";
    private static final String ENDS = "_accrete_ends";

    /** The length of the part of a position's text that a transaction's events share. */
    private static final int TRANSACTION = Position.START.toString().lastIndexOf('.');

    private HistoryWrites() {}

    static MergeRequests.Written append(Job job, MergeRequests.AppendHistory request) {
        MergeRequests.Changes changes = request.changes();
        AsPlanned.history(job.lake(), changes);
        TableDefinition history = Versions.of(changes.definition());
        long count = new CdcTable(job.lake().load(changes.cdc())).countAround(changes.after(), changes.through());
        job.expect(count);
        EventReplay replay = new EventReplay(job, changes, Checks.ALL);
        return BaseTableWrites.write(replay, () -> {
            if (count > 0) {
                Dataset<Row> current =
                        job.table(history.name()).where(column(VALID_TO).isNull());
                // Spark 4.1 cannot plan a copy-on-write MERGE straight from a view that still refers to tables.
                versions(history, replay.allWhole(current), current)
                        .localCheckpoint()
                        .createOrReplaceTempView("versions");
                BaseTableWrites.run(job, merge(history), request.watermark());
            }
            BaseTableWrites.reach(job, history.name(), request.watermark());
        });
    }

    /** The new versions, and the ends of the current ones that they follow. Those have no operation. */
    private static Dataset<Row> versions(TableDefinition history, Dataset<Row> events, Dataset<Row> current) {
        List<Column> key = history.key().stream().map(Job::column).toList();
        // Where capture counts several transactions as one, their times tell them apart.
        Stream<Column> transaction = Stream.of(functions.substring(column(POSITION), 1, TRANSACTION), column(TIME));
        WindowSpec inTransaction = Window.partitionBy(columns(Stream.concat(key.stream(), transaction)))
                .orderBy(column(POSITION).desc());
        Dataset<Row> last = events.withColumn(RANK, functions.row_number().over(inTransaction))
                .where(column(RANK).equalTo(1));
        Dataset<Row> ending = current.as("current")
                .join(events.as("events"), Job.sameKey(history.key(), "current", "events"), "left_semi")
                .select(columns(
                        Stream.concat(key.stream(), Stream.of(column(VALID_FROM).as(TIME)))));
        WindowSpec ofKey = Window.partitionBy(columns(key.stream()))
                .orderBy(column(POSITION).asc_nulls_first());
        return last.unionByName(ending, true)
                // A clock can be set back, and no version may end before it began.
                .withColumn(VALID_FROM, functions.max(TIME).over(ofKey))
                .withColumn(VALID_TO, functions.lead(VALID_FROM, 1).over(ofKey))
                .withColumn(GAP, functions.lit(false))
                .where(functions.not(column(OPERATION).eqNullSafe(RowEvent.Operation.DELETE.toString())));
    }

    private static String merge(TableDefinition history) {
        List<String> names = Stream.concat(history.columns().stream(), Versions.OWN_COLUMNS.stream())
                .map(column -> Names.backticks(column.name()))
                .toList();
        return """
                MERGE INTO %s AS history USING versions
                ON %s AND history._accrete_valid_to IS NULL AND versions._accrete_op IS NULL
                WHEN MATCHED THEN UPDATE SET _accrete_valid_to = versions._accrete_valid_to
                WHEN NOT MATCHED THEN INSERT (%s) VALUES (%s)
                """.formatted(
                        Job.sqlName(history.name()),
                        history.key().stream()
                                .map(Names::backticks)
                                .map(name -> "history." + name + " = versions." + name)
                                .collect(joining(" AND ")),
                        String.join(", ", names),
                        names.stream().map(name -> "versions." + name).collect(joining(", ")));
    }

    static Request.Done reconcile(Job job, MergeRequests.ReconcileHistory request) {
        BaseTable base = new BaseTable(job.lake().load(request.base()));
        Dataset<Row> live = job.live(request.base());
        // Spark has loaded the table by itself, and that must have been at the same watermark.
        if (!Stream.of(base, new BaseTable(job.lake().load(request.base())))
                .allMatch(table -> table.watermark().equals(Optional.of(request.at())))) {
            throw AsPlanned.movedByAnother(request.base());
        }
        HistoryTable history = HistoryTable.find(job.lake(), request.base()).orElseThrow();
        TableDefinition next = HistoryTable.definitionFor(base);
        Map<String, String> survivors = history.survivors(base);
        PastRows past =
                new PastRows(job.table(next.name()), history.definition().withKept(), next, survivors);
        Map<String, String> renamed = new HashMap<>();
        survivors.forEach((name, old) -> renamed.put(old, name));
        renamed.entrySet().removeIf(column -> column.getKey().equals(column.getValue()));
        BaseTableWrites.replaceWith(
                job,
                next,
                renamed,
                reconciled(past, history.definition().key(), live, request),
                BaseTableWrites.SORTED,
                request.at(),
                history.reconciledWith(base, request.gap()));
        return new Request.Done();
    }

    /** A current version stays if its row has the same values, and takes on those of new columns. Any other ends, and the row begins a new one. */
    private static Dataset<Row> reconciled(
            PastRows past, List<String> oldKey, Dataset<Row> live, MergeRequests.ReconcileHistory request) {
        TableDefinition next = past.next();
        Dataset<Row> old = past.converted();
        // Under another key no version can be told to be that of a row.
        Column matchable = column(VALID_TO).isNull().and(functions.lit(hasSameKey(past, oldKey)));
        Dataset<Row> pairs = old.where(matchable)
                .as("old")
                .join(live.as("new"), Job.sameKey(next.key(), "old", "new"), "full_outer");
        Column hasOld = column("old", VALID_FROM).isNotNull();
        Column hasNew = column("new", next.key().get(0)).isNotNull();
        Column same = next.columns().stream()
                .filter(column -> past.origin(column).isPresent())
                .map(column -> column("old", column.name()).eqNullSafe(column("new", column.name())))
                .reduce(hasOld.and(hasNew), Column::and);
        Column now = Job.time(request.at().time());
        Column inGap = functions.lit(request.gap() != null);

        Dataset<Row> carried = pairs.where(hasOld)
                .select(columns(Stream.concat(
                        next.withKept().stream()
                                .map(column -> (next.columns().contains(column)
                                                ? functions
                                                        .when(same, column("new", column.name()))
                                                        .otherwise(column("old", column.name()))
                                                : column("old", column.name()))
                                        .as(column.name())),
                        Stream.of(functions.not(same).as(ENDS)))))
                .unionByName(old.where(functions.not(matchable))
                        .withColumn(ENDS, column(VALID_TO).isNull()))
                .withColumn(
                        VALID_TO,
                        functions
                                .when(column(ENDS), functions.greatest(now, column(VALID_FROM)))
                                .otherwise(column(VALID_TO)))
                .withColumn(GAP, column(GAP).or(column(ENDS).and(inGap)))
                .drop(ENDS);
        Map<String, Column> own = Map.of(
                VALID_FROM,
                functions.greatest(now, column("old", VALID_FROM)),
                POSITION,
                functions.lit(request.at().position().toString()),
                GAP,
                inGap);
        Dataset<Row> begun = pairs.where(hasNew.and(functions.not(same)))
                .select(columns(next.withKept().stream()
                        .map(column -> (next.columns().contains(column)
                                        ? column("new", column.name())
                                        : own.getOrDefault(column.name(), PastRows.none(column)))
                                .as(column.name()))));
        return carried.unionByName(begun);
    }

    private static boolean hasSameKey(PastRows past, List<String> oldKey) {
        return past.next().columns().stream()
                .filter(column -> past.next().key().contains(column.name()))
                .map(column -> past.origin(column)
                        .filter(old -> old.carriesOverTo(column))
                        .map(LakeColumn::name)
                        .orElse(""))
                .sorted()
                .toList()
                .equals(oldKey.stream().sorted().toList());
    }
}
