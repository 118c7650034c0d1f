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

/** Ties a look at the catalog to a place in the log: it looks, writes a message into the log, and looks again. */
final class Horizons {
    static final String PREFIX = "accrete-horizon";

    private final PostgresConnection server;
    private final PostgresCatalog catalog;
    private final Replication replication;
    private final Map<String, CompletableFuture<Optional<Horizon>>> drawn = new ConcurrentHashMap<>();

    /**
     * The catalog at the place of its message.
     *
     * @param shapes of those {@code tables} that exist
     * @param admitted the tables that capture may begin to follow here
     * @param reached gets the boundary after it, or nothing if the stream could not use it
     */
    record Horizon(
            Set<TableName> tables,
            Map<TableName, Shape> shapes,
            Set<TableName> admitted,
            String trigger,
            CompletableFuture<Optional<Position>> reached) {}

    Horizons(PostgresConnection server) {
        this.server = server;
        catalog = new PostgresCatalog(server);
        replication = new Replication(server);
    }

    CompletableFuture<Optional<Position>> draw(Set<TableName> tables, Set<TableName> admitted) {
        String id = UUID.randomUUID().toString();
        CompletableFuture<Optional<Horizon>> looked = new CompletableFuture<>();
        drawn.put(id, looked);
        Horizon horizon = new Horizon(
                tables, catalog.describe(tables), admitted, replication.triggerState(), new CompletableFuture<>());
        // Like any commit, it is decoded only once it is flushed, and that is not to wait for a standby.
        server.strings(
                "SELECT set_config('synchronous_commit', 'local', true), pg_logical_emit_message(true, ?, ?::text)",
                PREFIX,
                id);
        boolean steady =
                horizon.shapes.equals(catalog.describe(tables)) && horizon.trigger.equals(replication.triggerState());
        looked.complete(Optional.of(horizon).filter(candidate -> steady));
        return steady ? horizon.reached : CompletableFuture.completedFuture(Optional.empty());
    }

    /** Empty for the message of another process, or if the catalog was changing. */
    Optional<Horizon> take(String id) {
        return Optional.ofNullable(drawn.remove(id)).flatMap(CompletableFuture::join);
    }
}
