package dev.accrete.merge.read;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.event.ReadProgress;
import dev.accrete.core.event.Redactor;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.Servers;
import dev.accrete.core.settings.Treatment;
import dev.accrete.core.text.Span;
import dev.accrete.engine.MergeRequests;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.TableReader;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The rows in one range of keys, with the values that the log would carry, over a connection of their own and at the read's pace. */
public final class SourceRows implements Iterator<Map<String, @Nullable Object>>, AutoCloseable {
    private static final Duration REPLICA_WAIT = Duration.ofMinutes(1);
    private static final Duration COMMIT_WAIT = Duration.ofSeconds(20);
    private static final long SHORTEST_PAUSE_NANOS = 10_000_000;

    private final MergeRequests.SourceTable request;
    private final String ordering;
    private final SourceDatabase source;
    private final TableReader reader;
    private final Iterator<Map<String, @Nullable Object>> rows;
    private final Redactor redactor;
    private final long nanosARow;
    private final ReadProgress.@Nullable Pin pin;
    private long due = System.nanoTime();
    private boolean ended;

    /** This many {@code tasks} share the read's rate. */
    public SourceRows(MergeRequests.SourceTable request, Round.Range range, String ordering, int tasks) {
        this.request = request;
        this.ordering = ordering;
        redactor = new Redactor(request.maskKey());
        int rate = request.pace().rowsPerSecond();
        nanosARow = rate == 0 ? 0 : 1_000_000_000L * tasks / rate;
        Long epoch = request.pinnedIn();
        boolean pinned = epoch != null && range.through().isEmpty();
        source = pinned ? open(request, request.servers().primary()) : open(request);
        try {
            pin = epoch != null && pinned
                    ? new ReadProgress.Pin(source.pin(request.table(), epoch), System.currentTimeMillis())
                    : null;
            reader = source.reader(request.table(), request.shape());
            rows = reader.read(request.sql(), rangeKey(request), range.after(), range.through());
        } catch (RuntimeException e) {
            source.close();
            throw e;
        }
    }

    /** Where in the log these rows are, if they are all of a table that has to be read so. */
    public Optional<ReadProgress.Pin> pin() {
        return Optional.ofNullable(pin);
    }

    /** Boundaries are stored, so they stop short of any masked column. */
    static List<String> rangeKey(MergeRequests.SourceTable request) {
        return request.shape().key().stream()
                .takeWhile(column -> request.layout().treatment(column) == Treatment.CLEAR)
                .toList();
    }

    /** A read is right only if it sees all that capture had published before it began. */
    static void awaitCommits(MergeRequests.SourceTable request) {
        try (SourceDatabase primary = open(request, request.servers().primary())) {
            primary.awaitCommits(request.table(), COMMIT_WAIT);
        }
    }

    /** A replica that lags would give rows from before the log that is applied over them. */
    static SourceDatabase openCaughtUp(MergeRequests.SourceTable request) {
        Servers servers = request.servers();
        if (servers.replica() != null
                && !SourceDatabase.awaitReplica(servers.primary(), servers.replica(), REPLICA_WAIT)) {
            throw AccreteException.broken(
                    "the replica " + servers.replica() + " is more than " + Span.roughly(REPLICA_WAIT)
                            + " behind its primary",
                    "check its replication, or remove `replica` from accrete.yaml");
        }
        return open(request);
    }

    private static SourceDatabase open(MergeRequests.SourceTable request) {
        return open(
                request,
                requireNonNullElse(
                        request.servers().replica(), request.servers().primary()));
    }

    private static SourceDatabase open(MergeRequests.SourceTable request, Endpoint unlessSharded) {
        Servers servers = request.servers();
        return servers.areShards()
                ? SourceDatabase.openShards(
                        servers,
                        shard -> request.shards().isEmpty() || request.shards().contains(shard))
                : SourceDatabase.open(unlessSharded);
    }

    @Override
    public boolean hasNext() {
        if (!ended && !rows.hasNext()) {
            ended = true;
            if (pin == null && !reader.ordering(rangeKey(request)).equals(ordering)) {
                throw AccreteException.broken(
                        "the collation of the key changed during the read", "the read starts again by itself");
            }
        }
        return !ended;
    }

    @Override
    public Map<String, @Nullable Object> next() {
        due += nanosARow;
        if (nanosARow > 0 && due - System.nanoTime() > SHORTEST_PAUSE_NANOS) {
            LockSupport.parkNanos(due - System.nanoTime());
        }
        Map<String, @Nullable Object> row = rows.next();
        redactor.redact(row, request.layout());
        return row;
    }

    @Override
    public void close() {
        source.close();
    }
}
