package dev.accrete.capture.postgres;

import dev.accrete.core.event.JournalEntry.Mark;
import dev.accrete.core.event.Witness;
import dev.accrete.source.postgres.Replication;
import java.util.Optional;

/** Decides whether a server's log goes on from capture's last mark, or is another history at the same addresses. */
final class Continuity {
    static final String RESTORED = "the server's log is not the one that was read, as after a restore from a backup";

    private Continuity() {}

    /**
     * Why it does not go on from there, as far as that shows without reading it.
     *
     * @param identity the {@link Replication#logIdentity} now
     * @param end the address of the log's end
     */
    static Optional<String> gap(Mark mark, String identity, Optional<Replication.Slot> slot, long end) {
        // Only the log's contents can show that a new timeline has all that was read on the old one.
        boolean sameLog = identity.equals(mark.server())
                || (mark.witness() != null && withoutTimeline(identity).equals(withoutTimeline(mark.server())));
        if (!sameLog) {
            return Optional.of("the source is another server or timeline now, or its publication was dropped");
        }
        if (slot.filter(found ->
                        !found.lost() && found.confirmed() <= mark.position().number())
                .isEmpty()) {
            return Optional.of(
                    identity.equals(mark.server())
                            ? "the replication slot was dropped, given up by the server or read by something else"
                            : "the source has failed over to a server that does not have the replication slot");
        }
        return end < mark.position().number() ? Optional.of(RESTORED) : Optional.empty();
    }

    private static String withoutTimeline(String identity) {
        return identity.replaceFirst("/[^/]*/", "/");
    }

    /**
     * Whether the log up to the mark ends as capture remembers it.
     *
     * @param confirmed the slot has only the transactions that commit here or later
     * @param found the last of those before the mark
     */
    static boolean agrees(Witness remembered, long confirmed, Optional<Witness> found) {
        return found.equals(Optional.of(remembered).filter(last -> last.at().number() >= confirmed));
    }
}
