package dev.accrete.source;

import dev.accrete.core.event.Position;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.Servers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** An open source: its catalog, its rows and its readiness for capture. */
public interface SourceDatabase extends AutoCloseable {
    static SourceDatabase open(Endpoint endpoint) {
        return SourceConnector.of(endpoint.dialect()).open(endpoint);
    }

    static SourceDatabase open(Servers servers) {
        return servers.areShards()
                ? openShards(servers, shard -> true)
                : SourceConnector.of(servers.primary().dialect()).open(servers);
    }

    /** Opens only the shards whose names are wanted. */
    static SourceDatabase openShards(Servers servers, Predicate<String> wanted) {
        return SourceConnector.of(servers.primary().dialect()).openShards(servers, wanted);
    }

    /** Waits until a replica has all that its primary has now, and says whether that came in time. */
    static boolean awaitReplica(Endpoint primary, Endpoint replica, Duration limit) {
        return SourceConnector.of(primary.dialect()).awaitReplica(primary, replica, limit);
    }

    /** Fails with every server setting and grant that capture needs and does not have. */
    void checkReady();

    /** The time by the server's own clock. Of shards, the earliest. */
    Instant clock();

    /** The tables that the account can see, without the server's own. */
    List<TableName> tables();

    /** The table's shape now, or empty if there is no such table. Fails if the account may not read all of it. */
    Optional<Shape> describe(TableName table);

    List<String> columnsWithDefaults(TableName table);

    TableReader reader(TableName table, Shape shape);

    /**
     * Waits until a query sees every commit to the table that the log has now. A server logs a commit first, and may then
     * wait for a replica before it shows it. Fails if that takes longer than the limit.
     */
    void awaitCommits(TableName table, Duration limit);

    /**
     * Has the next read of the table see exactly the state at one place in the log, and returns that place. It is for
     * rows that the log cannot bring from a read's many moments to one.
     */
    default Position pin(TableName table, long epoch) {
        throw new UnsupportedOperationException("this source cannot be read at one place in its log");
    }

    /** The statements that an administrator has to run before these tables can be read and captured. */
    default List<String> missingSetUp(List<TableName> tables) {
        return List.of();
    }

    /** Warnings about the settings and grants that capture works without, but less well. */
    List<String> warnings();

    /** Warnings about this table's values that may not reach the lake as they are, for its onboarding. */
    default List<String> warnings(TableName table, Shape shape) {
        return List.of();
    }

    /** Removes what capture has set up in the source for every table but these. */
    default void keepOnly(Set<TableName> tables, Consumer<String> notices) {}

    @Override
    void close();
}
