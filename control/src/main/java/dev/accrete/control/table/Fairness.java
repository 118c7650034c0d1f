package dev.accrete.control.table;

import dev.accrete.core.schema.TableId;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;

/** Shares the controller out among tables, of which thousands may want the same thing at once. */
public final class Fairness {
    /** Of those that read the source or rewrite a table, so that the other tables keep merging. */
    private static final int LONG_JOBS = 2;

    private static final Duration BETWEEN_ANY_POLLS = Duration.ofMillis(25);

    private final Set<TableId> admitted = new HashSet<>();
    /** Those that have read the source, and do not merge until they have used that, go before the others. */
    private final Set<TableId> finishing = new LinkedHashSet<>();

    private final Set<TableId> starting = new LinkedHashSet<>();
    private final Set<TableId> polling = new HashSet<>();

    /** Puts the table in line for a long job unless it is there, and says whether it may begin. */
    synchronized boolean join(TableId table, boolean toFinish) {
        if (!hasTurn(table)) {
            (toFinish ? finishing : starting).add(table);
            admit();
        }
        return hasTurn(table);
    }

    synchronized boolean hasTurn(TableId table) {
        return admitted.contains(table);
    }

    private void admit() {
        while (admitted.size() < LONG_JOBS && !(finishing.isEmpty() && starting.isEmpty())) {
            TableId next =
                    (finishing.isEmpty() ? starting : finishing).iterator().next();
            finishing.remove(next);
            starting.remove(next);
            admitted.add(next);
        }
    }

    /** Notes what the table waits for after a step. A turn lasts for one step, whether that used it or not. */
    synchronized void stepped(TableId table, Step.Next next) {
        if (next != Step.Next.TURN && admitted.remove(table)) {
            admit();
        }
        if (next == Step.Next.WAIT || next == Step.Next.RELOAD) {
            polling.add(table);
        } else {
            polling.remove(table);
        }
    }

    /** The wanted pause, or a longer one if so many tables poll that they would crowd out the work they wait for. */
    synchronized Duration pause(Duration wanted) {
        Duration fair = BETWEEN_ANY_POLLS.multipliedBy(polling.size());
        return fair.compareTo(wanted) > 0 ? fair : wanted;
    }

    public synchronized void keepOnly(Set<TableId> tables) {
        Stream.of(admitted, finishing, starting, polling).forEach(some -> some.retainAll(tables));
        admit();
    }
}
