package dev.accrete.capture;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.event.Journal;
import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.generate.CaptureSettings;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a source at the stream's position. A shadow is a table that is not copied, but whose shape is tracked
 * because it may be renamed into the place of one that is, as an online schema change does.
 */
public final class FollowedTables {
    private final Publisher publisher;
    private final @Nullable String maskKey;
    private final Map<TableName, FollowedTable> followed = new LinkedHashMap<>();
    private final Map<TableName, Journal.TableLog> released;
    private final Map<TableName, Shape> shadows;

    FollowedTables(Publisher publisher, Journal journal, @Nullable String maskKey) {
        this.publisher = publisher;
        this.maskKey = maskKey;
        released = new HashMap<>(journal.tables());
        shadows = new HashMap<>(journal.shadows());
    }

    /** Null unless the table's rows are being published. */
    public @Nullable FollowedTable get(TableName name) {
        FollowedTable table = followed.get(name);
        return table != null && table.isAttached() ? table : null;
    }

    /** The published tables and the shadows. */
    public Set<TableName> known() {
        return Stream.concat(attached().stream().map(FollowedTable::name), shadows.keySet().stream())
                .collect(Collectors.toSet());
    }

    public @Nullable Shape shapeOf(TableName name) {
        FollowedTable table = get(name);
        return table != null ? table.shape() : shadows.get(name);
    }

    /** The tables that capture was asked to follow, including those whose shapes it has yet to read. */
    public List<TableName> wanted() {
        return List.copyOf(followed.keySet());
    }

    public List<FollowedTable> attached() {
        return followed.values().stream().filter(FollowedTable::isAttached).toList();
    }

    Map<TableName, FollowedTable> all() {
        return followed;
    }

    void add(CaptureSettings settings) {
        followed.computeIfAbsent(
                settings.table(),
                name -> new FollowedTable(
                        publisher,
                        settings,
                        requireNonNullElse(released.remove(name), Journal.EMPTY.table(name)),
                        maskKey));
    }

    /** Lets go of every other table, so that one that comes back is known to have missed part of the log. */
    void keepOnly(Set<TableName> wanted) {
        for (FollowedTable table : List.copyOf(followed.values())) {
            if (!wanted.contains(table.name())) {
                followed.remove(table.name());
                released.put(table.name(), table.release());
            }
        }
        released.replaceAll((name, log) -> {
            if (log.detachedAfter() < log.nextNumber() - 1) {
                publisher.send(new JournalEntry.Detached(name, log.nextNumber() - 1));
            }
            return new Journal.TableLog(log.events(), Journal.EMPTY.table(name).tail(), log.nextNumber() - 1);
        });
    }

    /** Tracks a table that is not copied, if its database has one that is. */
    void shadow(TableName name, @Nullable Shape shape) {
        boolean inFollowedDatabase =
                followed.keySet().stream().anyMatch(table -> table.database().equals(name.database()));
        if (shadows.containsKey(name) || (inFollowedDatabase && shape != null)) {
            keepShadow(name, shape);
        }
    }

    public void keepShadow(TableName name, @Nullable Shape shape) {
        shadows.compute(name, (key, old) -> shape);
        publisher.send(new JournalEntry.Shadow(name, shape));
    }

    public Map<TableName, Shape> shadows() {
        return Collections.unmodifiableMap(shadows);
    }

    void forgetShadows() {
        List.copyOf(shadows.keySet()).forEach(name -> shadow(name, null));
    }
}
