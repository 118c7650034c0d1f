package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.control.project.Project;
import dev.accrete.control.status.TableStatus;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.state.AuditEntry;
import dev.accrete.core.text.Json;
import dev.accrete.engine.threads.Threads;
import dev.accrete.lake.Lake;
import dev.accrete.plan.facts.State;
import dev.accrete.source.SqlConnection;
import dev.accrete.source.mysql.ScratchMySql;
import dev.accrete.source.postgres.PostgresConnection;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.iceberg.Table;

/** A new database with a table t in it, and the project that copies it. */
final class Source implements AutoCloseable {
    private static final AtomicInteger DATABASES = new AtomicInteger();

    final Accrete accrete;
    final SqlConnection server;
    final TableId id;
    final TableName table;
    final String name;

    Source(ScratchMySql server, Accrete accrete) {
        this(server.endpoint(), accrete, "main");
    }

    Source(Endpoint endpoint, Accrete accrete, String source) {
        this(endpoint, accrete, source, "db" + DATABASES.incrementAndGet());
    }

    Source(Endpoint endpoint, Accrete accrete, String source, String database) {
        this.accrete = accrete;
        table = new TableName(database, "t");
        id = new TableId(source, table);
        name = source.equals("main") ? table.toString() : id.toString();
        server = SqlConnection.open(endpoint);
        sql("CREATE SCHEMA IF NOT EXISTS " + database, use());
    }

    private String use() {
        return (server instanceof PostgresConnection ? "SET search_path = " : "USE ") + table.database();
    }

    /** Another session, in the same database. */
    SqlConnection connect() {
        SqlConnection other = SqlConnection.open(server.endpoint());
        other.execute(use());
        return other;
    }

    Source sql(String... statements) {
        Arrays.stream(statements).forEach(server::execute);
        return this;
    }

    /** Runs an INSERT whose SELECT has the numbers 1 to count as n. */
    Source fill(int count, String columns) {
        return sql(
                "SET cte_max_recursion_depth = " + count,
                "INSERT INTO t WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < " + count
                        + ") SELECT " + columns + " FROM s");
    }

    Source onboard(String... setUp) {
        sql(setUp).accrete.onboard(name);
        return sync();
    }

    /** Runs the statements, and waits for this table alone. */
    Source sync(String... statements) {
        assertThat(isOnboarded()).as("%s is onboarded", name).isTrue();
        sql(statements).accrete.sync(id);
        return this;
    }

    private boolean isOnboarded() {
        return Files.exists(accrete.root.resolve(Project.tableFile(id, Project.CONTRACT)));
    }

    /** Takes the table out of the project, if it is there, so that it costs later tests nothing. */
    void offboard() {
        if (isOnboarded()) {
            accrete.succeed("offboard", name);
        }
    }

    Source sink(String yaml) {
        accrete.edit(id, Project.SINK, old -> yaml);
        return this;
    }

    Source approve(String... ruleAndColumn) {
        accrete.succeed(
                Stream.of(Stream.of("approve", name), Arrays.stream(ruleAndColumn), Stream.of("--reason", "a test"))
                        .flatMap(words -> words)
                        .toArray(String[]::new));
        return this;
    }

    Source reonboard() {
        accrete.succeed("reonboard", name, "--reason", "a test");
        return sync();
    }

    TableStatus status() {
        return accrete.status(id);
    }

    Table base() {
        return Rows.table(status().base().metadata());
    }

    Table cdc() {
        return Rows.table(status().cdc().metadata());
    }

    /** Gives the live base table to a test that changes it from outside. */
    void tamper(Consumer<Table> change) {
        try (Lake lake = Project.open(accrete.root).existingLake().orElseThrow()) {
            change.accept(lake.load(table));
        }
    }

    List<String> rows() {
        return server instanceof PostgresConnection ? Rows.ofPostgres(server, table) : Rows.ofSource(server, table);
    }

    Source assertCurrent() {
        assertThat(status().state()).as(() -> status().toString()).isEqualTo(State.CURRENT);
        assertThat(Rows.ofLake(base())).isEqualTo(rows());
        return this;
    }

    Source assertHeld(String rule, List<String> rows) {
        assertThat(Rows.ofLake(assertHeld(rule).base())).isEqualTo(rows);
        return this;
    }

    Source assertHeld(String rule) {
        assertThat(status().state()).as(() -> status().toString()).isEqualTo(State.HELD);
        assertThat(status().findings())
                .extracting(finding -> finding.rule().toString())
                .contains(rule);
        return this;
    }

    List<AuditEntry> history() {
        return Json.MAPPER.convertValue(
                Json.read(accrete.succeed("history", name, "--json"), JsonNode.class)
                        .get("history"),
                new TypeReference<List<AuditEntry>>() {});
    }

    /** Inserts, updates, changes keys and deletes, on a table (id, n, ...), until it is closed. It is slow, since every commit costs the engines that all tests share. */
    Writer writer(int keys) {
        return new Writer(this, keys, Duration.ofMillis(500));
    }

    /** Runs statements as fast as the server takes them, for as long as the work lasts. */
    void whileWriting(IntFunction<String> statement, Runnable work) {
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<?> writer = CompletableFuture.runAsync(
                () -> {
                    Random random = new Random(1);
                    try (SqlConnection session = connect()) {
                        while (!done.get()) {
                            session.execute(statement.apply(random.nextInt(1000)));
                            LockSupport.parkNanos(2_000_000);
                        }
                    }
                },
                task -> Threads.start("writer", task));
        try {
            work.run();
        } finally {
            done.set(true);
            writer.join();
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
