package dev.accrete.merge;

import static dev.accrete.core.schema.TableDefinition.OPERATION;
import static dev.accrete.core.schema.TableDefinition.POSITION;
import static dev.accrete.merge.Job.column;
import static dev.accrete.merge.Job.columns;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.schema.TableDefinition;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.function.FlatMapGroupsFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Prepares events for the generated SQL, which takes a key's last event, where the source does not keep the key unique. */
final class UnenforcedKey {
    private static final String KEY = "_accrete_key";
    private static final String VALUES = "_accrete_values";

    private UnenforcedKey() {}

    /** Leaves each key the one event that {@link KeyHistory} chooses, if any. {@code storedAt} is as it says there. */
    static Dataset<Row> deciding(
            TableDefinition definition, Dataset<Row> events, Dataset<Row> rows, @Nullable Position storedAt) {
        List<String> key = List.copyOf(definition.key());
        Column keyValue =
                functions.struct(columns(key.stream().map(Job::column))).as(KEY);
        Column values = functions
                .array(columns(definition.columns().stream().map(copied -> hash(column(copied.name())))))
                .as(VALUES);
        Dataset<Row> versions = Job.widened(rows, definition)
                .select(
                        keyValue,
                        values,
                        functions.lit(null).as(OPERATION),
                        functions.lit(null).as(POSITION))
                .union(events.select(keyValue, values, column(OPERATION), column(POSITION)));
        FlatMapGroupsFunction<Row, Row, String> outcome =
                (ignored, ofKey) -> outcome(new KeyHistory(key, storedAt), ofKey);
        Dataset<Row> chosen = versions.groupBy(column(KEY))
                .as(Encoders.row(new StructType().add(versions.schema().apply(KEY))), Encoders.row(versions.schema()))
                .flatMapSortedGroups(new Column[] {column(POSITION).asc_nulls_first()}, outcome, Encoders.STRING())
                .toDF(POSITION);
        return events.join(chosen, new String[] {POSITION}, "left_semi")
                .select(columns(List.of(events.columns()).stream().map(Job::column)));
    }

    /** Spark's hash skips the nulls in a list, and its text has them. */
    private static Column hash(Column value) {
        return functions.when(value.isNotNull(), functions.xxhash64(value, value.cast("string")));
    }

    private static Iterator<String> outcome(KeyHistory history, Iterator<Row> versions) {
        versions.forEachRemaining(version -> {
            if (version.isNullAt(3)) {
                history.stored(version.getList(1));
            } else {
                history.event(
                        Position.parse(version.getString(3)),
                        RowEvent.Operation.parse(version.getString(2)),
                        version.getList(1));
            }
        });
        return history.outcome().map(Position::toString).stream().iterator();
    }
}
