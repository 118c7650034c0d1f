package dev.accrete.merge;

import static dev.accrete.core.schema.TableDefinition.OLD;
import static dev.accrete.core.schema.TableDefinition.OPERATION;
import static dev.accrete.merge.Job.column;
import static dev.accrete.merge.Job.columns;

import dev.accrete.core.event.RowEvent.Operation;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.merge.files.BadKey;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** What events do to a table with no key: the rows that they write, and those that they replace or delete. Their order does not matter. */
record BagChanges(Dataset<Row> added, Dataset<Row> removed) {
    /** The events have the table's columns, their operation and their old values. */
    static BagChanges of(TableDefinition definition, Dataset<Row> events, Conversion conversion) {
        List<String> names = definition.columns().stream().map(LakeColumn::name).toList();
        return new BagChanges(
                events.where(column(OPERATION).notEqual(Operation.DELETE.toString()))
                        .select(columns(names.stream().map(Job::column))),
                conversion.undo(events.where(column(OPERATION).notEqual(Operation.INSERT.toString()))
                        .select(columns(
                                Stream.concat(names.stream(), Stream.of(OLD)).map(Job::column)))));
    }

    /** Makes what the generated SQL reads. */
    void createViews() {
        added.createOrReplaceTempView("added");
        removed.createOrReplaceTempView("removed");
    }

    /** If a removed row has no equal, the row that was meant would stay for good. */
    void requireRemovable(Dataset<Row> rows) {
        Column equal = Stream.of(removed.columns())
                .map(name -> column("rows", name).eqNullSafe(column("removed", name)))
                .reduce(Column::and)
                .orElseThrow();
        Dataset<Row> present = rows.as("rows").join(removed.as("removed"), equal, "left_semi");
        if (!removed.exceptAll(present.union(added)).isEmpty()) {
            throw new BadKey("the table has no key, and the source has changed a row that the lake has no equal of");
        }
    }

    /** The rows as they were before the events. */
    Dataset<Row> undone(Dataset<Row> rows) {
        return rows.union(removed).exceptAll(added);
    }
}
