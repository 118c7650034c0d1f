package dev.accrete.capture.shards;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.SourceLog;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.event.SchemaEvent;
import dev.accrete.core.rules.Drift;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.Shards;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Servers;
import dev.accrete.core.text.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Tracks the shape of each shard (a part), and turns its rows and changes into those of the logical table (the whole). */
final class ShardedTables {
    /** A shard that exists, and whose columns are not known. */
    private static final Shape UNKNOWN = Shape.of(List.of(), List.of());

    private final Servers servers;
    private final ChangeStream stream;

    /** The shards' shapes by server. The journal stores them as shadows, with the server's name in front of the database's. */
    private final Map<String, Map<TableName, Shape>> parts = new HashMap<>();

    /** The logical table of each shard that exists, cached because every row needs it. */
    private final Map<TableName, TableName> wholes = new ConcurrentHashMap<>();

    ShardedTables(Servers servers, ChangeStream stream) {
        this.servers = servers;
        this.stream = stream;
        stream.tables().shadows().forEach((name, shape) -> {
            String[] place = name.database().split(":", 2);
            if (place.length == 2) {
                store(place[0], new TableName(place[1], name.table()), shape);
            }
        });
    }

    private Map<TableName, Shape> of(String server) {
        return parts.computeIfAbsent(server, first -> new HashMap<>());
    }

    /** A null shape means that the shard is gone. */
    private void store(String server, TableName part, @Nullable Shape shape) {
        of(server).compute(part, (same, old) -> shape);
        if (parts.values().stream().anyMatch(tables -> tables.containsKey(part))) {
            wholes.computeIfAbsent(part, servers::whole);
        } else {
            wholes.remove(part);
        }
    }

    TableName whole(TableName part) {
        TableName cached = wholes.get(part);
        return cached != null ? cached : servers.whole(part);
    }

    Set<TableName> on(String server) {
        return Set.copyOf(of(server).keySet());
    }

    boolean has(String server, TableName part) {
        return of(server).containsKey(part);
    }

    @Nullable
    Shape shapeOf(String server, TableName part) {
        return Optional.ofNullable(of(server).get(part))
                .filter(shape -> !shape.equals(UNKNOWN))
                .orElse(null);
    }

    void row(String server, TableName part, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
        TableName whole = whole(part);
        List<String> own = requireNonNull(shapeOf(server, part)).names();
        String shard = servers.shard(server, part);
        Shape shape = stream.shapeOf(whole);
        if (shape == null) {
            // Another shard's columns are not known, so no layout is.
            Object[] image = requireNonNull(after == null ? before : after);
            stream.opaque(
                    whole,
                    before == null
                            ? RowEvent.Operation.INSERT
                            : after == null ? RowEvent.Operation.DELETE : RowEvent.Operation.UPDATE,
                    Json.write(Map.of(shard, image)).getBytes(UTF_8));
        } else {
            stream.row(whole, widened(before, own, shape, shard), widened(after, own, shape, shard));
        }
    }

    /** Puts a shard's values in the logical table's column order, with the shard's name last. */
    private static @Nullable Object @Nullable [] widened(
            @Nullable Object @Nullable [] image, List<String> own, Shape whole, String shard) {
        if (image == null) {
            return null;
        }
        @Nullable Object[] values = new Object[whole.columns().size()];
        for (int i = 0; i < values.length - 1; i++) {
            String name = whole.columns().get(i).name();
            int place = i < own.size() && own.get(i).equals(name) ? i : own.indexOf(name);
            values[i] = place < 0 ? null : image[place];
        }
        values[values.length - 1] = shard;
        return values;
    }

    void change(String server, TableName part, Change own, String statement) {
        TableName whole = whole(part);
        boolean existed = has(server, part);
        if (!existed
                && stream.tables().wanted().stream()
                        .noneMatch(table -> table.database().equals(whole.database()))) {
            return;
        }
        boolean gone = own.has(Kind.TABLE_DROPPED) || own.has(Kind.TABLE_RENAMED);
        Shape kept = gone ? null : own.after() == null ? UNKNOWN : own.after();
        store(server, part, kept);
        stream.tables().keepShadow(new TableName(server + ":" + part.database(), part.table()), kept);
        Shape before = stream.shapeOf(whole);
        if (!stream.publishes(whole) || before == null || (gone && !existed)) {
            return;
        }
        String shard = servers.shard(server, part);
        Map<String, Shape> shards = shards(whole);
        Shape after = joined(shards);
        Change change;
        if (gone) {
            change = new Change(
                    before,
                    after,
                    shards.isEmpty()
                            ? own.effects()
                            : List.of(Effect.onTable(Kind.ROWS_REMOVED, "the loss of the shard " + shard)));
        } else if (!existed) {
            // A shard that is created in the log is empty, and all its rows will be in the log too.
            change = new Change(
                    before,
                    after,
                    own.effects().isEmpty()
                            ? List.of()
                            : List.of(Effect.onTable(Kind.ROWS_REMOVED, "the arrival of the shard " + shard)));
        } else {
            change = new Change(before, after, own.effects(), new Change.Part(shard, own));
        }
        stream.change(whole, change, statement);
    }

    /** Compares one shard's followed shape with what its catalog says. */
    void compare(String server, TableName part, @Nullable Shape found) {
        Shape followed = shapeOf(server, part);
        Drift.between(followed, found, has(server, part))
                .ifPresent(change -> change(
                        server,
                        part,
                        followed == null && found != null
                                ? change.with(Effect.onTable(Kind.UNKNOWN, "the shard was not followed until now"))
                                : change,
                        SchemaEvent.READ_FROM_CATALOG));
    }

    void forgetServersOtherThan(List<String> kept) {
        Set.copyOf(parts.keySet()).stream()
                .filter(server -> !kept.contains(server))
                .forEach(server -> on(server).forEach(part -> compare(server, part, null)));
    }

    /** Gives the stream a table's shape, once every shard has been compared with its catalog. */
    void sightJoinedShape(TableName whole) {
        Map<String, Shape> shards = shards(whole);
        if (!shards.containsValue(UNKNOWN)) {
            stream.expect(new SourceLog.Sighting(whole, Position.START, joined(shards)));
        }
    }

    private Map<String, Shape> shards(TableName whole) {
        Map<String, Shape> shards = new HashMap<>();
        parts.forEach((server, tables) -> tables.forEach((part, shape) -> {
            if (whole(part).equals(whole)) {
                shards.put(servers.shard(server, part), shape);
            }
        }));
        return shards;
    }

    private static @Nullable Shape joined(Map<String, Shape> shards) {
        return shards.isEmpty() || shards.containsValue(UNKNOWN) ? null : Shards.join(Dialect.MYSQL.types(), shards);
    }
}
