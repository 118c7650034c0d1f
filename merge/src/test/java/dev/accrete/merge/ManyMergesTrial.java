package dev.accrete.merge;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.lake.Lake;
import dev.accrete.source.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two readers on a table that has had 2,000 small merges. scripts/test-readers runs it. */
class ManyMergesTrial {
    private static final int MERGES = 2_000;
    private static final List<String> COLUMNS = List.of("key.0", "a bigint", "body", "notes");
    private static final String READER = """
            import sys
            from pyiceberg.table import StaticTable
            for row in StaticTable.from_metadata(sys.argv[1]).scan(selected_fields=tuple(sys.argv[2:])).to_arrow().to_pylist():
                print("|".join("null" if row[name] is None else str(row[name]) for name in sys.argv[2:]))
            """;

    private static String line(Function<String, Object> row) {
        return COLUMNS.stream().map(row).map(String::valueOf).collect(joining("|"));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void sparkAndPyIcebergGetTheSourcesRows(int format) throws IOException {
        Log log = new Log(
                Copy.job.lake(), "many_" + format, format, List.of(), "{buckets: 1, format-version: " + format + "}");
        Copy copy = new Copy(log, "_copy");
        log.insert(12_000);
        for (int merge = 1; merge <= MERGES; merge++) {
            log.change(10, true);
            copy.mergeSmall();
            // The last merges stay as they were written.
            if (merge % 16 == 8) {
                copy.tidy();
            }
        }
        List<String> source =
                log.rows.values().stream().map(row -> line(row::get)).sorted().toList();
        List<String> command = new ArrayList<>(List.of(
                System.getenv("READER_PYTHON"),
                "-c",
                READER,
                Lake.metadataLocation(copy.base().iceberg())));
        command.addAll(COLUMNS);

        Program python = Program.run(command, Path.of("."), Map.of(), "", Duration.ofMinutes(2));

        assertThat(copy.total("delete-files")).isPositive();
        assertThat(python.out().lines().sorted().toList()).as(python.error()).isEqualTo(source);
        assertThat(Copy.job.table(copy.name).collectAsList().stream()
                        .map(row -> line(row::getAs))
                        .sorted()
                        .toList())
                .isEqualTo(source);
    }
}
