package dev.accrete.capture.postgres;

import dev.accrete.core.event.Position;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.postgres.PostgresCatalog;
import dev.accrete.source.postgres.PostgresConnection;
import dev.accrete.source.postgres.Replication;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Ties a reading of the catalog to a position in the log. It reads the catalog, writes a message into the log and reads
 * again: if both readings agree, they hold at the message's position.
 */
final class CatalogSnapshots {
    static final String PREFIX = "accrete-horizon";

    private final Function<Set<TableName>, Map<TableName, Shape>> describe;
    private final Supplier<String> triggerState;
    private final Consumer<String> emitMessage;
    private final Map<String, CompletableFuture<Optional<Snapshot>>> pending = new ConcurrentHashMap<>();

    /**
     * The catalog at the position of the snapshot's message.
     *
     * @param shapes of those {@code tables} that exist
     * @param admitted the tables that capture may begin to follow here
     * @param reached completes with the boundary after the message, or with nothing if the stream could not use it
     */
    record Snapshot(
            Set<TableName> tables,
            Map<TableName, Shape> shapes,
            Set<TableName> admitted,
            String trigger,
            CompletableFuture<Optional<Position>> reached) {}

    CatalogSnapshots(PostgresConnection server) {
        // The message is decoded only once its commit is flushed, which must not wait for a standby.
        this(
                new PostgresCatalog(server)::describe,
                new Replication(server)::triggerState,
                id -> server.strings(
                        "SELECT set_config('synchronous_commit', 'local', true), pg_logical_emit_message(true, ?, ?::text)",
                        PREFIX,
                        id));
    }

    CatalogSnapshots(
            Function<Set<TableName>, Map<TableName, Shape>> describe,
            Supplier<String> triggerState,
            Consumer<String> emitMessage) {
        this.describe = describe;
        this.triggerState = triggerState;
        this.emitMessage = emitMessage;
    }

    /** Takes a snapshot. The result is empty if it has to be taken again. */
    CompletableFuture<Optional<Position>> create(Set<TableName> tables, Set<TableName> admitted) {
        String id = UUID.randomUUID().toString();
        CompletableFuture<Optional<Snapshot>> confirmed = new CompletableFuture<>();
        pending.put(id, confirmed);
        Snapshot snapshot =
                new Snapshot(tables, describe.apply(tables), admitted, triggerState.get(), new CompletableFuture<>());
        emitMessage.accept(id);
        boolean unchanged =
                snapshot.shapes.equals(describe.apply(tables)) && snapshot.trigger.equals(triggerState.get());
        confirmed.complete(Optional.of(snapshot).filter(candidate -> unchanged));
        return unchanged ? snapshot.reached : CompletableFuture.completedFuture(Optional.empty());
    }

    /** The snapshot of a message in the log. Empty if another process wrote it, or if the catalog was changing. */
    Optional<Snapshot> claim(String id) {
        return Optional.ofNullable(pending.remove(id)).flatMap(CompletableFuture::join);
    }
}
