package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.state.Gap;
import dev.accrete.core.text.Json;
import dev.accrete.source.SqlConnection;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;

/** The accounts that a source's table had at some moments, against which its history table is checked. */
@SuppressWarnings("AvoidCommonTypeNames")
final class Moments {
    /** A moment is noted only this near to the next tick, in milliseconds, so that the writer stays busy. */
    private static final long LONGEST_WAIT = 100;

    private final NavigableMap<Instant, List<String>> accounts = new ConcurrentSkipListMap<>();

    /** The log's times are multiples of this, in milliseconds. */
    private final long tick;

    Moments(Dialect dialect) {
        tick = dialect == Dialect.MARIADB ? 1000 : 1;
    }

    /** For the table's only writer, between two of its transactions. */
    void note(SqlConnection session) {
        if (tick - System.currentTimeMillis() % tick > LONGEST_WAIT) {
            return;
        }
        List<String> rows = session.strings("SELECT concat(id, ' ', n) FROM t");
        Instant now = Instant.now();
        accounts.put(now, rows);
        // The next commit must not share this tick.
        while (System.currentTimeMillis() / tick <= now.toEpochMilli() / tick) {
            Thread.onSpinWait();
        }
    }

    /** The base table must have the accounts of one of the moments up to this time. */
    void assertOneOfThoseUntil(Instant time, Table base) {
        List<String> rows = Rows.records(base).stream()
                .map(row -> row.getField("id") + " " + row.getField("n"))
                .sorted()
                .toList();
        assertThat(accounts.headMap(time, true).values().stream()
                        .anyMatch(then -> then.stream().sorted().toList().equals(rows)))
                .as("a moment up to %s has the accounts %s", time, rows)
                .isTrue();
    }

    /** Returns how many moments it has checked: those since the first load that are in no gap. */
    int assertKnownTo(Table history) {
        List<Record> versions = Rows.records(history);
        Instant start = time(
                versions.stream()
                        .min(Comparator.comparing(row -> (String) row.getField("_accrete_position")))
                        .orElseThrow(),
                "_accrete_valid_from");
        List<Gap> gaps = List.of(Json.read(history.properties().get("accrete.gaps"), Gap[].class));
        List<Instant> known = accounts.keySet().stream()
                .filter(moment -> moment.isAfter(start)
                        && gaps.stream()
                                .noneMatch(gap -> !moment.isBefore(Instant.parse(gap.from()))
                                        && moment.isBefore(Instant.parse(gap.to()))))
                .toList();
        for (Instant moment : known) {
            assertThat(versions.stream()
                            .filter(row -> !time(row, "_accrete_valid_from").isAfter(moment)
                                    && time(row, "_accrete_valid_to").isAfter(moment))
                            .map(row -> row.getField("id") + " " + row.getField("n"))
                            .sorted())
                    .as(
                            "the history from %s, at %s, with the gaps %s; the next moment is %s",
                            start, moment, gaps, accounts.higherKey(moment))
                    .isEqualTo(accounts.get(moment).stream().sorted().toList());
        }
        return known.size();
    }

    private static Instant time(Record row, String column) {
        return row.getField(column) instanceof OffsetDateTime time ? time.toInstant() : Instant.MAX;
    }
}
