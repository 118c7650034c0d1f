package dev.accrete.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.Shards;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.Names;
import dev.accrete.source.TableReader;
import java.util.Collections;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one shard after another. A boundary is a shard's name and a key in it, or the name alone for its end. */
final class ShardedReader implements TableReader {
    private final NavigableMap<String, ShardedDatabase.Part> parts;
    private final Shape whole;

    ShardedReader(NavigableMap<String, ShardedDatabase.Part> parts, Shape whole) {
        this.parts = parts;
        this.whole = whole;
    }

    @Override
    public long estimatedRows() {
        // Only one shard is asked, since there can be thousands.
        return parts.isEmpty()
                ? 0
                : parts.size() * reader(parts.firstEntry().getValue(), whole).estimatedRows();
    }

    @Override
    public long estimatedBytes() {
        // Only one shard is asked, since there can be thousands.
        return parts.isEmpty()
                ? 0
                : parts.size() * reader(parts.firstEntry().getValue(), whole).estimatedBytes();
    }

    @Override
    public String ordering(List<String> key) {
        return Names.digest(
                parts.values().stream()
                        .collect(Collectors.groupingBy(
                                ShardedDatabase.Part::server, LinkedHashMap::new, Collectors.toList()))
                        .entrySet()
                        .stream()
                        .flatMap(server -> server
                                .getKey()
                                .strings(
                                        "SELECT CONCAT_WS('.', table_schema, column_name, collation_name) FROM information_schema.columns"
                                                + " WHERE table_name = ? AND collation_name IS NOT NULL AND column_name MEMBER OF (?) ORDER BY 1",
                                        server.getValue().get(0).table().table(),
                                        Json.write(key))
                                .stream())
                        .collect(joining(",")),
                16);
    }

    @Override
    public List<String> boundary(List<String> key, List<String> after, int rows) {
        String shard = shardAfter(after);
        if (shard == null) {
            return List.of();
        }
        ShardedDatabase.Part part = requireNonNull(parts.get(shard));
        return Stream.concat(
                        Stream.of(shard),
                        reader(part, part.shape()).boundary(own(key), within(shard, after), rows).stream())
                .toList();
    }

    @Override
    public Iterator<Map<String, @Nullable Object>> read(
            String select, List<String> key, List<String> after, List<String> through) {
        ShardedDatabase.Part part = through.isEmpty() ? null : parts.get(through.get(0));
        if (part == null) {
            return Collections.emptyIterator();
        }
        String shard = through.get(0);
        Shape own = part.shape();
        // A shard that is still on the old schema has null for the new columns.
        String columns = whole.names().stream()
                .map(name -> (name.equals(Shards.COLUMN.name())
                                ? "_utf8mb4 x'" + HexFormat.of().formatHex(shard.getBytes(UTF_8)) + "'"
                                : own.find(name)
                                        .map(column -> Names.backticks(column.name()))
                                        .filter(same -> own.column(name).isPresent())
                                        .orElse("NULL"))
                        + " AS " + Names.backticks(name))
                .collect(joining(", "));
        Shape read = Shape.of(
                whole.columns().stream()
                        .map(column -> column.equals(Shards.COLUMN) ? column.withType("text") : column)
                        .toList(),
                List.of());
        return reader(part, read)
                .read(
                        "WITH shard AS (SELECT " + columns + " FROM "
                                + part.table().quoted() + ")\n" + select,
                        own(key),
                        within(shard, after),
                        within(shard, through));
    }

    private @Nullable String shardAfter(List<String> boundary) {
        if (boundary.isEmpty()) {
            return parts.ceilingKey("");
        }
        return boundary.size() > 1 ? parts.ceilingKey(boundary.get(0)) : parts.higherKey(boundary.get(0));
    }

    private static List<String> within(String shard, List<String> boundary) {
        return boundary.indexOf(shard) == 0 ? boundary.subList(1, boundary.size()) : List.of();
    }

    private static List<String> own(List<String> key) {
        return key.stream()
                .filter(column -> !column.equals(Shards.COLUMN.name()))
                .toList();
    }

    private static TableReader reader(ShardedDatabase.Part part, Shape shape) {
        return new MySqlTableReader(part.server(), part.table(), shape);
    }
}
