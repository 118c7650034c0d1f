package dev.accrete.capture.mysql;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.GtidEventData;
import com.github.shyiko.mysql.binlog.event.GtidTaggedEventData;
import org.jspecify.annotations.Nullable;

/** Keeps MySQL's GTID set. */
final class MySqlGtidTracker implements GtidTracker {
    private @Nullable GtidSet read;
    private @Nullable String open;
    private boolean repeated;

    /** {@code read} is the GTID set that was read so far, or null if that is not known. */
    MySqlGtidTracker(@Nullable String read) {
        this.read = read == null ? null : new GtidSet(read);
    }

    @Override
    public void begin(Event event) {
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

    @Override
    public boolean isRepeated() {
        return repeated;
    }

    @Override
    public void end() {
        if (read != null && open != null) {
            read.add(open);
        }
        open = null;
        repeated = false;
    }

    @Override
    public @Nullable String text() {
        return read == null ? null : read.toString();
    }
}
