package dev.accrete.source.mysql;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.Shards;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Servers;
import dev.accrete.source.SourceDatabase;
import dev.accrete.source.TableReader;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Several MySQL servers or databases, whose tables of one name count as one. */
public final class ShardedDatabase implements SourceDatabase {
    private final Servers servers;
    private final Predicate<String> wanted;
    private final Map<String, MySqlConnection> connections = new HashMap<>();

    /** One shard of a table. */
    record Part(MySqlConnection server, TableName table) {
        Shape shape() {
            return new MySqlCatalog(server)
                    .describe(table)
                    .orElseThrow(() -> AccreteException.broken(
                            table + " has just been dropped on " + server.endpoint(), "try again"));
        }
    }

    /** Leaves out the shards whose names are not {@code wanted}. */
    public ShardedDatabase(Servers servers, Predicate<String> wanted) {
        this.servers = servers;
        this.wanted = wanted;
    }

    private MySqlConnection connection(String server) {
        return connections.computeIfAbsent(
                server, name -> new MySqlConnection(requireNonNull(servers.all().get(name))));
    }

    private Stream<MySqlConnection> everyServer() {
        return servers.all().keySet().stream().map(this::connection);
    }

    private NavigableMap<String, Part> parts(TableName table) {
        NavigableMap<String, Part> parts = new TreeMap<>();
        servers.all()
                .keySet()
                .forEach(server -> new MySqlCatalog(connection(server))
                        .named(table.table()).stream()
                                .filter(part ->
                                        servers.whole(part).equals(table) && wanted.test(servers.shard(server, part)))
                                .forEach(part ->
                                        parts.put(servers.shard(server, part), new Part(connection(server), part))));
        return parts;
    }

    @Override
    public void checkReady() {
        everyServer().forEach(MySqlReadiness::check);
        if (everyServer()
                        .map(server -> server.variable("server_uuid"))
                        .distinct()
                        .count()
                < servers.all().size()) {
            throw AccreteException.usage("two of the source's shards are the same server", "list each server once");
        }
    }

    @Override
    public List<String> warnings() {
        return everyServer()
                .flatMap(server -> MySqlReadiness.warnings(server).stream())
                .distinct()
                .toList();
    }

    @Override
    public List<TableName> tables() {
        return everyServer()
                .flatMap(server -> new MySqlCatalog(server).tables().stream())
                .map(servers::whole)
                .distinct()
                .toList();
    }

    @Override
    public Optional<Shape> describe(TableName table) {
        Map<String, Shape> shapes = new HashMap<>();
        parts(table).forEach((shard, part) -> shapes.put(shard, part.shape()));
        return shapes.isEmpty()
                ? Optional.empty()
                : Optional.of(Shards.join(servers.primary().dialect().types(), shapes));
    }

    @Override
    public List<String> columnsWithDefaults(TableName table) {
        return parts(table).values().stream()
                .flatMap(part -> new MySqlCatalog(part.server).columnsWithDefaults(part.table).stream())
                .distinct()
                .toList();
    }

    @Override
    public TableReader reader(TableName table, Shape shape) {
        return new ShardedReader(parts(table), shape);
    }

    @Override
    public Instant clock() {
        return servers.all().keySet().stream()
                .map(this::connection)
                .map(MySqlDatabase::clock)
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    @Override
    public void awaitCommits(TableName table, Duration limit) {
        parts(table).values().stream()
                .map(Part::server)
                .distinct()
                .forEach(server -> MySqlCommits.await(server, limit));
    }

    @Override
    public void close() {
        connections.values().forEach(MySqlConnection::close);
    }
}
