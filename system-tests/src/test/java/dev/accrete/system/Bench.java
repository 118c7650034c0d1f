package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.control.project.Project;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Json;
import dev.accrete.source.Folders;
import dev.accrete.source.ScratchServer;
import dev.accrete.source.mysql.ScratchMySql;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** What the benchmark's parts share: the source, the size, and the figures so far. */
final class Bench {

    /** Every side of every comparison publishes this often. */
    static final String INTERVAL = "10s";

    final ScratchMySql mysql = Shared.mysql(
            "--innodb-buffer-pool-size=4G",
            "--innodb-redo-log-capacity=2G",
            "--innodb-doublewrite=OFF",
            "--table-open-cache=8000");
    final long rows;
    final int runs;
    final Map<String, Double> figures = new LinkedHashMap<>();
    private final List<String> javaOptions;

    Bench(long rows, int runs, List<String> javaOptions) {
        this.rows = rows;
        this.runs = runs;
        this.javaOptions = javaOptions;
    }

    /** The rows of the table that the steady case and the backlog start from. */
    long loadedRows() {
        return rows * 2 / 5;
    }

    Accrete project(String mergeInterval, String commitInterval) {
        return project(mysql, mergeInterval, commitInterval);
    }

    Accrete project(ScratchServer server, String mergeInterval, String commitInterval) {
        return Accrete.on(server, settings(mergeInterval, commitInterval));
    }

    String settings(String mergeInterval, String commitInterval) {
        return "merge-interval: " + mergeInterval + "\ncommit-interval: " + commitInterval
                + "\nengines: {idle: 2m, java-options: " + Json.write(javaOptions) + "}\n";
    }

    /** Shows each run, and returns their median. */
    static double median(String what, List<Double> runs) {
        System.err.println(what + ": "
                + runs.stream()
                        .map(value -> String.format(Locale.ROOT, "%.2f", value))
                        .collect(Collectors.joining(", ")));
        return percentile(runs, 0.5);
    }

    double median(String what, DoubleSupplier run) {
        return median(what, DoubleStream.generate(run).limit(runs).boxed().toList());
    }

    /** The seconds that a warm Spark takes to read every value. */
    double scan(PlainSpark spark, String which, TableName table) {
        Runnable scan = () -> spark.sql("SELECT sum(hash(*)) FROM lake." + table);
        scan.run();
        return median("a scan, " + which + ", seconds", () -> seconds(scan));
    }

    static double percentile(List<Double> values, double share) {
        return values.stream().sorted().toList().get((int) Math.ceil(share * values.size()) - 1);
    }

    static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    /** Returns what puts the folder back as it is now, at the same path, which Iceberg's files name. */
    static Runnable keep(Path folder) {
        String kept = folder + ".kept";
        assertThat(Accrete.execute(folder, List.of("cp", "-a", folder.toString(), kept))
                        .exitCode())
                .isZero();
        return () -> {
            Folders.discard(folder);
            assertThat(Accrete.execute(folder.getParent(), List.of("cp", "-a", kept, folder.toString()))
                            .exitCode())
                    .isZero();
        };
    }

    static Map<String, String> catalog(Accrete accrete) {
        return Project.open(accrete.root).catalog();
    }
}
