package dev.accrete.merge;

import dev.accrete.core.AccreteException;
import dev.accrete.engine.rpc.Request;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ParsedStatement;
import org.jspecify.annotations.Nullable;
import scala.collection.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** A person's SQL over the lake. It may only read: a write would make a base table differ from its source. */
final class Queries {
    private static final Pattern READS = Pattern.compile("(Show|Describe).*");
    private static final Set<String> HIDDEN_WRITES =
            Set.of("Call", "CompoundBody", "UnresolvedExecuteImmediate", "InsertIntoDir");

    private Queries() {}

    static Request.Done run(Job job, String sql, Consumer<Object> lines) throws Exception {
        try {
            LogicalPlan plan = job.spark().sessionState().sqlParser().parsePlan(sql);
            if (plan.exists(Queries::writes)) {
                throw AccreteException.usage("query only reads", "use SELECT, SHOW, DESCRIBE or EXPLAIN");
            }
            Dataset<Row> result = job.spark().sql(sql);
            Iterator<Row> rows = result.toLocalIterator();
            lines.accept(result.columns());
            rows.forEachRemaining(row -> lines.accept(CollectionConverters.asJava(row.toSeq()).stream()
                    .map(Queries::plain)
                    .toList()));
            return new Request.Done();
        } catch (Exception e) {
            if (e instanceof SparkThrowable told && told.getCondition() != null) {
                throw AccreteException.usage(
                        String.valueOf(e.getMessage())
                                .replaceFirst("(?s)( SQLSTATE: |;\n).*", "")
                                .strip(),
                        "correct the SQL; `accrete status` lists the tables");
            }
            throw e;
        }
    }

    private static boolean writes(LogicalPlan node) {
        String name = node.getClass().getSimpleName();
        boolean acts = node instanceof Command || node instanceof ParsedStatement || HIDDEN_WRITES.contains(name);
        return acts && !READS.matcher(name).matches() && !name.equals("ExplainCommand");
    }

    /** Turns a value of Spark's into one that JSON can carry without loss. */
    static @Nullable Object plain(@Nullable Object value) {
        if (value == null
                || value instanceof Boolean
                || value instanceof Integer
                || value instanceof Long
                || value instanceof Short
                || value instanceof Byte) {
            return value;
        }
        if (value instanceof Double || value instanceof Float) {
            return Double.isFinite(((Number) value).doubleValue())
                    ? Double.valueOf(value.toString())
                    : value.toString();
        }
        if (value instanceof BigDecimal number) {
            return number.toPlainString();
        }
        if (value instanceof byte[] bytes) {
            return "0x" + HexFormat.of().formatHex(bytes);
        }
        if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
        }
        if (value instanceof Seq<?> list) {
            return CollectionConverters.asJava(list).stream()
                    .map(Queries::plain)
                    .toList();
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        if (value instanceof scala.collection.Map<?, ?> map) {
            CollectionConverters.asJava(map).forEach((key, item) -> fields.put(String.valueOf(key), plain(item)));
        } else if (value instanceof Row row) {
            IntStream.range(0, row.size()).forEach(i -> fields.put(row.schema().fieldNames()[i], plain(row.get(i))));
        } else {
            return value.toString();
        }
        return fields;
    }
}
