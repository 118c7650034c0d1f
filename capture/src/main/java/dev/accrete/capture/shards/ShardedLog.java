package dev.accrete.capture.shards;

import static java.util.Objects.requireNonNull;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.SourceLog;
import dev.accrete.capture.mysql.MySqlLog;
import dev.accrete.core.event.Position;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Servers;
import dev.accrete.engine.CaptureRequests.Unreadable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The binary logs of a source's shards, as one. */
public final class ShardedLog implements SourceLog {
    private final ChangeStream stream;
    private final ShardedTables tables;
    private final ShardTurns turns;
    private final Map<ShardSink, MySqlLog> logs = new LinkedHashMap<>();

    public ShardedLog(Servers servers, ChangeStream stream) {
        this.stream = stream;
        tables = new ShardedTables(servers, stream);
        turns = new ShardTurns(stream, servers.all().keySet());
        servers.all().forEach((name, endpoint) -> {
            ShardSink sink = new ShardSink(name, stream, tables, turns);
            logs.put(sink, new MySqlLog(endpoint, sink));
        });
    }

    @Override
    public void start() throws InterruptedException {
        // A transaction that is half published comes first, and the others wait for it.
        for (ShardSink sink : logs.keySet().stream()
                .sorted(Comparator.comparing(sink -> !turns.isTurnOf(sink.server())))
                .toList()) {
            requireNonNull(logs.get(sink)).start();
        }
    }

    @Override
    public Position end() {
        Map<ShardSink, Position> ends = new HashMap<>();
        logs.forEach((sink, log) -> ends.put(sink, log.end()));
        ends.forEach((sink, end) -> stream.when(() -> sink.hasReached(end), () -> {}));
        return stream.reading(stream::position);
    }

    @Override
    public synchronized List<Unreadable> sight(List<TableName> wholes) {
        if (wholes.isEmpty()) {
            return List.of();
        }
        Map<TableName, Unreadable> unreadable = new HashMap<>();
        logs.forEach((sink, log) -> {
            Set<TableName> parts = new TreeSet<>(log.tables());
            parts.addAll(sink.reading(sink::known));
            parts.removeIf(part -> !wholes.contains(tables.whole(part)));
            log.sight(List.copyOf(parts))
                    .forEach(part -> unreadable.put(
                            tables.whole(part.table()),
                            new Unreadable(tables.whole(part.table()), part.message(), part.help())));
        });
        end();
        turns.inTurn(ShardTurns.NO_SERVER, () -> {
            turns.begin(ShardTurns.NO_SERVER, System.currentTimeMillis());
            tables.forgetServersOtherThan(
                    logs.keySet().stream().map(ShardSink::server).toList());
            turns.end();
            wholes.stream().filter(whole -> !unreadable.containsKey(whole)).forEach(tables::sightJoinedShape);
            stream.settle();
        });
        return List.copyOf(unreadable.values());
    }
}
