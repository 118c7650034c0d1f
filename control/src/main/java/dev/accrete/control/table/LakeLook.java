package dev.accrete.control.table;

import dev.accrete.control.status.StoredState;
import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.generate.ProjectTable;
import dev.accrete.lake.CdcTable;
import dev.accrete.lake.Lake;
import java.util.Optional;
import org.apache.iceberg.Table;

/**
 * What monitoring saw of a table in the lake. It is kept while the table is idle, to spare the catalog.
 *
 * @param rests how often the table had come to rest before the look
 * @param tail its last events in Kafka before the look
 */
record LakeLook(
        long rests, JournalEntry.Tail tail, StoredState stored, boolean hasTail, long lastEventTime, long rawEvents) {

    static LakeLook take(Lake lake, ProjectTable table, long rests, JournalEntry.Tail tail) {
        Optional<Table> found = lake.find(table.cdc().name());
        Optional<CdcTable> cdc = found.map(CdcTable::new);
        return new LakeLook(
                rests,
                tail,
                StoredState.of(table, lake.find(table.lakeName()), found),
                cdc.filter(events -> events.hasReceived(tail)).isPresent(),
                cdc.map(CdcTable::lastEventTime).orElse(0L),
                cdc.map(CdcTable::rawEvents).orElse(0L));
    }

    /** For a table at rest. Only its own steps write to the lake, and Flink when there are events. */
    boolean isStillTrue(long restsNow, JournalEntry.Tail tailNow) {
        return hasTail && rests == restsNow && tail.equals(tailNow);
    }
}
