package dev.accrete.capture.mysql;

import dev.accrete.core.event.JournalEntry.Mark;
import dev.accrete.core.event.Witness;
import dev.accrete.source.mysql.Binlog;
import dev.accrete.source.mysql.Gtids;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.binlog.BinlogReader;
import java.util.Optional;

/** How capture goes on from its last mark, in the log that the server has now. */
sealed interface Resumption {
    Binlog.Place from();

    /** The log still has the mark. */
    record AtMark(Binlog.Place from) implements Resumption {}

    /** The mark's position means nothing here, but GTIDs show that no transaction is missed. */
    record ByGtids(Binlog.Place from, String gtids) implements Resumption {}

    /** Whatever lies between the mark and the log's end is lost. */
    record AfterGap(Binlog.Place from, String why) implements Resumption {}

    static Resumption of(Mark mark, String server, MySqlConnection connection, Binlog binlog) {
        Optional<String> gtids = Optional.ofNullable(mark.state());
        if (!server.equals(mark.server())) {
            return byGtids(
                    gtids.flatMap(binlog.gtids()::after),
                    binlog,
                    gtids.isEmpty()
                            ? "the source is another server now, and no GTIDs tell where its log goes on"
                            : "the source is another server now, which lacks transactions that were read, or has purged some that were not");
        }
        String purged = "the server purged a part of its binary log that had not been read";
        if (binlog.hasPurged(mark.position())) {
            return byGtids(gtids.flatMap(binlog.gtids()::startAfter), binlog, purged);
        }
        // GTIDs cannot help here: a restored server gives the numbers that it has lost to other transactions.
        if (binlog.find(mark.position()).isEmpty()
                || (mark.witness() != null && denies(mark.witness(), connection, binlog))) {
            return new AfterGap(
                    binlog.end(),
                    "the server's binary log is not the one that was read, as after a restore from a backup");
        }
        return binlog.find(mark.resume())
                .<Resumption>map(AtMark::new)
                .orElseGet(() -> new AfterGap(binlog.end(), purged));
    }

    private static Resumption byGtids(Optional<Gtids.Resume> resume, Binlog binlog, String whyNot) {
        return resume.<Resumption>map(found -> new ByGtids(found.from(), found.gtids()))
                .orElseGet(() -> new AfterGap(binlog.end(), whyNot));
    }

    /** Whether the log has something else in the witness's place. */
    private static boolean denies(Witness witness, MySqlConnection connection, Binlog binlog) {
        return !binlog.hasPurged(witness.at())
                && binlog.find(witness.at())
                        .filter(binlog::startsAnEvent)
                        .filter(place -> BinlogReader.timeAt(connection, place) == witness.time())
                        .isEmpty();
    }
}
