package dev.accrete.capture.shards;

import dev.accrete.capture.ChangeStream;
import dev.accrete.core.event.JournalEntry.Mark;
import dev.accrete.core.event.Position;
import dev.accrete.core.text.Json;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lets the shards' servers take turns, a whole transaction each, and numbers the transactions in that order. */
final class ShardTurns {
    /** The name under which capture takes a turn for its own work. No server can have it. */
    static final String NO_SERVER = "-";

    private static final String IDENTITY = "shards";

    private final ChangeStream stream;
    private final Map<String, Mark> marks = new HashMap<>();
    private final Map<String, Supplier<Mark>> currentMarks = new TreeMap<>();
    private final Map<String, Boolean> idle = new HashMap<>();
    private volatile @Nullable String open;

    /** A mark's state: where each server's log is, and whose transaction is half published. */
    private record State(
            Map<String, Mark> servers, @Nullable String open) {}

    ShardTurns(ChangeStream stream, Set<String> servers) {
        this.stream = stream;
        servers.forEach(server -> idle.put(server, false));
        Mark mark = stream.lastMark();
        State state =
                mark.server().equals(IDENTITY) && mark.state() != null ? Json.read(mark.state(), State.class) : null;
        stream.remember(() -> {
            currentMarks.forEach((server, currentMark) -> marks.put(server, currentMark.get()));
            return Json.write(new State(marks, open));
        });
        if (state == null || (state.open != null && !servers.contains(state.open))) {
            stream.exclusively(() -> stream.startOver(
                    IDENTITY,
                    new Position(mark.nextEpoch(Instant.now()), 0, 0, 0),
                    "the source's shards are not those that were followed"));
        } else {
            marks.putAll(state.servers);
            marks.keySet().retainAll(servers);
            if (state.open != null) {
                begin(state.open, mark.time());
            }
        }
    }

    /** Where the server's log was at the last mark. */
    Mark last(String server) {
        return marks.getOrDefault(server, Mark.NONE);
    }

    /** Registers the supplier of the server's position, which is stored in each mark. */
    void register(String server, Supplier<Mark> currentMark) {
        currentMarks.put(server, currentMark);
    }

    boolean isTurnOf(String server) {
        return server.equals(open);
    }

    /** Runs the work once no other server is in a transaction. */
    void inTurn(String server, Runnable work) {
        stream.when(() -> open == null || isTurnOf(server), work);
    }

    void begin(String server, long time) {
        open = server;
        idle.replace(server, false);
        stream.begin(time);
    }

    void end() {
        open = null;
        Position next = Position.of(stream.position().epoch(), stream.position().number() + 1);
        stream.end(next, next);
    }

    void idle(String server) {
        idle.put(server, true);
        if (!idle.containsValue(false)) {
            stream.idle();
        }
    }
}
