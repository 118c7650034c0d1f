package dev.accrete.source.mysql;

import dev.accrete.core.AccreteException;
import java.time.Duration;
import java.util.Optional;

/** MySQL's GTIDs, which are sets of numbers for each server's UUID. The server itself compares them. */
record MySqlGtids(MySqlConnection server) implements Gtids {
    @Override
    public String serverIdentity() {
        return server.variable("server_uuid");
    }

    @Override
    public Optional<String> before(Binlog.Place place) {
        return areOn() ? Binlog.opening(server, place, "Previous_gtids") : Optional.empty();
    }

    @Override
    public Optional<Resume> after(String read) {
        if (!areOn()
                || !await(server, read, Duration.ofSeconds(10))
                || !isSubset(server.string("SELECT @@GLOBAL.gtid_purged"), read)) {
            return Optional.empty();
        }
        return Binlog.newestFirst(server).stream()
                .filter(file ->
                        before(file).filter(some -> isSubset(some, read)).isPresent())
                .findFirst()
                .map(file -> new Resume(file, read));
    }

    @Override
    public Optional<Resume> startAfter(String read) {
        Binlog.Place first = Binlog.first(server);
        return before(first)
                .filter(purged -> isSubset(purged, read) && isSubset(read, purged))
                .map(same -> new Resume(first, read));
    }

    @Override
    public boolean awaitOn(MySqlConnection replica, Duration limit) {
        if (!areOn()) {
            throw AccreteException.usage(
                    server.endpoint() + " has no GTIDs, so nothing tells whether its replica has caught up",
                    "turn gtid_mode on, or remove `replica` from accrete.yaml");
        }
        return await(replica, server.string("SELECT @@GLOBAL.gtid_executed"), limit);
    }

    private static boolean await(MySqlConnection on, String gtids, Duration limit) {
        return Gtids.inParts(
                limit,
                seconds -> on.string("SELECT WAIT_FOR_EXECUTED_GTID_SET(?, ?)", gtids, seconds)
                        .equals("0"));
    }

    private boolean areOn() {
        return server.variable("gtid_mode").equals("ON");
    }

    private boolean isSubset(String some, String all) {
        return server.string("SELECT GTID_SUBSET(?, ?)", some, all).equals("1");
    }
}
