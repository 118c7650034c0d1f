package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.Dialect;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.state.AuditEntry;
import dev.accrete.source.mysql.MySqlConnection;
import dev.accrete.source.mysql.ScratchMySql;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class MariaDbIT {
    @Test
    void aVersionedTableEvolvesAndGoesOnFromAPromotedReplica() {
        Accrete accrete = Mixed.PROJECT;
        try (ScratchMySql primary = Shared.mariaDb("--log-bin-compress", "--log-bin-compress-min-len=10");
                ScratchMySql replica = Shared.mariaDb("--server-id=2", "--gtid-domain-id=2");
                MySqlConnection follower = new MySqlConnection(replica.endpoint())) {
            Endpoint first = primary.endpoint();
            Endpoint second = replica.endpoint().withPassword(first.password());
            follower.execute("CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = " + first.port()
                    + ", MASTER_USER = 'root', MASTER_PASSWORD = '" + first.password()
                    + "', MASTER_USE_GTID = slave_pos");
            follower.execute("START REPLICA");
            try (Source old = new Source(first, accrete, "maria")) {
                String url = Accrete.url(first.withDialect(Dialect.MYSQL));
                old.sql("SET GLOBAL binlog_row_metadata = NO_LOG");
                assertThat(accrete.call("init", url, "--name", "maria").error())
                        .contains("SET GLOBAL binlog_row_metadata = 'FULL'");
                old.sql("SET GLOBAL binlog_row_metadata = FULL");
                assertThat(accrete.succeed("init", url, "--name", "maria")).contains("is mariadb://");

                old.onboard(
                        "CREATE TABLE t (id UUID PRIMARY KEY, n INT, address INET6) WITH SYSTEM VERSIONING",
                        "INSERT INTO t SELECT UUID(), seq, '2001:db8::' FROM seq_1_to_5",
                        "UPDATE t SET n = n + 10 WHERE n > 3");
                old.sync("DELETE FROM t WHERE n = 1", "UPDATE t SET address = '::1' WHERE n = 2")
                        .assertCurrent();
                accrete.signal(accrete.engine("capture-maria"), "STOP");
                old.sql(
                        "SET STATEMENT system_versioning_alter_history = KEEP FOR ALTER TABLE t ADD IF NOT EXISTS tier INT DEFAULT 7",
                        "UPDATE t SET tier = 8 WHERE n = 3");
                follower.strings("SELECT MASTER_GTID_WAIT(?)", old.server.string("SELECT @@gtid_binlog_pos"));
                follower.execute("STOP REPLICA");

                try (Source promoted = new Source(second, accrete, "maria", old.table.database())) {
                    accrete.succeed("init", Accrete.url(second), "--name", "maria");
                    promoted.sync("INSERT INTO t VALUES (UUID(), 6, NULL, 9)").assertCurrent();

                    assertThat(promoted.history()).extracting(AuditEntry::kind).doesNotContain("hold");
                    assertThat(Rows.column(promoted.cdc(), "_accrete_op")).hasSize(4);
                    promoted.offboard();
                }
            }
        }
    }
}
