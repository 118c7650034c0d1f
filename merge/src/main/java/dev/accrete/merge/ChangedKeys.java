package dev.accrete.merge;

import static dev.accrete.merge.Job.column;
import static dev.accrete.merge.Job.columns;

import dev.accrete.core.generate.TableDefinition;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The function in merge.sql that is true of every key in the changes, and of few others. Their range lets Iceberg skip
 * files and row groups, and their Bloom filter keeps the rest of the base table out of the join's shuffle.
 */
final class ChangedKeys {
    private static final long BITS_A_KEY = 12;
    private static final long MOST_FOR_A_FILTER = 1_000_000;

    private ChangedKeys() {}

    /** True of every key, for a merge that has nothing to skip. */
    static void defineAsAll(Job job) {
        define(job, key -> Literal.TrueLiteral());
    }

    /** There are at most {@code events} changes. */
    static void define(Job job, TableDefinition definition, Dataset<Row> changes, long events) {
        List<String> key = definition.key();
        List<DataType> types = key.stream()
                .map(name -> changes.schema().apply(name).dataType())
                .toList();
        // The rows are sorted by the bucket column, which is never a float: Spark and Iceberg order those differently.
        int ranged = definition.buckets() == null
                ? -1
                : key.indexOf(definition.buckets().column());
        Column bounded = ranged < 0 ? functions.lit(null).cast("int") : column(key.get(ranged));
        Column filter = events > MOST_FOR_A_FILTER
                ? functions.lit(null).cast("binary")
                : org.apache.spark.sql.Column$.MODULE$.internalFn(
                        "bloom_filter_agg",
                        CollectionConverters.asScala(List.of(
                                        functions.xxhash64(columns(key.stream().map(Job::column))),
                                        functions.lit(events),
                                        functions.lit(events * BITS_A_KEY)))
                                .toSeq());
        // As Spark holds them, so that no conversion can move a bound.
        InternalRow found = changes.agg(functions.min(bounded), functions.max(bounded), filter)
                .queryExecution()
                .executedPlan()
                .executeCollect()[0];
        define(job, given -> {
            // A hash depends on its value's type.
            List<Expression> parts = IntStream.range(0, key.size())
                    .<Expression>mapToObj(i -> new Cast(given.get(i), types.get(i), Option.empty()))
                    .toList();
            Expression test = found.isNullAt(2)
                    ? Literal.TrueLiteral()
                    : new BloomFilterMightContain(
                            new Literal(found.getBinary(2), DataTypes.BinaryType),
                            new XxHash64(CollectionConverters.asScala(parts).toSeq()));
            if (found.isNullAt(0)) {
                return test;
            }
            DataType type = types.get(ranged);
            return new And(
                    new And(
                            new GreaterThanOrEqual(parts.get(ranged), new Literal(found.get(0, type), type)),
                            new LessThanOrEqual(parts.get(ranged), new Literal(found.get(1, type), type))),
                    test);
        });
    }

    private static void define(Job job, Function<List<Expression>, Expression> test) {
        job.spark()
                .sessionState()
                .functionRegistry()
                .createOrReplaceTempFunction(
                        "may_have_changed", key -> test.apply(CollectionConverters.asJava(key)), "java_udf");
    }
}
