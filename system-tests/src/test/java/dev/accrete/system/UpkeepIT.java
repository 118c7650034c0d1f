package dev.accrete.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.accrete.lake.LocalFileIO;
import dev.accrete.lake.TableStatistics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class UpkeepIT extends OnSharedProject {
    private static final String ERASED = "a-value-to-erase";

    /** Parquet and Avro files are compressed, so they are read as what they are. */
    private static String content(Path file) {
        try {
            String name = file.toString();
            if (name.endsWith(".parquet")) {
                Schema note = new Schema(Types.NestedField.optional(3, "note", Types.StringType.get()));
                try (CloseableIterable<Object> rows = Parquet.read(org.apache.iceberg.Files.localInput(name))
                        .project(note)
                        .createReaderFunc(stored -> GenericParquetReaders.buildReader(note, stored))
                        .build()) {
                    return StreamSupport.stream(rows.spliterator(), false)
                            .map(String::valueOf)
                            .collect(joining());
                }
            }
            if (name.endsWith(".avro")) {
                try (var entries = new DataFileReader<Object>(file.toFile(), new GenericDatumReader<>())) {
                    return StreamSupport.stream(entries.spliterator(), false)
                            .map(String::valueOf)
                            .collect(joining());
                }
            }
            return Files.readString(file, ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<Path> files() {
        return Stream.of(source.base(), source.cdc())
                .flatMap(table -> StreamSupport.stream(
                        new LocalFileIO().listPrefix(table.location()).spliterator(), false))
                .map(file -> Path.of(file.location().substring(LocalFileIO.SCHEME.length())))
                .toList();
    }

    private List<String> places() {
        return Stream.concat(
                        files().stream()
                                .filter(file -> content(file).contains(ERASED))
                                .map(file -> file.toString().replaceFirst(".*\\.", "")),
                        Stream.of("topic")
                                .filter(topic -> new Topics(source.accrete)
                                        .content("." + source.name + ".")
                                        .contains(ERASED)))
                .toList();
    }

    @Test
    void aDeletedRowIsErasedFromEveryTopicFileAndSnapshot() {
        source.sink("buckets: 1")
                .onboard(TABLE, ROWS)
                .sync("INSERT INTO t VALUES (4, 4, '" + ERASED + "')")
                .sync("DELETE FROM t WHERE id = 4");
        assertThat(places()).contains("parquet", "avro", "topic");
        source.sink("buckets: 1\nerase-within: 80s");
        // A file can go while it is being read.
        await().atMost(Accrete.PATIENCE)
                .pollInterval(Duration.ofSeconds(5))
                .ignoreExceptions()
                .until(this::places, List::isEmpty);
        source.sink("buckets: 1").sync("UPDATE t SET n = 5").assertCurrent();
    }

    @Test
    void aTableThatIsMergedOftenIsTidiedAsItGoes() {
        source.sink("buckets: 1").onboard(TABLE, ROWS);
        for (int merge = 1; merge <= 10; merge++) {
            source.sync("UPDATE t SET n = " + merge + " WHERE id = 1");
        }

        source.assertCurrent();
        assertThat(TableStatistics.total(source.base(), "total-data-files")).isLessThanOrEqualTo(8);
    }

    @Test
    void upkeepKeepsWhatAHoldNeedsAndRemovesOrphans() throws IOException {
        List<String> before = source.sink("job: apart")
                .onboard(TABLE, ROWS)
                .sync("UPDATE t SET n = 1")
                .rows();
        source.sync("ALTER TABLE t DROP n", "UPDATE t SET note = 'while held'");
        Path orphan = Files.writeString(files().get(0).resolveSibling("orphan.txt"), "left by a write that failed");
        Files.setLastModifiedTime(orphan, FileTime.from(Instant.now().minus(Duration.ofDays(2))));
        source.sink("job: apart\nerase-within: 8s").accrete.succeed("maintain", source.name);

        assertThat(source.assertHeld("drop-column", before).status().erasureRisk())
                .contains("erase-within 8s is at risk");
        assertThat(source.base().currentSnapshot().summary()).containsEntry("total-delete-files", "0");
        assertThat(Rows.column(source.cdc(), "note")).containsExactly("while held", "while held", "while held");
        assertThat(orphan).doesNotExist();
        source.sink("").approve("drop-column", "n").sync().assertCurrent();
    }
}
