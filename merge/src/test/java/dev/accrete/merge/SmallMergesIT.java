package dev.accrete.merge;

import static dev.accrete.merge.Copy.ROOMY;
import static dev.accrete.merge.Copy.SMALL;
import static dev.accrete.merge.Copy.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.MergeEngine;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.YamlReader;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.TableStatistics;
import dev.accrete.merge.small.Limits;
import dev.accrete.merge.small.SmallMerges;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sends the same events through a small merge and through merge.sql on Spark. */
class SmallMergesIT {
    @Test
    @Tag("long")
    void bothWaysGiveTheSameTableWithDeleteFiles() throws IOException {
        compareBothWays("shared_deletes", 1, List.of(), 2);
    }

    @Test
    void bothWaysGiveTheSameTableWithVectorsAndACompositeKey() throws IOException {
        compareBothWays("vectors", 2, List.of("text", "bytea", "date", "numeric(9,2)", "boolean"), 3);
    }

    private static void compareBothWays(String name, long seed, List<String> keyTypes, int format) throws IOException {
        Log log = new Log(job.lake(), name, seed, keyTypes, "{buckets: 2, format-version: " + format + "}");
        Copy small = new Copy(log, "_small");
        Copy spark = new Copy(log, "_spark");
        mergeSmall(log, small, 8);
        List<String> withIds = small.rowsWithIds();
        small.tidy();
        assertThat(small.total("data-files")).isEqualTo(2);
        assertThat(small.total("delete-files")).isZero();
        assertThat(small.rowsWithIds()).isEqualTo(withIds);
        mergeSmall(log, small, 2);

        // Each way meets the other's delete files, and then compacted files.
        log.change(60, false);
        small.mergeOnSpark();
        mergeSmall(log, small, 3);
        assertSame(log, small, spark);
        assertThat(Maintenance.compact(job, small.name, true)).isTrue();
        mergeSmall(log, small, 2);

        // Older files keep their narrower types and their buckets, in the base table and in the CDC table.
        log.change(60, true);
        Shape shape = log.code.contract().shape();
        Map<String, String> wider =
                Map.of("integer", "bigint", "real", "double precision", "numeric(9,2)", "numeric(20,2)");
        log.use(log.code
                .with(YamlReader.read("sink.yaml", "{buckets: 3, format-version: " + format + "}", Sink.class))
                .evolve(
                        Shape.of(
                                shape.columns().stream()
                                        .map(old -> new Column(
                                                old.name(), wider.getOrDefault(old.type(), old.type()), old.nullable()))
                                        .toList(),
                                shape.key()),
                        Map.of()));
        small.evolve();
        spark.evolve();
        small.mergeSmall();
        log.cdc().align(log.code.cdc(), column -> false);
        mergeSmall(log, small, 2);

        // Partitions now count as large, or the format has changed under its delete files.
        small.base()
                .iceberg()
                .updateProperties()
                .set(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, "1")
                .commit();
        mergeSmall(log, small, 2);
        small.base()
                .iceberg()
                .updateProperties()
                .set(TableProperties.FORMAT_VERSION, "3")
                .commit();
        mergeSmall(log, small, 2);
        small.tidy();
        assertSame(log, small, spark);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aTableThatIsTidiedAsItIsMergedKeepsFewFilesAndSnapshots(int format) throws IOException {
        Log log = new Log(job.lake(), "tidied_" + format, 9, List.of(), "{buckets: 1, format-version: " + format + "}");
        Copy small = new Copy(log, "_small");
        Copy spark = new Copy(log, "_spark");
        // A file too large to be joined with the later ones, so that its deletes have to be folded.
        log.insert(12_000);
        for (int merge = 1; merge <= 48; merge++) {
            mergeSmall(log, small, 1);
            if (merge % 8 == 0) {
                small.tidy();
                assertThat(small.total("data-files") + small.total("delete-files"))
                        .as("the large file, and up to three small ones of each kind")
                        .isLessThanOrEqualTo(7);
            }
        }

        assertThat(small.total("delete-files")).isPositive();
        for (Table table : List.of(small.base().iceberg(), log.cdc().iceberg())) {
            assertThat(table.snapshots()).hasSizeLessThanOrEqualTo(18);
            assertThat(table.currentSnapshot().allManifests(table.io())).hasSizeLessThanOrEqualTo(12);
            assertThat(TableStatistics.total(table, "total-data-files")).isLessThan(32);
        }
        assertSame(log, small, spark);
    }

    @Test
    void upkeepOnSparkForManyFilesLeavesTheLargeOnesAlone() throws IOException {
        Log log = new Log(job.lake(), "fragmented", 10, List.of(), "buckets: 1");
        Copy copy = new Copy(log, "_copy");
        log.insert(60_000);
        mergeSmall(log, copy, 1);
        List<String> large = copy.dataFiles().stream().map(DataFile::location).toList();
        for (int merge = 0; merge < 3; merge++) {
            log.change(10, false);
            copy.mergeSmall();
        }

        assertThat(Maintenance.compact(job, copy.name, false)).isTrue();
        assertThat(copy.dataFiles()).map(DataFile::location).hasSize(2).containsAll(large);
        assertThat(job.table(copy.name).count()).isEqualTo(log.rows.size());
    }

    @ParameterizedTest
    @CsvSource({
        "JAVA, format-version: 2",
        "JAVA, format-version: 3",
        "SPARK, format-version: 2",
        "SPARK, format-version: 3",
        "SPARK, copy-on-write: true"
    })
    void aFirstLoadIsNotSeenUntilTheLogOfItsTimeIsMergedIntoIt(MergeEngine engine, String sink) throws IOException {
        Log log = new Log(
                job.lake(), "loaded_" + engine + sink.replaceAll("\\W", ""), 11, List.of(), sink + "\nbuckets: 2");
        Copy reference = new Copy(log, "_reference");
        log.change(100, false);
        Position began = log.end;
        log.change(100, false);
        reference.mergeOnSpark();
        Copy loaded = new Copy(log, "_loaded", began, reference.dataFiles());
        log.change(100, false);
        log.keepLargeValues(log.insert(1));
        assertThat(loaded.rows()).isEmpty();

        assertThat(loaded.publish(engine).written()).isNotNull();

        reference.mergeOnSpark();
        assertThat(loaded.rows()).hasSize(log.rows.size()).isEqualTo(reference.rows());
        assertThat(loaded.base().watermark()).contains(loaded.watermark());
        assertThat(loaded.base().iceberg().refs()).containsOnlyKeys("main");
        assertThat(loaded.base().iceberg().snapshots()).hasSize(1);
    }

    @Test
    void aFirstLoadThatMissedALargeValueIsNotPublished() throws IOException {
        Log log = new Log(job.lake(), "missed", 12, List.of(), "buckets: 1");
        Copy reference = new Copy(log, "_reference");
        log.insert(2);
        reference.mergeSmall();
        Copy loaded = new Copy(log, "_loaded", log.end, reference.dataFiles());
        // The read may have found, under the first key, the row that came there last.
        log.log(RowEvent.Operation.DELETE, Map.of("key.0", 0L), List.of());
        log.log(RowEvent.Operation.INSERT, Map.of("key.0", 70L), List.of("body"));
        log.log(RowEvent.Operation.DELETE, Map.of("key.0", 70L), List.of());
        log.log(RowEvent.Operation.INSERT, Map.of("key.0", 71L), List.of("body"));
        log.log(RowEvent.Operation.INSERT, Map.of("key.0", 0L, "body", "another row's"), List.of());
        log.commit();

        assertThat(loaded.publish(MergeEngine.JAVA).written()).isNull();
        assertThat(loaded.publish(MergeEngine.SPARK).written()).isNull();
        assertThat(loaded.base().watermark()).isEmpty();
    }

    @Test
    void aBacklogTooLargeForMemoryIsMergedInSlicesThatEachAreAStateOfTheSource() throws IOException {
        Log log = new Log(job.lake(), "sliced", 13, List.of(), "buckets: 2");
        log.onePartition = true;
        Copy small = new Copy(log, "_small");
        Copy spark = new Copy(log, "_spark");
        Map<Position, Long> rowsAt = new HashMap<>();
        for (int transaction = 0; transaction < 12; transaction++) {
            log.change(20, true);
            rowsAt.put(log.end, (long) log.rows.size());
        }
        log.change(400, true);
        SmallMerges tight = new SmallMerges(new Limits(ROOMY.events(), 60_000, ROOMY.keyBytes(), ROOMY.files()));

        small.lost += small.offer(tight, MergeEngine.AUTO).orElseThrow().lost();

        Table table = small.base().iceberg();
        assertThat(table.snapshots())
                .filteredOn(snapshot -> snapshot.parentId() != null)
                .hasSizeGreaterThan(1)
                .allSatisfy(snapshot -> assertThat(
                                Long.parseLong(snapshot.summary().get("total-records"))
                                        - Long.parseLong(snapshot.summary().get("total-position-deletes")))
                        .isEqualTo(rowsAt.get(Json.read(snapshot.summary().get("accrete.watermark"), Watermark.class)
                                .position())));
        assertThat(small.offer(tight, MergeEngine.AUTO))
                .as("the last transaction is too large")
                .isEmpty();
        small.mergeOnSpark();
        assertSame(log, small, spark);
    }

    private static void mergeSmall(Log log, Copy copy, int times) throws IOException {
        for (int i = 0; i < times; i++) {
            log.change(100, true);
            copy.mergeSmall();
        }
    }

    private static void assertSame(Log log, Copy small, Copy spark) {
        spark.mergeOnSpark();
        assertThat(small.rows()).hasSize(log.rows.size()).isEqualTo(spark.rows());
        assertThat(small.lost).isPositive().isEqualTo(spark.lost);
    }

    @Test
    void whatIsLargeIsLeftToSparkUnlessItIsForcedAndFitsInMemory() throws IOException {
        Log log = new Log(job.lake(), "large", 3, List.of(), "buckets: 1");
        Copy copy = new Copy(log, "_copy");
        mergeSmall(log, copy, 1);
        Watermark before = copy.watermark();
        log.change(100, false);
        SmallMerges few = new SmallMerges(new Limits(50, ROOMY.eventBytes(), ROOMY.keyBytes(), ROOMY.files()));

        assertThat(copy.offer(few, MergeEngine.AUTO)).isEmpty();
        assertThat(copy.offer(
                        new SmallMerges(new Limits(ROOMY.events(), 1000, ROOMY.keyBytes(), ROOMY.files())),
                        MergeEngine.JAVA))
                .isEmpty();
        assertThat(copy.offer(
                        new SmallMerges(new Limits(ROOMY.events(), ROOMY.eventBytes(), 100, ROOMY.files())),
                        MergeEngine.JAVA))
                .isEmpty();
        assertThat(copy.base().watermark()).contains(before);
        assertThat(copy.offer(few, MergeEngine.JAVA)).isPresent();
    }

    @Test
    void whatIsNotSimpleIsLeftToSpark() throws IOException {
        Log floats = new Log(job.lake(), "floats", 4, List.of("real"), "buckets: 1");
        Log rewritten = new Log(job.lake(), "rewritten", 5, List.of(), "copy-on-write: true");
        Log noKey = new Log(job.lake(), "no_key", 6, List.of(), "buckets: 1");
        Log noRow = new Log(job.lake(), "no_row", 7, List.of(), "buckets: 1");
        noKey.log(RowEvent.Operation.INSERT, Map.of("key.0", Long.MAX_VALUE), List.of());
        noRow.log(RowEvent.Operation.UPDATE, Map.of("key.0", -7L), List.of("body"));
        for (Log log : List.of(floats, rewritten, noKey, noRow)) {
            Copy copy = new Copy(log, "_copy");
            log.change(5, false);

            assertThat(copy.offer(SMALL, MergeEngine.JAVA)).as("%s", copy.name).isEmpty();
            assertThat(copy.total("data-files")).isZero();
        }
    }

    @Test
    void aKeyThatTwoRowsShareForAMomentIsFollowedAndOneThatTheyKeepSharingIsRefused() throws IOException {
        Log log = new Log(
                job.lake(), "unenforced", 14, List.of("bytea", "date"), "{buckets: 1, key: [key.0, key.1, key.2]}");
        Copy small = new Copy(log, "_small");
        Copy spark = new Copy(log, "_spark");
        mergeSmall(log, small, 2);
        assertSame(log, small, spark);
        List<String> before = small.rows();
        Map<String, Object> twin = new HashMap<>(log.rows.values().iterator().next());
        twin.put("body", "a twin");
        log.log(RowEvent.Operation.INSERT, twin, List.of());
        log.commit();

        assertThat(small.offer(SMALL, MergeEngine.JAVA)).isEmpty();
        assertThat(BaseTableWrites.merge(job, small.request(MergeEngine.SPARK)).badKey())
                .isEqualTo("several rows have the same key [key.0, key.1, key.2]");

        log.log(RowEvent.Operation.DELETE, twin, List.of());
        log.commit();
        assertThat(small.offer(SMALL, MergeEngine.JAVA)).isEmpty();
        small.mergeOnSpark();
        assertThat(small.rows()).isEqualTo(before);
    }

    @Test
    void aValueThatCannotBeReadFailsBothWaysAndIsNotStoredAsNull() throws IOException {
        Log log = new Log(job.lake(), "unreadable", 9, List.of(), "buckets: 1");
        Copy copy = new Copy(log, "_copy");
        log.log(RowEvent.Operation.INSERT, Map.of("key.0", 1L, "a date", "01/02/2027"), List.of());
        log.commit();

        for (Runnable merge : List.<Runnable>of(copy::mergeSmall, copy::mergeOnSpark)) {
            assertThatThrownBy(merge::run)
                    .extracting(failure -> AccreteException.from(failure, "").getMessage())
                    .asString()
                    .startsWith("column a date has a value that cannot be read");
        }
        assertThat(copy.total("records")).isZero();
    }

    @Test
    void aMergeThatAnotherHasOvertakenCommitsNothing() throws IOException {
        Log log = new Log(job.lake(), "overtaken", 8, List.of(), "buckets: 1");
        Copy copy = new Copy(log, "_copy");
        log.change(50, false);
        BaseTable stale = copy.base();
        MergeRequests.Merge request = copy.request(MergeEngine.AUTO);
        copy.mergeSmall();

        assertThatThrownBy(() -> SMALL.merge(stale, log.cdc(), request, () -> {}))
                .isInstanceOf(ValidationException.class);
        assertThat(copy.total("records")).isEqualTo(log.rows.size());
    }
}
