package dev.accrete.source.mysql;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Dialect;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The transactions that are in the binary log and not yet visible. Between those two moments each owns its GTID, or
 * counts as an ongoing anonymous transaction, and any account may read both.
 */
final class MySqlCommits {
    private MySqlCommits() {}

    static void await(MySqlConnection server, Duration limit) {
        // TiCDC sends only what is visible.
        if (server.endpoint().dialect() == Dialect.TIDB) {
            return;
        }
        Instant deadline = Instant.now().plus(limit);
        Set<String> named = new HashSet<>(owned(server));
        long seen = anonymous(server);
        // Commits end in the order of the log, so these have ended once the count has fallen by as many in all.
        long left = seen;
        while (left > 0 || !named.isEmpty()) {
            if (Instant.now().isAfter(deadline)) {
                throw AccreteException.broken(
                        "a read would miss a commit that " + server.endpoint() + " has logged and does not show yet",
                        "check its semisynchronous replicas; the read is tried again by itself");
            }
            server.execute("DO SLEEP(0.001)");
            named.retainAll(owned(server));
            long now = anonymous(server);
            left -= Math.max(0, seen - now);
            seen = now;
        }
    }

    /** The server prints them as uuid:7#thread:8#thread, with a comma between two servers' lists. */
    private static List<String> owned(MySqlConnection server) {
        return Arrays.stream(server.string("SELECT @@GLOBAL.gtid_owned").split("[:,\\s]+", -1))
                .filter(part -> part.contains("#"))
                .toList();
    }

    private static long anonymous(MySqlConnection server) {
        return server.query("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'", row -> row.getLong(2))
                .get(0);
    }
}
