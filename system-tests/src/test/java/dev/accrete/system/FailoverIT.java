package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.state.AuditEntry;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.ScratchMySql;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
@Tag("long")
class FailoverIT {
    private static ScratchMySql server(int id) {
        return Shared.mysql(
                "--server-id=" + id,
                "--gtid-mode=ON",
                "--enforce-gtid-consistency=ON",
                "--binlog-expire-logs-seconds=3600",
                "--require-secure-transport=ON",
                "--ssl-cert=" + Mixed.CERTIFICATE,
                "--ssl-key=" + Mixed.CERTIFICATE.resolveSibling("key.pem"));
    }

    @Test
    void captureGoesOnFromAPromotedReplicaOverTls() {
        Accrete accrete = Mixed.PROJECT;
        try (ScratchMySql primary = server(1);
                ScratchMySql replica = server(2);
                MySqlConnection follower = new MySqlConnection(replica.endpoint())) {
            Endpoint first = primary.endpoint();
            Endpoint second = replica.endpoint().withPassword(first.password());
            follower.execute("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = " + first.port()
                    + ", SOURCE_USER = 'root', SOURCE_PASSWORD = '" + first.password()
                    + "', SOURCE_AUTO_POSITION = 1, SOURCE_SSL = 1");
            follower.execute("START REPLICA");
            assertThat(accrete.call("init", Accrete.url(first) + "?sslmode=verify-ca", "--name", "pair")
                            .error())
                    .contains("no secure connection");
            assertThat(accrete.call("init", Accrete.url(first) + Mixed.tls(), "--name", "pair")
                            .error())
                    .contains("keeps its binary log for only 60m");

            try (Source old = new Source(first, accrete, "pair")) {
                old.onboard(OnSharedProject.TABLE);
                ProcessHandle capture = accrete.engine("capture-pair");
                try (Writer writer = old.writer(100)) {
                    writer.awaitMore();
                    old.sync();
                    accrete.signal(capture, "STOP");
                    old.sql("ALTER TABLE t ADD unread INT");
                    writer.awaitMore();
                }
                follower.strings(
                        "SELECT WAIT_FOR_EXECUTED_GTID_SET(?)", old.server.string("SELECT @@GLOBAL.gtid_executed"));
                follower.execute("STOP REPLICA");

                try (Source promoted = new Source(second, accrete, "pair", old.table.database())) {
                    try (Writer writer = promoted.writer(100)) {
                        accrete.succeed("init", Accrete.url(second) + Mixed.tls(), "--name", "pair");
                        writer.awaitMore();
                        promoted.sync("UPDATE t SET unread = 1 ORDER BY id LIMIT 1");
                    }
                    List<String> rows = promoted.sync().assertCurrent().rows();
                    assertThat(promoted.history())
                            .extracting(AuditEntry::outcome)
                            .containsExactly("onboarded", "applied");

                    try (Source stranger = new Source(Shared.MYSQL.endpoint(), accrete, "pair", old.table.database())) {
                        stranger.sql(OnSharedProject.TABLE);
                        assertThat(accrete.call("init", Accrete.url(Shared.MYSQL.endpoint()), "--name", "pair")
                                        .error())
                                .contains("gtid_mode is not ON");
                        stranger.sync().assertHeld("incomplete-log", rows).offboard();
                    }
                }
            }
        }
    }
}
