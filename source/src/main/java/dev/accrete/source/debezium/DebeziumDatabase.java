package dev.accrete.source.debezium;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Debezium;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.Servers;
import dev.accrete.source.ReadinessProblem;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.TableReader;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A database that is used only for its catalog and for reads. What has to be ready is its Debezium connector. */
public abstract sealed class DebeziumDatabase implements SourceDatabase permits DebeziumMySql, DebeziumPostgres {
    final Endpoint endpoint;

    private final Debezium debezium;
    private final SourceDatabase database;
    private @Nullable ConnectorSettings settings;

    DebeziumDatabase(Servers servers, SourceDatabase database) {
        endpoint = servers.primary();
        debezium = requireNonNull(servers.debezium());
        this.database = database;
    }

    abstract boolean sendsDdl();

    abstract List<ReadinessProblem> serverProblems();

    abstract List<String> losses(TableName table, Losses losses);

    final ConnectorSettings settings() {
        if (settings == null) {
            settings = ConnectorSettings.of(debezium);
        }
        return settings;
    }

    @Override
    public final void checkReady() {
        List<ReadinessProblem> problems = new ArrayList<>(serverProblems());
        problems.addAll(ConnectorFaults.of(settings()));
        TopicFaults.of(debezium, settings(), sendsDdl(), clock()).stream()
                .filter(shown ->
                        problems.stream().noneMatch(known -> known.remedy().equals(shown.remedy())))
                .forEach(problems::add);
        ReadinessProblem.failIfAny(endpoint, problems);
    }

    @Override
    public final List<String> warnings() {
        return List.of("Debezium can lose a change with no sign in its topics, as docs/debezium.md lists."
                + " Set verify-interval, so that such a loss is found");
    }

    @Override
    public final List<String> warnings(TableName table, Shape shape) {
        return settings().captures(table).orElse(true)
                ? losses(table, new Losses(shape, settings()))
                : List.of("the connector does not capture it, so it fails until the connector's lists include it");
    }

    @Override
    public final Instant clock() {
        return database.clock();
    }

    @Override
    public final List<TableName> tables() {
        return database.tables();
    }

    @Override
    public final Optional<Shape> describe(TableName table) {
        return database.describe(table);
    }

    @Override
    public final List<String> columnsWithDefaults(TableName table) {
        return database.columnsWithDefaults(table);
    }

    @Override
    public final TableReader reader(TableName table, Shape shape) {
        return database.reader(table, shape);
    }

    @Override
    public final void awaitCommits(TableName table, Duration limit) {
        database.awaitCommits(table, limit);
    }

    @Override
    public final void close() {
        database.close();
    }
}
