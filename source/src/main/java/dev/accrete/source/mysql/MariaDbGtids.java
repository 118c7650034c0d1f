package dev.accrete.source.mysql;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** MariaDB's GTIDs, which are always on. Each file of its log starts with the {@link MariaDbState} so far. */
record MariaDbGtids(MySqlConnection server) implements Gtids {
    /** MariaDB has no UUID. A new server with the id of the old one is told from it by the mark's witness. */
    @Override
    public String serverIdentity() {
        return "mariadb-" + server.variable("server_id");
    }

    @Override
    public Optional<String> before(Binlog.Place place) {
        return stateBefore(place).map(MariaDbState::toString);
    }

    private Optional<MariaDbState> stateBefore(Binlog.Place place) {
        return Binlog.opening(server, place, "Gtid_list").map(MariaDbState::parse);
    }

    @Override
    public Optional<Resume> after(String text) {
        MariaDbState read = MariaDbProgress.parse(text).read();
        // With nothing read, no transaction would show whether the replica's log reaches back far enough.
        if (read.numbers().isEmpty() || !comesToApply(read)) {
            return Optional.empty();
        }
        MariaDbState logged = state("gtid_binlog_state");
        return Binlog.newestFirst(server).stream()
                .flatMap(file -> stateBefore(file)
                        .filter(start -> start.isWithin(read))
                        .map(start ->
                                new Resume(file, new MariaDbProgress(read, read.between(start, logged)).toString()))
                        .stream())
                .findFirst();
    }

    private boolean comesToApply(MariaDbState read) {
        Instant deadline = Instant.now().plusSeconds(10);
        while (!read.isAppliedBy(state("gtid_binlog_state"), state("gtid_slave_pos"))) {
            if (Instant.now().isAfter(deadline)) {
                return false;
            }
            server.execute("DO SLEEP(0.1)");
        }
        return true;
    }

    private MariaDbState state(String variable) {
        return MariaDbState.parse(server.string("SELECT @@GLOBAL." + variable));
    }

    @Override
    public Optional<Resume> startAfter(String text) {
        Binlog.Place first = Binlog.first(server);
        return stateBefore(first)
                .filter(MariaDbProgress.parse(text).read()::equals)
                .map(same -> new Resume(first, same.toString()));
    }

    @Override
    public boolean awaitOn(MySqlConnection replica, Duration limit) {
        String gtids = server.string("SELECT @@GLOBAL.gtid_binlog_pos");
        return Gtids.inParts(
                limit,
                seconds -> replica.string("SELECT MASTER_GTID_WAIT(?, ?)", gtids, seconds)
                        .equals("0"));
    }
}
