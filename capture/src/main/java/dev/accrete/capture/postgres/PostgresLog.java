package dev.accrete.capture.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.SourceLog;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.JournalEntry.Mark;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.Witness;
import dev.accrete.core.schema.Relation;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.engine.CaptureRequests.Unreadable;
import dev.accrete.engine.EngineProcess;
import dev.accrete.engine.threads.Threads;
import dev.accrete.source.postgres.PostgresCatalog;
import dev.accrete.source.postgres.PostgresConnection;
import dev.accrete.source.postgres.Replication;
import dev.accrete.source.postgres.TableWriters;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A PostgreSQL database's logical replication slot. */
public final class PostgresLog implements SourceLog {
    private static final int MOST_DROPPED_RELATIONS = 100;
    private static final Duration WAIT_FOR_WRITERS = Duration.ofSeconds(30);

    private final ChangeStream stream;
    private final Consumer<String> notices;
    private final PostgresConnection server;
    private final PostgresCatalog catalog;
    private final Replication replication;
    private final CatalogSnapshots snapshots;
    private final WalTransactions transactions;

    /** An attempt that the server refuses is not made again, nor told again, until the table changes. */
    private final Set<Shape> withdrawn = new HashSet<>();

    private int liveRelations;
    private boolean triggerRenewalTried;

    public PostgresLog(Endpoint endpoint, ChangeStream stream, Consumer<String> notices) {
        this.stream = stream;
        this.notices = notices;
        server = new PostgresConnection(endpoint);
        catalog = new PostgresCatalog(server);
        replication = new Replication(server);
        snapshots = new CatalogSnapshots(server);
        // The log's thread gets a connection of its own, since the user of the other may be waiting for that thread.
        transactions = new WalTransactions(
                stream, endpoint.slot(), snapshots, new PostgresCatalog(new PostgresConnection(endpoint)));
    }

    @Override
    public void start() throws SQLException {
        boolean newPublication = replication.prepare(notices);
        replication.awaitIdleSlot();
        replication.followFailovers(notices);
        Mark mark = stream.lastMark();
        String identity = replication.logIdentity();
        String trigger = replication.triggerState();
        if (trigger.isEmpty()) {
            notices.accept(
                    "there is no DDL trigger, so the catalog is compared instead; docs/postgres.md says what that cannot see");
        }
        WalReader.watch(server.endpoint());
        Optional<Replication.Slot> slot = replication.slot();
        Optional<String> gap = Continuity.gap(mark, identity, slot, replication.endOfLog());
        if (gap.isPresent()) {
            replication.restartSlot(newPublication, notices);
            replication.followFailovers(notices);
            startOver(identity, replication.slot().orElseThrow().confirmed(), trigger, gap.get());
            return;
        }
        // A trigger that was touched meanwhile may have been off for any part of the log that is to come.
        String trusted = trigger.equals(mark.state()) ? trigger : "";
        transactions.resume(mark.position().epoch(), trusted);
        long confirmed = slot.orElseThrow().confirmed();
        Witness remembered = mark.witness();
        if (remembered == null || confirmed == mark.position().number()) {
            goOn(mark, identity, trusted);
            return;
        }
        // The server may need long to find its way to the mark, and capture's start has a deadline.
        Threads.start("wal-check", () -> {
            try {
                Optional<Witness> found = SlotStream.lastBefore(server.endpoint(), mark.position());
                try (PostgresConnection own = new PostgresConnection(server.endpoint())) {
                    new Replication(own).awaitIdleSlot();
                }
                if (Continuity.agrees(remembered, confirmed, found)) {
                    goOn(mark, identity, trusted);
                } else {
                    startOver(identity, mark.position().number(), trigger, Continuity.RESTORED);
                }
            } catch (SQLException | RuntimeException e) {
                EngineProcess.die(e);
            }
        });
    }

    /** After a failover the addresses stay, but a read of the old server may have seen rows that the new one never got. */
    private void goOn(Mark mark, String identity, String trigger) throws SQLException {
        Position from = mark.position();
        if (!identity.equals(mark.server())) {
            Position start = Position.of(mark.nextEpoch(Instant.now()), from.number());
            stream.exclusively(() -> {
                transactions.resume(start.epoch(), trigger);
                stream.failOver(identity, start);
            });
            from = start;
        }
        WalReader.follow(server.endpoint(), from, stream, transactions);
    }

    private void startOver(String identity, long address, String trigger, String why) throws SQLException {
        Position start = Position.of(stream.lastMark().nextEpoch(Instant.now()), address);
        stream.exclusively(() -> {
            transactions.resume(start.epoch(), trigger);
            stream.startOver(identity, start, why);
        });
        WalReader.follow(server.endpoint(), start, stream, transactions);
    }

    @Override
    public synchronized Position end() {
        Position end = compareWithCatalog(List.of());
        // The trigger is not trusted for the log around its own change, so that waits until the backlog is read.
        boolean renewed = !triggerRenewalTried && EngineProcess.orDie(() -> replication.renewTrigger(notices));
        triggerRenewalTried = true;
        return renewed ? compareWithCatalog(List.of()) : end;
    }

    @Override
    public synchronized List<Unreadable> sight(List<TableName> tables) {
        List<Unreadable> unreadable = new ArrayList<>();
        List<TableName> ready = new ArrayList<>(tables);
        if (tables.isEmpty()) {
            return unreadable;
        }
        EngineProcess.orDie(() -> catalog.describe(tables)).forEach((table, shape) -> {
            try {
                admit(table, requireNonNull(shape.relation()));
            } catch (RuntimeException e) {
                unreadable.add(SourceLog.unreadable(table, e));
                // A table that is followed must still hear that it has left the publication.
                if (stream.reading(() -> Optional.ofNullable(stream.tables().shapeOf(table)))
                        .isEmpty()) {
                    ready.remove(table);
                }
            }
        });
        compareWithCatalog(ready);
        return unreadable;
    }

    @Override
    public synchronized void tend(List<TableName> unknown) {
        sight(Stream.concat(unknown.stream(), transactions.takeReappeared().stream())
                .distinct()
                .toList());
        if (!transactions.trustsTrigger(EngineProcess.orDie(replication::triggerState))) {
            compareWithCatalog(List.of());
        }
        withdrawSuffering();
        forgetDroppedRelations();
    }

    /** Unpublishes the tables whose updates fail for it. The trigger, if there is one, lets no table get so far. */
    private void withdrawSuffering() {
        List<TableName> suspects = stream.reading(() -> transactions.shapes().entrySet().stream()
                .filter(table -> suffers(table.getValue()) && !withdrawn.contains(table.getValue()))
                .map(Map.Entry::getKey)
                .toList());
        if (suspects.isEmpty()) {
            return;
        }
        // The stream may be behind, and the table mended by now.
        EngineProcess.orDie(() -> catalog.describe(suspects)).forEach((table, shape) -> {
            if (suffers(shape) && withdrawn.add(shape)) {
                replication.unpublish(table, notices);
            }
        });
    }

    private static boolean suffers(Shape shape) {
        return shape.relation() != null && shape.relation().suffersFromPublication();
    }

    /** Partitions come and go for ever, and each leaves its description behind. */
    private void forgetDroppedRelations() {
        Set<Long> known = stream.reading(transactions.rows()::relations);
        if (known.size() < liveRelations + MOST_DROPPED_RELATIONS) {
            return;
        }
        List<Long> dropped = EngineProcess.orDie(() -> server.query(
                "SELECT id FROM unnest(?::int8[]) id WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = id::oid)",
                row -> row.getLong(1),
                known.stream().map(String::valueOf).collect(joining(",", "{", "}"))));
        // The stream may lag behind the catalog, so it must first pass the last rows of the dropped relations.
        compareWithCatalog(List.of());
        stream.exclusively(() -> transactions.rows().forgetRelations(dropped));
        liveRelations = known.size() - dropped.size();
    }

    /** Adds the table to the publication, unless that would make the application's writes fail. */
    private void admit(TableName table, Relation relation) {
        if (!relation.canBePublished()) {
            return;
        }
        if (relation.membership().isEmpty()) {
            replication.publish(table);
            notices.accept("added " + table + " to the publication "
                    + server.endpoint().slot());
        }
        if (stream.reading(() -> Optional.ofNullable(stream.tables().shapeOf(table)))
                .map(Shape::relation)
                .filter(known ->
                        !known.membership().isEmpty() && known.membership().equals(relation.membership()))
                .isEmpty()) {
            awaitWriters(table);
        }
    }

    /** Waits for transactions that wrote to the table before it was published, since only a later read can see those rows. */
    private void awaitWriters(TableName table) {
        if (!new TableWriters(server, table).awaitEnd(WAIT_FOR_WRITERS)) {
            throw AccreteException.broken(
                    "a transaction that wrote to " + table + " before it was published is still open",
                    "end it; Accrete tries again by itself");
        }
    }

    /** Returns once the stream has compared these tables with the catalog, and all of them if no trigger watches. */
    private Position compareWithCatalog(List<TableName> tables) {
        while (true) {
            boolean all = !transactions.trustsTrigger(EngineProcess.orDie(replication::triggerState));
            Set<TableName> seen = new HashSet<>(tables);
            if (all) {
                seen.addAll(stream.reading(() -> transactions.shapes().keySet()));
            }
            Optional<Position> reached = EngineProcess.orDie(() -> snapshots.create(seen, Set.copyOf(tables)))
                    .join();
            if (reached.isPresent()) {
                return reached.get();
            }
        }
    }
}
