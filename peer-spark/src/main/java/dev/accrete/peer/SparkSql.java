package dev.accrete.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import org.apache.spark.sql.SparkSession;

/** Answers each line of SQL with a line of rows. Its settings are system properties. */
public final class SparkSql {
    private SparkSql() {}

    public static void main(String[] arguments) throws IOException {
        try (SparkSession spark = SparkSession.builder().getOrCreate()) {
            new BufferedReader(new InputStreamReader(System.in, UTF_8))
                    .lines()
                    .forEach(sql -> System.out.println(spark.sql(sql).collectAsList()));
        }
    }
}
