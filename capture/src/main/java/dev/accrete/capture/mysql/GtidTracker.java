package dev.accrete.capture.mysql;

import com.github.shyiko.mysql.binlog.event.Event;
import org.jspecify.annotations.Nullable;

/** The transactions that capture has read, by which it finds its place in the log of a promoted replica. */
sealed interface GtidTracker permits MySqlGtidTracker, MariaDbGtidTracker {
    /** Takes the event that starts a transaction. */
    void begin(Event event);

    /** Whether the open transaction was read in another server's log. */
    boolean isRepeated();

    /** Whether the open transaction shows that this log lacks some that come before it, and that were not read. */
    default boolean followsAGap() {
        return false;
    }

    void end();

    /** Null if what was read is not known. */
    @Nullable
    String text();
}
