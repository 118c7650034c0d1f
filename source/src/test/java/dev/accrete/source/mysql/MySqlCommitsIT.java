package dev.accrete.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.SourceDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MySqlCommitsIT {
    private static final TableName TABLE = new TableName("shop", "t");

    @Test
    void aCommitThatWaitsForAReplicaIsAwaitedWithGtidsAndWithout(@TempDir Path folder) throws Exception {
        try (ScratchMySql server = ScratchMySql.start(
                        folder,
                        progress -> {},
                        "--plugin-load-add=semisync_source.so",
                        "--gtid-mode=OFF",
                        "--enforce-gtid-consistency=ON",
                        "--rpl-semi-sync-source-timeout=600000");
                MySqlConnection admin = new MySqlConnection(server.endpoint())) {
            admin.execute("CREATE DATABASE shop");
            admin.execute("CREATE TABLE shop.t (id INT AUTO_INCREMENT PRIMARY KEY)");
            admin.execute("CREATE USER reader IDENTIFIED BY 'reader'");
            admin.execute("GRANT SELECT ON shop.* TO reader");
            assertAwaited(admin, server.endpoint(), "1");
            for (String mode : new String[] {"OFF_PERMISSIVE", "ON_PERMISSIVE", "ON"}) {
                admin.execute("SET GLOBAL gtid_mode = " + mode);
            }
            assertAwaited(admin, server.endpoint(), "2");
        }
    }

    private static void assertAwaited(MySqlConnection admin, Endpoint endpoint, String rows) {
        admin.execute("SET GLOBAL rpl_semi_sync_source_enabled = ON");
        try (MySqlConnection writer = new MySqlConnection(endpoint);
                SourceDatabase source = SourceDatabase.open(endpoint.as("reader", "reader"))) {
            Binlog log = new Binlog(admin, new MySqlCatalog(admin));
            Binlog.Place before = log.end();
            CompletableFuture<?> commit =
                    CompletableFuture.runAsync(() -> writer.execute("INSERT INTO shop.t VALUES ()"));
            Awaitility.await().pollInSameThread().until(() -> !log.end().equals(before));
            assertThat(admin.string("SELECT count(*) FROM shop.t")).isNotEqualTo(rows);

            assertThatThrownBy(() -> source.awaitCommits(TABLE, Duration.ofMillis(100)))
                    .hasMessageContaining("has logged and does not show yet");

            admin.execute("SET GLOBAL rpl_semi_sync_source_enabled = OFF");
            source.awaitCommits(TABLE, Duration.ofMinutes(1));
            assertThat(admin.string("SELECT count(*) FROM shop.t")).isEqualTo(rows);
            commit.join();
        }
    }
}
