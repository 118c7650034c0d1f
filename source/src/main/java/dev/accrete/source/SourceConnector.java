package dev.accrete.source;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A connector's part in this module: all that is done with a server, apart from following its log. */
public interface SourceConnector {
    static SourceConnector of(Dialect dialect) {
        return dialect.part(SourceConnector.class);
    }

    SqlConnection connect(Endpoint endpoint);

    SourceDatabase open(Endpoint endpoint);

    /** Opens a source that is not sharded, with all that its settings say of it. */
    default SourceDatabase open(Servers servers) {
        return open(servers.primary());
    }

    /** What `init` writes down of another program's settings, so that a later change to them is noticed. */
    default Map<String, String> settingsToKeep(Servers servers) {
        return Map.of();
    }

    /** The kind that the server really is, if its clients' URLs often name another. */
    default Dialect recognise(Endpoint endpoint) {
        return endpoint.dialect();
    }

    /** Opens the shards whose names are wanted as one database. Only a kind that can be sharded is asked. */
    default SourceDatabase openShards(Servers servers, Predicate<String> wanted) {
        throw new UnsupportedOperationException(servers.primary() + " cannot be a shard");
    }

    /** Waits until a replica has all that its primary has now, and says whether that came in time. */
    boolean awaitReplica(Endpoint primary, Endpoint replica, Duration limit);

    /** How long the server keeps its log. Empty if it sets no limit in time. */
    default Optional<Duration> logRetention(Endpoint endpoint) {
        return Optional.empty();
    }

    /** Empty for a kind that has no slot. It gives up within seconds, because `status` waits for it. */
    default Optional<SlotState> slot(Endpoint endpoint) {
        return Optional.empty();
    }

    /** The SQL by which an administrator prepares the server for capture. Empty if Accrete creates nothing in it. */
    default Optional<String> setupScript(Endpoint endpoint) {
        return Optional.empty();
    }

    /** Whether this machine has the programs of a scratch server, or can get them. */
    boolean canStartScratchServer();

    /** Starts an empty server, which may keep its files in this folder. */
    ScratchServer startScratchServer(Path folder, Consumer<String> progress) throws IOException, InterruptedException;

    /** The signal on which a server ends without waiting for its clients. */
    default String stopSignal() {
        return "TERM";
    }

    /**
     * The clause of ALTER TABLE that gives a column another type, for the demo.
     *
     * @param conversion an expression for the new values where the database wants one, or empty
     */
    String changeTypeClause(String column, String type, String conversion);
}
