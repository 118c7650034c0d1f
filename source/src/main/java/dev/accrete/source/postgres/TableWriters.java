package dev.accrete.source.postgres;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The transactions that are writing to a table when this is made. Each keeps its lock until its commit is visible. */
public final class TableWriters {
    /** With no standby to wait for, a commit is visible far sooner than this after it is logged. */
    private static final Duration ORDINARY_COMMIT = Duration.ofSeconds(1);

    private static final String WRITERS = """
            SELECT l.virtualtransaction FROM pg_locks l LEFT JOIN pg_stat_activity a ON a.pid = l.pid
            WHERE l.granted AND l.mode NOT IN ('AccessShareLock', 'RowShareLock', 'ShareUpdateExclusiveLock')
              AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
              AND (l.relation = to_regclass(?) OR l.relation IN (SELECT relid FROM pg_partition_tree(to_regclass(?))))
            """;

    /** Only some accounts may see what another's session waits for. To the rest, any writer could be such a one. */
    private static final String WAITING_FOR_STANDBY = WRITERS
            + "AND (a.wait_event = 'SyncRep' OR a.state IS NULL AND current_setting('synchronous_standby_names') <> '')";

    private final PostgresConnection server;
    private final TableName table;
    private final Set<String> writers;

    public TableWriters(PostgresConnection server, TableName table) {
        this.server = server;
        this.table = table;
        writers = new HashSet<>(find(WRITERS));
    }

    /** Returns whether they have all ended within the limit. */
    public boolean awaitEnd(Duration limit) {
        return await(WRITERS, limit);
    }

    /** Waits for those whose commits may be in the log already. One that is merely open keeps no read waiting. */
    void awaitCommits(Duration limit) {
        if (!awaitEnd(ORDINARY_COMMIT) && !await(WAITING_FOR_STANDBY, limit)) {
            throw AccreteException.broken(
                    "a read could miss a write to " + table + " that may be waiting for a synchronous standby",
                    "check the standbys, or end that transaction; the read is tried again by itself."
                            + " With pg_read_all_stats, the account need not wait for a transaction that is merely open");
        }
    }

    private boolean await(String query, Duration limit) {
        Instant deadline = Instant.now().plus(limit);
        while (!writers.isEmpty() && Instant.now().isBefore(deadline)) {
            server.execute("SELECT pg_sleep(0.05)");
            writers.retainAll(find(query));
        }
        return writers.isEmpty();
    }

    private List<String> find(String query) {
        String name = PostgresConnection.quoted(table);
        return server.strings(query, name, name);
    }
}
