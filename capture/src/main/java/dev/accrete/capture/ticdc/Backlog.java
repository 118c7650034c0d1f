package dev.accrete.capture.ticdc;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.event.RowEvent;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Holds TiCDC's messages until every partition's watermark has passed them, and gives each out once, in commit order. */
final class Backlog {
    /** Within a transaction: a change of key is a delete and an insert, and the insert must win. */
    private static final Comparator<CanalMessage> ORDER = Comparator.<CanalMessage, Integer>comparing(
                    message -> message instanceof CanalMessage.Row row
                            ? (row.operation() == RowEvent.Operation.DELETE ? 0 : 1)
                            : 2)
            // Other rows need only an order that a restart repeats. Statements keep the order they came in.
            .thenComparing(message ->
                    message instanceof CanalMessage.Row row ? row.values().toString() : "");

    private final Map<Integer, Partition> partitions = new TreeMap<>();
    private final NavigableMap<Long, Set<CanalMessage>> waiting = new TreeMap<>();

    /** Everything before this has been given out. */
    private long done;

    private int size;

    private record Held(long offset, long time) {}

    private static final class Partition {
        private final Deque<Held> held = new ArrayDeque<>();
        private long next;
        private long watermark;
    }

    Backlog(Map<Integer, Long> offsets, long done) {
        this.done = done;
        offsets.forEach((number, offset) -> {
            Partition partition = new Partition();
            partition.next = offset;
            partitions.put(number, partition);
        });
    }

    void add(int number, long offset, byte @Nullable [] bytes) {
        Partition partition = requireNonNull(partitions.get(number));
        partition.next = offset + 1;
        for (CanalMessage message : CanalMessage.read(bytes, Math.max(done, partition.watermark))) {
            if (message instanceof CanalMessage.Watermark) {
                partition.watermark = Math.max(partition.watermark, message.time());
            } else if (message.time() >= done) {
                partition.held.add(new Held(offset, message.time()));
                size += waiting.computeIfAbsent(message.time(), first -> new LinkedHashSet<>())
                                .add(message)
                        ? 1
                        : 0;
            }
        }
    }

    /** The lowest watermark of any partition. Every transaction before it is complete. */
    long watermark() {
        return partitions.values().stream()
                .mapToLong(partition -> partition.watermark)
                .min()
                .orElse(0);
    }

    /** The first transaction that is complete, if there is one. It stays until it is {@link #passed}. */
    List<CanalMessage> first() {
        return waiting.isEmpty() || waiting.firstKey() >= watermark()
                ? List.of()
                : waiting.firstEntry().getValue().stream().sorted(ORDER).toList();
    }

    void passed(long time) {
        done = Math.max(done, time);
        while (!waiting.isEmpty() && waiting.firstKey() < done) {
            size -= waiting.pollFirstEntry().getValue().size();
        }
        for (Partition partition : partitions.values()) {
            while (!partition.held.isEmpty() && partition.held.getFirst().time < done) {
                partition.held.removeFirst();
            }
        }
    }

    /** The offsets to resume from, so that every message that is not yet passed is read again. */
    Map<Integer, Long> offsets() {
        Map<Integer, Long> offsets = new TreeMap<>();
        partitions.forEach((number, partition) ->
                offsets.put(number, partition.held.isEmpty() ? partition.next : partition.held.getFirst().offset));
        return offsets;
    }

    /** The partitions that need not be read for now, so that one which lags does not fill the memory with the others. */
    List<Integer> ahead(int mostHeld) {
        return size < mostHeld
                ? List.of()
                : partitions.entrySet().stream()
                        .filter(partition -> partition.getValue().watermark > watermark())
                        .map(Map.Entry::getKey)
                        .toList();
    }
}
