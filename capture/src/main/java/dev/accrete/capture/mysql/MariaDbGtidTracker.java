package dev.accrete.capture.mysql;

import com.github.shyiko.mysql.binlog.event.Event;
import dev.accrete.source.mysql.MariaDbProgress;
import dev.accrete.source.mysql.MariaDbState;
import dev.accrete.source.mysql.MariaDbState.Origin;
import dev.accrete.source.mysql.binlog.MariaDbGroup;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps MariaDB's GTIDs. A session can give its transaction any number, so a low one counts as a repeat only after a
 * failover, until the new log reaches the last transaction that was read.
 */
final class MariaDbGtidTracker implements GtidTracker {
    private final Map<Origin, Long> read;
    private final Map<Origin, Long> awaited;
    private @Nullable MariaDbGroup open;
    private boolean repeated;
    private boolean afterGap;

    MariaDbGtidTracker(String text) {
        MariaDbProgress progress = MariaDbProgress.parse(text);
        read = new HashMap<>(progress.read().numbers());
        awaited = new HashMap<>(progress.awaited().numbers());
    }

    @Override
    public void begin(Event event) {
        MariaDbGroup group = event.getData();
        Long last = awaited.get(group.origin());
        open = group;
        repeated = last != null && group.number() <= last;
        afterGap = last != null && group.number() > last + 1;
    }

    @Override
    public boolean isRepeated() {
        return repeated;
    }

    @Override
    public boolean followsAGap() {
        return afterGap;
    }

    @Override
    public void end() {
        if (open != null) {
            long number = open.number();
            read.merge(open.origin(), number, Math::max);
            awaited.computeIfPresent(open.origin(), (origin, last) -> number >= last ? null : last);
        }
        open = null;
        repeated = false;
        afterGap = false;
    }

    @Override
    public String text() {
        return new MariaDbProgress(new MariaDbState(read), new MariaDbState(awaited)).toString();
    }
}
