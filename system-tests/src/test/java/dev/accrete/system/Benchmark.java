package dev.accrete.system;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.control.project.TextFiles;
import dev.accrete.core.text.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.assertj.core.util.Throwables;
import picocli.CommandLine;

@CommandLine.Command(
        name = "scripts/benchmark",
        mixinStandardHelpOptions = true,
        description = "Figures go to stdout, and each run to stderr.")
final class Benchmark implements Runnable {
    @CommandLine.Option(
            names = "--only",
            paramLabel = "NAME",
            description = "Measure this figure, and those that come with it.")
    private List<String> only = List.of();

    @CommandLine.Option(names = "--quick", description = "The first four parts, once, at a tenth of the size.")
    private boolean quick;

    @CommandLine.Option(names = "--json", paramLabel = "FILE", description = "Write the figures here too.")
    private Path json;

    @CommandLine.Option(names = "--rows", description = "Rows and events, in place of 5 million.")
    private Long rows;

    @CommandLine.Option(names = "--tables", description = "The size of the fleet (default: ${DEFAULT-VALUE}).")
    private int tables = 1_000;

    @CommandLine.Option(names = "--minutes", description = "Of each steady run (default: ${DEFAULT-VALUE}).")
    private int minutes = 10;

    @CommandLine.Option(names = "--merges", description = "For upkeep_files (default: ${DEFAULT-VALUE}).")
    private int merges = 500;

    @CommandLine.Option(names = "--runs", description = "Runs to take the median of, in place of three.")
    private Integer runs;

    @CommandLine.Option(names = "--java-option", description = "For each of Accrete's engines, such as a profiler's.")
    private List<String> javaOptions = List.of();

    @CommandLine.Spec
    private CommandLine.Model.CommandSpec command;

    private record Part(List<String> figures, Consumer<Bench> measure) {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmark()).execute(arguments));
    }

    @Override
    public void run() {
        Duration steady = Duration.ofMinutes(quick ? 1 : minutes);
        List<Part> parts = List.of(
                new Part(
                        List.of("steady_speedup", "steady_read", "steady_read_compacted", "memory_gib"),
                        bench -> new Steady(bench, steady).onMySql()),
                new Part(List.of("stream_speedup"), bench -> new Throughput(bench).backlog()),
                new Part(
                        List.of("bootstrap_speedup", "bootstrap_over_spark"),
                        bench -> new Throughput(bench).bootstrap()),
                new Part(List.of("merge_speedup", "merge_speedup_cold"), bench -> new Merges(bench).speedup()),
                new Part(List.of("merge_growth", "backfill_growth"), bench -> new Merges(bench).growth()),
                new Part(List.of("first_sync_seconds"), bench -> new ManyTables(bench, tables).first()),
                new Part(
                        List.of("capture_p99_seconds", "freshness_p95_seconds", "evolution_seconds"),
                        bench -> new Latency().measure(bench)),
                new Part(
                        List.of(
                                "idle_cpu_seconds",
                                "idle_cpu_seconds_with_flink",
                                "fleet_merges_per_minute",
                                "fleet_seconds"),
                        bench -> new ManyTables(bench, tables).fleet()),
                new Part(List.of("upkeep_files"), bench -> new Merges(bench).upkeep(merges)),
                new Part(List.of("large_memory_gib"), bench -> new Throughput(bench).large()),
                new Part(List.of("partition_cost", "history_cost"), bench -> new Steady(bench, steady).costs()),
                new Part(List.of("steady_speedup_postgres"), bench -> new Steady(bench, steady).onPostgres()),
                new Part(List.of("steady_speedup_mariadb"), bench -> new Steady(bench, steady).onMariaDb()),
                new Part(List.of("steady_speedup_debezium"), bench -> new Steady(bench, steady).throughDebezium()));
        List<String> names =
                parts.stream().flatMap(part -> part.figures.stream()).toList();
        if (!names.containsAll(only)) {
            throw new CommandLine.ParameterException(
                    command.commandLine(), "--only takes one of " + String.join(", ", names));
        }
        Bench bench = new Bench(
                requireNonNullElse(rows, quick ? 500_000L : 5_000_000L),
                requireNonNullElse(runs, quick ? 1 : 3),
                javaOptions);
        List<Part> failed = new ArrayList<>();
        for (Part part : only.isEmpty() && quick ? parts.subList(0, 4) : parts) {
            if (only.isEmpty() || !Collections.disjoint(only, part.figures)) {
                try {
                    measure(part, bench);
                } catch (RuntimeException | AssertionError e) {
                    // The other parts are hours of work, and need nothing of this one.
                    System.err.println(Throwables.getStackTrace(e));
                    part.figures.forEach(bench.figures::remove);
                    failed.add(part);
                }
                if (json != null) {
                    TextFiles.write(json.toAbsolutePath(), Json.write(bench.figures) + "\n", false);
                }
            }
        }
        assertThat(failed)
                .as("the parts that failed")
                .flatExtracting(Part::figures)
                .isEmpty();
    }

    private static void measure(Part part, Bench bench) {
        System.err.printf(
                Locale.ROOT, "%s took %.0f seconds%n", part.figures, Bench.seconds(() -> part.measure.accept(bench)));
        part.figures.forEach(name -> System.out.printf(Locale.ROOT, "%-28s%8.2f%n", name, bench.figures.get(name)));
    }
}
