package dev.accrete.capture.debezium;

import dev.accrete.core.text.Json;
import dev.accrete.core.text.StoredFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where capture resumes in Debezium's topics, as each mark stores it.
 *
 * @param offsets by topic/partition. They may be early, since {@code passed} tells what has been published
 * @param handled the latest events that were published and that no transaction counts
 * @param floor any such event up to here counts as handled too
 * @param rollbacks the server's count of XA rollbacks when it was last asked
 */
record Progress(
        int version,
        Map<String, Long> offsets,
        Frontier passed,
        List<Handled> handled,
        @Nullable Place floor,
        long rollbacks) {
    private static final int MOST_HANDLED = 50;

    /** {@code subject} is the table, or empty for a statement. */
    record Handled(Place place, String subject) {
        static Handled of(Event.Uncounted event) {
            return new Handled(
                    event.place(),
                    event instanceof Event.Truncate truncate
                            ? truncate.table().quoted()
                            : event instanceof Event.Stray stray ? stray.table().quoted() : "");
        }
    }

    static Progress startingAt(Map<String, Long> offsets) {
        return new Progress(StoredFormat.DEBEZIUM_PROGRESS.version(), offsets, Frontier.NONE, List.of(), null, 0);
    }

    static Progress read(String state) {
        StoredFormat.DEBEZIUM_PROGRESS.requireKnownIn(state, "the journal's last mark");
        return Json.read(state, Progress.class);
    }

    boolean hasHandled(Event.Uncounted event) {
        return (floor != null && !event.place().isAfter(floor)) || handled.contains(Handled.of(event));
    }

    Progress after(Event.Uncounted event) {
        List<Handled> latest = new ArrayList<>(handled);
        latest.add(Handled.of(event));
        Place lowest = latest.size() > MOST_HANDLED ? latest.remove(0).place : floor;
        return new Progress(version, offsets, passed, latest, lowest, rollbacks);
    }

    Progress after(Transactions.Transaction transaction) {
        Place place = transaction.place();
        return new Progress(version, offsets, passed.with(place), handled, floor == null ? place : floor, rollbacks);
    }

    Progress with(Map<String, Long> laterOffsets, long laterRollbacks) {
        return new Progress(version, laterOffsets, passed, handled, floor, laterRollbacks);
    }
}
