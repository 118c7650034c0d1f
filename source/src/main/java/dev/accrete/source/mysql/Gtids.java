package dev.accrete.source.mysql;

import java.time.Duration;
import java.util.Optional;
import java.util.function.LongPredicate;

/** What a server's GTIDs tell of its binary log. MySQL's and MariaDB's have little in common but their purpose. */
public sealed interface Gtids permits MySqlGtids, MariaDbGtids {
    /** Where capture goes on, and its state of GTIDs there. */
    record Resume(Binlog.Place from, String gtids) {}

    static Gtids of(MySqlConnection server) {
        return server.isMariaDb() ? new MariaDbGtids(server) : new MySqlGtids(server);
    }

    /** Tells this server's log from that of any server that it replicates with. */
    String serverIdentity();

    /** The transactions in all files before this place's file. Empty if the server has no GTIDs. */
    Optional<String> before(Binlog.Place place);

    /**
     * Where to resume on a promoted replica: the start of the last file that only the transactions that were read
     * precede. Empty if the replica lacks one of them, or has purged any other.
     */
    Optional<Resume> after(String read);

    /** The start of the log, if all that has been purged is exactly the transactions that were read. */
    Optional<Resume> startAfter(String read);

    /** Waits until a replica has all that this server has now, and says whether that came in time. */
    boolean awaitOn(MySqlConnection replica, Duration limit);

    /** Cuts a wait into parts of so many seconds, each of which is answered well within the limit for a query. */
    static boolean inParts(Duration limit, LongPredicate comesWithin) {
        long part = 10;
        for (long left = limit.toSeconds(); left > 0; left -= part) {
            if (comesWithin.test(Math.min(left, part))) {
                return true;
            }
        }
        return false;
    }
}
