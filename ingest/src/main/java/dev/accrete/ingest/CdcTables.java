package dev.accrete.ingest;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.AccreteException;
import dev.accrete.engine.IngestRequests.Route;
import dev.accrete.engine.IngestRetry;
import dev.accrete.lake.Lake;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The CDC tables that one task of a job writes.
 *
 * <p>A table that cannot be written is set aside: what it has not committed is dropped, and its messages pass unused.
 * {@link #retry} reads them again from the offsets in its CDC table, until it has caught up with the job's source.
 *
 * <p>An open Parquet file holds a row group in memory, so only a few tables have one. The messages of the others wait
 * in memory until the commit, or until so many wait that the table with the most takes another's place.
 */
final class CdcTables implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CdcTables.class);

    private final Lake lake;
    private final Backlog backlog;
    private final Limits limits;
    private final InstantSource clock;
    private final int task;
    private final Map<String, Table> byTopic = new HashMap<>();
    private final Set<Table> setAside = new LinkedHashSet<>();

    /** The tables that may have a file open, in the order in which they got their place. */
    private final Set<Table> open = new LinkedHashSet<>();

    private long waitingBytes;

    record Limits(int openFiles, long waitingBytes) {
        static final Limits DEFAULT = new Limits(16, 32 << 20);
    }

    private static final class Table {
        final Route route;
        final List<Message> waiting = new ArrayList<>();

        /** By partition, the offset after the last message from the job's source. */
        final Map<Integer, Long> delivered = new HashMap<>();

        /** By partition, the offset after the last message from the backlog, since the last failure. */
        final Map<Integer, Long> reread = new HashMap<>();

        long waitingBytes;
        IngestRetry retry = IngestRetry.NONE;

        @Nullable
        CdcWriter writer;

        Table(Route route) {
            this.route = route;
        }
    }

    private interface Work {
        void run(CdcWriter writer) throws IOException;
    }

    CdcTables(Lake lake, List<Route> routes, Backlog backlog, Limits limits, InstantSource clock, int task) {
        this.lake = lake;
        this.backlog = backlog;
        this.limits = limits;
        this.clock = clock;
        this.task = task;
        routes.forEach(route -> byTopic.put(route.topic(), new Table(route)));
    }

    /** Takes a message from the job's source. */
    void write(Message message) {
        Table table = requireNonNull(byTopic.get(message.topic()));
        table.delivered.put(message.partition(), message.offset() + 1);
        if (!setAside.contains(table)) {
            write(table, message);
        }
    }

    private void write(Table table, Message message) {
        if (open.contains(table) || (table.waiting.isEmpty() && open.size() < limits.openFiles)) {
            open.add(table);
            attempt(table, writer -> writer.write(message));
            return;
        }
        table.waiting.add(message);
        table.waitingBytes += message.value().length;
        waitingBytes += message.value().length;
        while (waitingBytes > limits.waitingBytes) {
            writeWaiting(Collections.max(byTopic.values(), Comparator.comparingLong(other -> other.waitingBytes)));
        }
    }

    private void writeWaiting(Table table) {
        if (open.size() >= limits.openFiles) {
            Table oldest = open.iterator().next();
            open.remove(oldest);
            attempt(oldest, CdcWriter::closeFile);
        }
        open.add(table);
        List<Message> messages = takeWaiting(table);
        attempt(table, writer -> {
            for (Message message : messages) {
                writer.write(message);
            }
        });
    }

    private List<Message> takeWaiting(Table table) {
        List<Message> messages = List.copyOf(table.waiting);
        table.waiting.clear();
        waitingBytes -= table.waitingBytes;
        table.waitingBytes = 0;
        return messages;
    }

    void commit() {
        // The tables with an open file go first, which makes room for the files of the others.
        List.copyOf(open).forEach(this::commit);
        byTopic.values().forEach(this::commit);
    }

    private void commit(Table table) {
        if (!table.waiting.isEmpty()) {
            writeWaiting(table);
        }
        open.remove(table);
        if (table.writer != null) {
            attempt(table, CdcWriter::commit);
        }
    }

    /** Has the tables that are set aside, and due, read some of their backlog and commit it. */
    void retry() {
        Instant now = clock.instant();
        List<Table> due =
                setAside.stream().filter(table -> table.retry.isDue(now)).toList();
        Map<TopicPartition, Long> from = new HashMap<>();
        Map<TopicPartition, Long> to = new HashMap<>();
        for (Table table : due) {
            attempt(
                    table,
                    writer -> table.delivered.forEach((partition, end) -> {
                        long start = table.reread.computeIfAbsent(partition, writer::nextOffset);
                        if (start < end) {
                            from.put(new TopicPartition(table.route.topic(), partition), start);
                            to.put(new TopicPartition(table.route.topic(), partition), end);
                        }
                    }));
        }
        if (!from.isEmpty()) {
            readBacklog(from, to);
        }
        for (Table table : due) {
            commit(table);
            if (table.writer == null) {
                continue;
            }
            if (table.delivered.entrySet().stream()
                    .allMatch(end -> table.reread.getOrDefault(end.getKey(), 0L) >= end.getValue())) {
                LOG.info("{} is written again", table.route.cdc());
                setAside.remove(table);
            }
            table.retry = IngestRetry.NONE;
        }
    }

    private void readBacklog(Map<TopicPartition, Long> from, Map<TopicPartition, Long> to) {
        try {
            Map<TopicPartition, Long> next = backlog.read(from, to, message -> {
                Table table = requireNonNull(byTopic.get(message.topic()));
                // A table that has just failed again has no writer.
                if (table.writer != null) {
                    write(table, message);
                }
            });
            if (next.equals(from)) {
                throw AccreteException.broken("Kafka does not return the messages of its topic", "");
            }
            next.forEach((partition, offset) -> {
                Table table = requireNonNull(byTopic.get(partition.topic()));
                if (table.writer != null) {
                    table.reread.put(partition.partition(), offset);
                }
            });
        } catch (RuntimeException e) {
            from.keySet().stream()
                    .map(partition -> requireNonNull(byTopic.get(partition.topic())))
                    .filter(table -> table.writer != null)
                    .forEach(table -> fail(table, e));
        }
    }

    /** By topic, why the tables that have failed several times in a row cannot be written. */
    Map<String, String> failures() {
        Map<String, String> causes = new HashMap<>();
        setAside.forEach(
                table -> table.retry.lastingCause().ifPresent(cause -> causes.put(table.route.topic(), cause)));
        return causes;
    }

    long openFiles() {
        return byTopic.values().stream()
                .filter(table -> table.writer != null && table.writer.hasOpenFile())
                .count();
    }

    private void attempt(Table table, Work work) {
        try {
            if (table.writer == null) {
                table.writer = new CdcWriter(lake, table.route, task);
            }
            work.run(table.writer);
        } catch (IOException | RuntimeException | LinkageError | StackOverflowError e) {
            fail(table, e);
        }
    }

    private void fail(Table table, Throwable failure) {
        if (Thread.currentThread().isInterrupted()) {
            throw new IllegalStateException("the job is being cancelled", failure);
        }
        String cause = AccreteException.from(failure, "").getMessage();
        // A failure that repeats has its stack trace in the log once.
        LOG.warn(
                "{} cannot be written, and will be tried again: {}",
                table.route.cdc(),
                cause,
                table.retry.failures() == 0 ? failure : null);
        table.retry = table.retry.failed(cause, clock.instant());
        setAside.add(table);
        discard(table);
    }

    private void discard(Table table) {
        takeWaiting(table);
        open.remove(table);
        table.reread.clear();
        if (table.writer != null) {
            table.writer.abort();
            table.writer = null;
        }
    }

    /** Drops what is not committed. The next job reads it again. */
    @Override
    public void close() {
        byTopic.values().forEach(this::discard);
    }
}
