package dev.accrete.merge;

import static dev.accrete.merge.Copy.SMALL;
import static dev.accrete.merge.Copy.job;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.Versions;
import dev.accrete.core.settings.MergeEngine;
import dev.accrete.engine.MergeRequests;
import dev.accrete.lake.BaseTable;
import dev.accrete.lake.HistoryTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.TableProperties;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Sends the same events both ways, into tables that keep their deletes and into history tables. Spark's second write is copy-on-write. */
@Tag("long")
class PastRowsIT {
    private static List<String> text(Dataset<Row> rows) {
        return rows.toJSON().collectAsList().stream().sorted().toList();
    }

    @Test
    void aDeletedRowStaysWithItsLastValues() throws IOException {
        Log log = new Log(job.lake(), "kept", 21, List.of(), "{buckets: 1, deletes: keep}");
        Copy small = new Copy(log, "_small");
        Copy spark = new Copy(log, "_spark");
        for (int merge = 1; merge <= 4; merge++) {
            log.time = merge * 1000L;
            log.change(200, true);
            small.mergeSmall();
            if (merge % 2 == 0) {
                spark.mergeOnSpark();
                copyOnWrite(spark.base());
            }
        }

        assertThat(small.rows()).isEqualTo(spark.rows());
        assertThat(job.live(small.name).count()).isEqualTo(log.rows.size());
        assertThat(job.table(small.name)
                        .where("_accrete_deleted_at IS NOT NULL")
                        .selectExpr("count(*) = count(body)", "count(DISTINCT _accrete_deleted_at)")
                        .first())
                .hasToString("[true,4]");
    }

    private static void copyOnWrite(BaseTable table) {
        table.iceberg()
                .updateProperties()
                .set(TableProperties.MERGE_MODE, "copy-on-write")
                .commit();
    }

    private static BaseTable history(Copy copy) {
        return HistoryTable.find(job.lake(), copy.name).orElseThrow().stored();
    }

    private static MergeRequests.AppendHistory append(Copy copy) {
        return new MergeRequests.AppendHistory(
                copy.request(history(copy).watermark().orElseThrow().position(), MergeEngine.AUTO)
                        .changes(),
                copy.watermark(),
                MergeEngine.AUTO);
    }

    @Test
    void aHistoryHasTheRowsOfEveryMoment() throws IOException {
        Log log = new Log(job.lake(), "versions", 22, List.of(), "{buckets: 2, history: true}");
        Copy small = new Copy(log, "_small");
        Copy spark = new Copy(log, "_spark");
        log.change(100, false);
        for (Copy copy : List.of(small, spark)) {
            copy.mergeSmall();
            HistoryTable.create(job.lake(), copy.base());
            HistoryWrites.reconcile(job, new MergeRequests.ReconcileHistory(copy.name, copy.watermark(), null));
        }
        Map<Long, List<String>> states = new TreeMap<>(Map.of(0L, small.rows()));
        // Two transactions share a time, later the clock is set back, and in the end each event has its own time.
        for (long time : new long[] {1000, 2000, 2000, 3000, 5000, 4000, 6000}) {
            log.time = time;
            log.tick = time == 6000 ? 1 : 0;
            log.change(150, true);
            small.mergeSmall();
            states.put(log.time, small.rows());
            if (time == 3000 || time == 6000) {
                assertThat(SMALL.appendHistory(history(small), log.cdc(), append(small), () -> {}))
                        .isPresent();
                assertThat(HistoryWrites.append(job, append(spark)).badKey()).isNull();
                copyOnWrite(history(spark));
            }
        }
        states.put(5000L, states.remove(4000L));

        Dataset<Row> versions = job.table(Versions.name(small.name));
        assertThat(text(versions)).isEqualTo(text(job.table(Versions.name(spark.name))));
        assertThat(versions.where("_accrete_valid_to < _accrete_valid_from").count())
                .isZero();
        states.forEach((time, rows) -> assertThat(text(versions.where(
                                "unix_millis(_accrete_valid_from) <= %1$d AND nvl(unix_millis(_accrete_valid_to) > %1$d, true)"
                                        .formatted(time))
                        .drop(Versions.VALID_FROM, Versions.VALID_TO, Versions.GAP, "_accrete_position")))
                .as("at %d", time)
                .isEqualTo(rows));
    }
}
