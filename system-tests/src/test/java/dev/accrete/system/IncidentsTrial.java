package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.control.status.TableStatus;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.lake.AuditTable;
import dev.accrete.lake.Lake;
import dev.accrete.plan.facts.State;
import dev.accrete.source.ScratchServer;
import dev.accrete.source.SqlConnection;
import dev.accrete.source.mysql.ScratchMySql;
import dev.accrete.source.postgres.ScratchPostgres;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What operators meet, each on a server and a project of its own. It waits for real deadlines, so scripts/test-incidents runs it. */
@Execution(ExecutionMode.CONCURRENT)
class IncidentsTrial {
    private static final String DATABASE = "shop";

    private static ScratchServer server(String kind) throws IOException, InterruptedException {
        return kind.equals("postgres")
                ? ScratchPostgres.start()
                : Shared.mysql("--gtid-mode=ON", "--enforce-gtid-consistency=ON");
    }

    private static Source connect(ScratchServer server, Accrete accrete) {
        return new Source(server.endpoint(), accrete, "main", DATABASE);
    }

    private static Path dataOf(ScratchServer server) {
        try (SqlConnection connection = SqlConnection.open(server.endpoint())) {
            return Path.of(
                    connection.string(server instanceof ScratchMySql ? "SELECT @@datadir" : "SHOW data_directory"));
        }
    }

    private static void sync(Accrete accrete, int exitCode) {
        Accrete.Result result = accrete.call("sync");
        assertThat(result.exitCode()).as(result.toString()).isEqualTo(exitCode);
    }

    private static void copy(Source source) {
        source.accrete.onboard(source.sql(OnSharedProject.TABLE, OnSharedProject.ROWS).name);
        sync(source.accrete, 0);
    }

    private static void insert(Source source, int from, int count) {
        for (int id = from; id < from + count; id++) {
            source.sql("INSERT INTO t (id, n, note) VALUES (" + id + ", 0, 'later')");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "postgres"})
    void aRestartLosesNothingAndARestoreThatIsWrittenToHolds(String kind) throws Exception {
        try (ScratchServer server = server(kind)) {
            Accrete accrete = Accrete.on(server, "");
            Path data = dataOf(server);
            try (Source source = connect(server, accrete)) {
                copy(source);
            }
            Runnable[] restore = new Runnable[1];
            server.restart(() -> restore[0] = Bench.keep(data));
            List<String> before;
            try (Source source = connect(server, accrete)) {
                insert(source, 100, 5);
                sync(accrete, 0);
                before = source.assertCurrent().rows();
            }

            server.restart(restore[0]);
            try (Source source = connect(server, accrete)) {
                // The same statements end at the same positions, and the rest take the log past the mark.
                insert(source, 200, 799);
                sync(accrete, 1);
                assertThat(source.assertHeld("incomplete-log", before).status().findings())
                        .anyMatch(finding -> finding.message().contains("restore"));
                accrete.succeed("reonboard", source.name, "--reason", "restored");
                sync(accrete, 0);
                source.assertCurrent();
            }
        }
    }

    @Test
    void aPurgeHoldsOnlyIfATransactionWasNotRead() throws Exception {
        try (ScratchServer server = server("mysql");
                Source source = connect(server, Accrete.on(server, ""))) {
            copy(source);
            purge(source);
            insert(source, 100, 1);
            sync(source.accrete, 0);
            List<String> before = source.assertCurrent().rows();

            insert(source, 200, 1);
            purge(source);
            sync(source.accrete, 1);
            source.assertHeld("incomplete-log", before);
        }
    }

    /** The server keeps a file while it has yet to notice that its reader has gone. */
    private static void purge(Source source) {
        source.sql("FLUSH BINARY LOGS");
        String newest = source.server.strings("SHOW BINARY LOGS").stream()
                .reduce((earlier, later) -> later)
                .orElseThrow();
        Accrete.eventually()
                .pollInSameThread()
                .until(() -> source.sql("PURGE BINARY LOGS TO '" + newest + "'")
                                .server
                                .strings("SHOW BINARY LOGS")
                                .size()
                        == 1);
    }

    @Test
    void aPromotedServerThatHasTheSlotLosesNothing() throws Exception {
        try (ScratchServer server = server("postgres")) {
            Accrete accrete = Accrete.on(server, "");
            Path data = dataOf(server);
            try (Source source = connect(server, accrete)) {
                copy(source);
                insert(source, 100, 5);
                assertThat(source.server.string("SELECT to_jsonb(slot) ->> 'failover' FROM pg_replication_slots slot"))
                        .isNotEqualTo("false");
            }
            server.restart(() -> Accrete.execute(data, List.of("touch", "standby.signal")));
            try (SqlConnection standby = SqlConnection.open(server.endpoint())) {
                assertThat(standby.string("SELECT pg_promote()")).isEqualTo("t");
            }
            try (Source source = connect(server, accrete)) {
                insert(source, 200, 5);
                sync(accrete, 0);
                source.assertCurrent();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "postgres"})
    void aPowerCutLosesNothing(String kind) throws Exception {
        try (ScratchServer server = server(kind);
                Accrete accrete = Accrete.on(server, "merge-interval: 2s\ncommit-interval: 1s\n");
                Source source = connect(server, accrete)) {
            accrete.run();
            source.onboard(OnSharedProject.TABLE, OnSharedProject.ROWS);
            for (int cut = 1; cut <= 2; cut++) {
                insert(source, cut * 10_000, 1_000);
                source.sync("ALTER TABLE t ADD added_" + cut + " INT").sql("UPDATE t SET n = " + cut);
                PowerCut.strike(accrete::processes, accrete.root);
                accrete.run();
                source.sync("DELETE FROM t WHERE id = " + cut).assertCurrent();
            }
            accrete.git("fsck");
            assertThat(accrete.git("status", "--short", "tables", "generated")).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "postgres"})
    void aRebuildWaitsForACommitThatIsLoggedAndNotYetVisible(String kind) throws Exception {
        boolean mysql = kind.equals("mysql");
        try (ScratchServer server = mysql
                        ? Shared.mysql("--plugin-load-add=semisync_source.so", "--rpl-semi-sync-source-timeout=600000")
                        : ScratchPostgres.start("synchronous_standby_names=absent", "synchronous_commit=local");
                Accrete accrete = Accrete.on(server, "");
                Source source = connect(server, accrete);
                SqlConnection writer = source.connect()) {
            accrete.run();
            source.onboard(OnSharedProject.TABLE, OnSharedProject.ROWS);
            writer.execute(mysql ? "SET GLOBAL rpl_semi_sync_source_enabled = ON" : "SET synchronous_commit = on");
            CompletableFuture<?> commit =
                    CompletableFuture.runAsync(() -> writer.execute("INSERT INTO t VALUES (4, 4, 'waits')"));
            Accrete.eventually()
                    .until(() -> Rows.column(source.sync().base(), "id").contains(4));

            source.reonboard();
            assertThat(Rows.column(source.base(), "id")).contains(4);
            assertThat(source.status().error().message()).contains("a read", "miss");

            source.sql(
                    mysql
                            ? "SET GLOBAL rpl_semi_sync_source_enabled = OFF"
                            : "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
            commit.join();
            awaitHealthy(source);
        }
    }

    @Test
    void aByteThatStandsForNoCharacterHoldsOnlyItsTable() throws Exception {
        try (ScratchServer server = server("postgres");
                SqlConnection admin = SqlConnection.open(server.endpoint())) {
            admin.execute("CREATE DATABASE old ENCODING WIN1252 TEMPLATE template0");
            Endpoint endpoint = server.endpoint().withDatabase("old");
            Accrete accrete = new Accrete();
            accrete.succeed("init", Accrete.url(endpoint));
            accrete.configure(Accrete.QUICK_ENGINES);
            try (Source text = new Source(endpoint, accrete, "main");
                    Source bytes = new Source(endpoint, accrete, "main")) {
                accrete.onboard(text.sql("CREATE TABLE t (id int PRIMARY KEY, café text)").name);
                copy(bytes);
                List<String> before = bytes.rows();
                bytes.sql("UPDATE t SET note = convert_from('\\x81', 'WIN1252')");
                text.sql("INSERT INTO t VALUES (1, '5 €')");
                sync(accrete, 1);
                text.assertCurrent();
                bytes.assertHeld("incomplete-log", before);
            }
        }
    }

    @Test
    void oldFilesNeitherDetachATableNorLiftItsMask() throws Exception {
        try (ScratchServer server = server("mysql");
                Accrete accrete = Accrete.on(server, "merge-interval: 2s\ncommit-interval: 1s\n");
                Source source = connect(server, accrete)) {
            accrete.git("commit", "-am", "Configure");
            accrete.git("branch", "empty");
            accrete.run();
            source.onboard(OnSharedProject.TABLE, OnSharedProject.ROWS);
            String clear = accrete.git("rev-parse", "HEAD").strip();

            accrete.git("checkout", "empty");
            assertThatThrownBy(accrete::sync).hasMessageContaining("has the branch empty checked out");
            insert(source, 100, 1);
            Accrete.eventually()
                    .until(() -> accrete.read(accrete.log.toString()).contains("checked out"));
            accrete.git("checkout", "main");
            source.sync().assertCurrent();

            source.sink("columns: {note: {mask: 'null'}}")
                    .approve("change-type", "note")
                    .sync();
            accrete.git("checkout", "--no-overlay", clear, "--", "tables", "generated");
            source.sync().sync("INSERT INTO t VALUES (5, 5, 'secret')");
            assertThat(source.status().state()).isEqualTo(State.HELD);
            assertThat(Rows.ofLake(source.cdc()))
                    .anyMatch(row -> row.startsWith("5|5|"))
                    .noneMatch(row -> row.contains("secret"));

            source.approve("change-type", "note").sync().assertCurrent();
        }
    }

    private static HttpResponse<String> get(Accrete accrete, String path) throws IOException, InterruptedException {
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create(
                                        accrete.read(".accrete/status-page").strip() + path))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }

    private static void awaitUnsure(Source source, String cause) {
        Accrete.eventually().untilAsserted(() -> {
            TableStatus status = source.status();
            assertThat(status.state()).isEqualTo(State.FAILED);
            assertThat(status.error().message()).contains(cause);
            assertThat(get(source.accrete, "healthz").statusCode()).isEqualTo(503);
            assertThat(get(source.accrete, "api/status").body()).doesNotContain("\"current\"");
            assertThat(get(source.accrete, "metrics").body()).contains("accrete_healthy 0.0");
        });
    }

    private static void awaitHealthy(Source source) {
        Accrete.eventually().untilAsserted(() -> {
            source.assertCurrent();
            assertThat(get(source.accrete, "healthz").statusCode()).isEqualTo(200);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "postgres"})
    void aFrozenSourceIsNotCurrent(String kind) throws Exception {
        try (ScratchServer server = server(kind);
                Accrete accrete = Accrete.on(server, "");
                Source source = connect(server, accrete)) {
            accrete.run();
            awaitHealthy(source.onboard(OnSharedProject.TABLE, OnSharedProject.ROWS));
            Path pidFile = kind.equals("mysql")
                    ? Path.of(source.server.string("SELECT @@pid_file"))
                    : dataOf(server).resolve("postmaster.pid");
            ProcessHandle first = ProcessHandle.of(
                            Long.parseLong(Files.readAllLines(pidFile).get(0)))
                    .orElseThrow();
            Supplier<List<ProcessHandle>> processes =
                    () -> Stream.concat(Stream.of(first), first.descendants()).toList();

            List<ProcessHandle> frozen = Freezer.freeze(processes);
            try {
                awaitUnsure(source, "nothing has come from the log of main");
            } finally {
                Freezer.thaw(frozen);
            }
            awaitHealthy(source);
        }
    }

    @Test
    void aCatalogThatOthersUseToo() throws Exception {
        Path lake = Accrete.folder("lake");
        String database = "jdbc:sqlite:" + lake.resolve("catalog.db");
        String settings = "clusters: {catalog: {type: jdbc, uri: '" + database + "', warehouse: 'file://" + lake
                + "', jdbc.journal_mode: WAL, jdbc.busy_timeout: '5000'}}\n";
        try (ScratchServer server = server("mysql");
                Accrete first = Accrete.on(server, settings);
                Source source = connect(server, first)) {
            copy(source);
            String written = source.status().base().metadata();
            Accrete second = Accrete.on(server, settings);
            second.onboard(source.name);
            assertThat(second.call("sync").out()).contains("belongs to another project");
            second.succeed("offboard", source.name);
            assertThat(source.status().base().metadata()).isEqualTo(written);

            String history = first.succeed("history", source.name, "--json");
            try (Lake open = new Lake(Bench.catalog(first))) {
                rewriteAsParquet(open.load(AuditTable.NAME));
            }
            assertThat(first.callInNewProcess("history", source.name, "--json").out())
                    .isEqualTo(history)
                    .contains("onboarded");

            first.run();
            awaitHealthy(source);
            assertThat(get(first, "api/history?table=" + source.name).body()).contains("onboarded");
            whileLocked(database, () -> awaitUnsure(source, "cannot renew its lease"));
            awaitHealthy(source.sync("DELETE FROM t WHERE id = 1"));
        }
    }

    private static void whileLocked(String database, Runnable work) throws SQLException {
        try (Connection connection = DriverManager.getConnection(database + "?busy_timeout=30000");
                Statement statement = connection.createStatement()) {
            statement.execute("BEGIN IMMEDIATE");
            work.run();
        }
    }

    /** As a catalog's own compaction does. The table has one partition. */
    private static void rewriteAsParquet(Table table) throws IOException {
        RewriteFiles rewrite = table.newRewrite();
        DataFile old = null;
        try (CloseableIterable<FileScanTask> files = table.newScan().planFiles()) {
            for (FileScanTask task : files) {
                old = task.file();
                rewrite.deleteFile(old);
            }
        }
        DataWriter<Object> writer = Parquet.writeData(
                        table.io().newOutputFile(table.locationProvider().newDataLocation("compacted.parquet")))
                .forTable(table)
                .withPartition(old.partition())
                .createWriterFunc((schema, stored) -> GenericParquetWriter.create(schema, stored))
                .build();
        try (writer;
                var rows = IcebergGenerics.read(table).build()) {
            rows.forEach(writer::write);
        }
        rewrite.addFile(writer.toDataFile()).commit();
    }

    @Test
    void aTableWaitsForItsAdministratorAndGoesOnByItself() throws Exception {
        try (ScratchServer server = server("postgres");
                Accrete accrete = new Accrete();
                Source source = connect(server, accrete)) {
            source.sql(
                    OnSharedProject.TABLE,
                    OnSharedProject.ROWS,
                    "CREATE ROLE guest LOGIN PASSWORD 'guest'",
                    "GRANT USAGE ON SCHEMA shop TO guest",
                    "GRANT SELECT ON t TO guest");
            Endpoint guest = server.endpoint().as("guest", "guest");
            String script = accrete.succeed("init", Accrete.url(guest), "--print-sql");
            int last = script.lastIndexOf("SELECT");
            source.sql(script.substring(0, last), script.substring(last));
            assertThat(accrete.call("init", Accrete.url(guest)).error()).contains("does not own the publication");
            accrete.configure(Accrete.QUICK_ENGINES);
            accrete.run();

            List<String> statements = accrete.call("onboard", source.name)
                    .error()
                    .lines()
                    .filter(line -> line.endsWith(";"))
                    .toList();
            Accrete.eventually().until(() -> source.status().state() == State.FAILED);
            assertThat(source.status().error().message()).contains("cannot be published");
            statements.forEach(source::sql);
            awaitHealthy(source);
        }
    }
}
