package dev.accrete.source.mysql;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Dialect;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * The transactions that are in the binary log and not yet visible. On MySQL, between those two moments each owns its GTID, or
 * counts as an ongoing anonymous transaction, and any account may read both.
 */
final class MySqlCommits {
    private final MySqlConnection server;
    private final Set<String> named;
    private long seen;
    private long left;

    private MySqlCommits(MySqlConnection server) {
        this.server = server;
        named = new HashSet<>(owned(server));
        seen = anonymous(server);
        left = seen;
    }

    static void await(MySqlConnection server, Duration limit) {
        // TiCDC sends only what is visible.
        if (server.endpoint().dialect() == Dialect.TIDB) {
            return;
        }
        Instant deadline = Instant.now().plus(limit);
        BooleanSupplier shown =
                server.isMariaDb() ? MariaDbSnapshots.showsAllLogged(server) : new MySqlCommits(server)::haveEnded;
        while (!shown.getAsBoolean()) {
            if (Instant.now().isAfter(deadline)) {
                throw AccreteException.broken(
                        "a read would miss a commit that " + server.endpoint() + " has logged and does not show yet",
                        "check its semisynchronous replicas; the read is tried again by itself");
            }
            server.execute("DO SLEEP(0.001)");
        }
    }

    /** Commits end in the order of the log, so the anonymous ones have ended once their count has fallen by as many in all. */
    private boolean haveEnded() {
        if (left > 0 || !named.isEmpty()) {
            named.retainAll(owned(server));
            long now = anonymous(server);
            left -= Math.max(0, seen - now);
            seen = now;
        }
        return left <= 0 && named.isEmpty();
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
