package dev.accrete.capture.mysql;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.GtidEventData;
import com.github.shyiko.mysql.binlog.event.GtidTaggedEventData;
import org.jspecify.annotations.Nullable;

/** The transactions that capture has read, by which it finds its place in the log of a promoted replica. */
final class GtidTracker {
    private @Nullable GtidSet read;
    private @Nullable String open;
    private boolean repeated;

    /** {@code read} is the GTID set that was read so far, or null if that is not known. */
    GtidTracker(@Nullable String read) {
        this.read = read == null ? null : new GtidSet(read);
    }

    /** Takes the event that starts a transaction. */
    void begin(Event event) {
        Object data = event.getData();
        open = data instanceof GtidEventData plain
                ? plain.getMySqlGtid().toString()
                : data instanceof GtidTaggedEventData tagged
                        ? tagged.getMySqlGtid().toString()
                        : null;
        if (open == null || event.getHeader().getEventType() == EventType.ANONYMOUS_GTID) {
            // No other server could tell whether it has an anonymous transaction, so the set is no longer of use.
            read = null;
            open = null;
        }
        repeated = read != null && open != null && single(open).isContainedWithin(read);
    }

    private static GtidSet single(String gtid) {
        GtidSet set = new GtidSet("");
        set.add(gtid);
        return set;
    }

    /** Whether the open transaction was read in another server's log. */
    boolean isRepeated() {
        return repeated;
    }

    void end() {
        if (read != null && open != null) {
            read.add(open);
        }
        open = null;
        repeated = false;
    }

    @Nullable
    String text() {
        return read == null ? null : read.toString();
    }
}
