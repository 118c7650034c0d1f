package dev.accrete.core.settings;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Settings.Changefeed;
import dev.accrete.core.source.Trait;
import dev.accrete.core.text.Names;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Where a source's tables are.
 *
 * @param all the servers by their shard names; a source with a single URL has one, under the empty name
 * @param replica where rows are read, to spare the primary
 * @param databases for each database of the lake, the pattern of those that are its shards
 */
public record Servers(
        Map<String, Endpoint> all,
        @Nullable Endpoint replica,
        Map<String, String> databases,
        @Nullable Changefeed changefeed,
        @Nullable Debezium debezium) {
    public Servers(
            Map<String, Endpoint> all,
            @Nullable Endpoint replica,
            Map<String, String> databases,
            @Nullable Changefeed changefeed) {
        this(all, replica, databases, changefeed, null);
    }

    public Servers {
        Map<String, Endpoint> sorted = new TreeMap<>(all);
        if (debezium != null) {
            if (!all.containsKey("") || !databases.isEmpty()) {
                throw AccreteException.usage(
                        "shards cannot be read from Debezium's topics", "give each of these a source of its own");
            }
            sorted.replaceAll((name, server) ->
                    server.withDialect(server.dialect().inUrl().throughDebezium()));
        }
        all = Collections.unmodifiableMap(sorted);
        if ((!all.containsKey("") || !databases.isEmpty())
                && all.values().stream().anyMatch(server -> !server.dialect().has(Trait.CAN_BE_SHARDED))) {
            throw AccreteException.usage(
                    "only " + Dialect.productsWith(Trait.CAN_BE_SHARDED) + " servers can be shards",
                    "give each of these a source of its own");
        }
        if (all.values().stream()
                .anyMatch(server -> server.dialect().has(Trait.NEEDS_CHANGEFEED) != (changefeed != null))) {
            throw AccreteException.usage(
                    "a " + Dialect.productsWith(Trait.NEEDS_CHANGEFEED)
                            + " source needs a changefeed, and no other can have one",
                    "name TiCDC's brokers: with --kafka for `accrete init`, or as changefeed: {kafka: host:9092, topic: name}");
        }
    }

    /** The source's only server, or the first of its shards. */
    public Endpoint primary() {
        return all.values().iterator().next();
    }

    public boolean areShards() {
        return !all.containsKey("") || !databases.isEmpty();
    }

    /** The logical table that a server's table is a shard of. A database that no pattern matches keeps its name. */
    public TableName whole(TableName part) {
        List<String> matching = databases.entrySet().stream()
                .filter(pattern -> Names.glob(pattern.getValue(), 0)
                        .matcher(part.database())
                        .matches())
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
        return matching.isEmpty() ? part : new TableName(matching.get(0), part.table());
    }

    /** The value of {@code _accrete_shard} in the rows that come from this table on this server. */
    public String shard(String server, TableName part) {
        boolean several = databases.containsKey(whole(part).database());
        return server.isEmpty() ? part.database() : several ? server + "/" + part.database() : server;
    }

    /** A copy in which each server is what {@code change} returns for it. */
    public Servers withEach(UnaryOperator<Endpoint> change) {
        Map<String, Endpoint> changed = new TreeMap<>(all);
        changed.replaceAll((name, server) -> change.apply(server));
        return new Servers(changed, replica == null ? null : change.apply(replica), databases, changefeed, debezium);
    }
}
