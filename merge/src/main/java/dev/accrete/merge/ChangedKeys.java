package dev.accrete.merge;

import static dev.accrete.merge.Job.column;
import static dev.accrete.merge.Job.columns;

import dev.accrete.core.schema.TableDefinition;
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
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The function in merge.sql that is true of every key in the changes, and of few others. Their range lets Iceberg skip
 * files and row groups, and their Bloom filter keeps the rest of the base table out of the join's shuffle.
 */
final class ChangedKeys {
    static final String FUNCTION = "may_have_changed";

    private static final long BITS_A_KEY = 16;
    /** In a filter that is mostly empty, the first bit turns away nearly every key. */
    private static final long FEWEST_BITS = 1 << 17;
    /** Spark works out from this how many bits a key sets, which is then three. */
    private static final long BITS_AN_ITEM = 4;

    private static final long MOST_FOR_A_FILTER = 1_000_000;

    private ChangedKeys() {}

    /** True of every key, for a merge that has nothing to skip. */
    static void defineAsAll(Job job) {
        define(job, key -> Literal.TrueLiteral());
    }

    /** Defines the function for these changes, of which there are at most {@code events}. */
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
        long bits = Math.max(FEWEST_BITS, events * BITS_A_KEY);
        Column filter = events > MOST_FOR_A_FILTER
                ? functions.lit(null).cast("binary")
                : org.apache.spark.sql.Column$.MODULE$.internalFn(
                        "bloom_filter_agg",
                        CollectionConverters.asScala(List.of(
                                        functions.xxhash64(columns(key.stream().map(Job::column))),
                                        functions.lit(bits / BITS_AN_ITEM),
                                        functions.lit(bits)))
                                .toSeq());
        // The bounds stay in Spark's internal form, so that no conversion can move a bound.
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
            List<Literal> bounds = rounded(found.get(0, type), found.get(1, type), type);
            return new And(
                    new And(
                            new GreaterThanOrEqual(parts.get(ranged), bounds.get(0)),
                            new LessThanOrEqual(parts.get(ranged), bounds.get(1))),
                    test);
        });
    }

    /**
     * Spark writes a number into the code of the scan, so each new bound means new code, which starts out slow. A range
     * that is up to a quarter wider is mostly the same as last time.
     */
    static List<Literal> rounded(Object least, Object greatest, DataType type) {
        if (type instanceof LongType && least instanceof Long low && greatest instanceof Long high) {
            long fine = fineBits(high - low);
            return List.of(new Literal(low & ~fine, type), new Literal(high | fine, type));
        }
        if (type instanceof IntegerType && least instanceof Integer low && greatest instanceof Integer high) {
            int fine = (int) fineBits((long) high - low);
            return List.of(new Literal(low & ~fine, type), new Literal(high | fine, type));
        }
        return List.of(new Literal(least, type), new Literal(greatest, type));
    }

    /** The low bits that rounding may drop from a range of this width, which is unsigned. */
    private static long fineBits(long width) {
        return Math.max(1, Long.highestOneBit(width) >>> 3) - 1;
    }

    private static void define(Job job, Function<List<Expression>, Expression> test) {
        job.spark()
                .sessionState()
                .functionRegistry()
                .createOrReplaceTempFunction(FUNCTION, key -> test.apply(CollectionConverters.asJava(key)), "java_udf");
    }
}
