package dev.accrete.capture.mysql;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import dev.accrete.capture.ChangeSink;
import dev.accrete.core.AccreteException;
import dev.accrete.core.event.RowEvent.Operation;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.SqlConnection;
import dev.accrete.source.mysql.Ancestry;
import dev.accrete.source.mysql.MySqlCatalog;
import dev.accrete.source.mysql.binlog.MariaDbTableMap;
import dev.accrete.source.mysql.binlog.TextDecoders;
import dev.accrete.source.mysql.binlog.UndecodedEvents;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the logged changes that may have cascaded to a published table, whose own changes the log then lacks. It errs
 * towards finding one, which costs only a read of that table. No value of a parent is kept or published.
 */
final class Cascades {
    private static final Pattern ALTERS_KEYS = Pattern.compile("(?i)\\b(FOREIGN|DROP\\s+CONSTRAINT)\\b");

    /** A statement that writes rows, or after which the catalog's foreign keys or columns are not those of the log before it. */
    private static final Pattern ALTERS_PARENT = Pattern.compile(
            "(?is)^(?!\\s*CREATE\\b).*\\b(FOREIGN|RENAME|DROP|CHANGE|FIRST|AFTER|DELETE|UPDATE|REPLACE)\\b");

    private final ChangeSink stream;
    private final MySqlCatalog catalog;
    private final TextDecoders texts;
    private final Map<Long, TableMapEventData> maps = new HashMap<>();

    /** By the parent's name in small letters. */
    private final Map<String, List<Link>> links = new HashMap<>();

    private final Map<TableName, Optional<RowImages>> readers = new HashMap<>();

    /** The tables whose ancestors are not all known. */
    private final List<TableName> exposed = new ArrayList<>();

    private Set<TableName> children = Set.of();

    private record Link(TableName parent, Ancestry.Trigger trigger, TableName child) {}

    Cascades(ChangeSink stream, MySqlCatalog catalog, TextDecoders texts) {
        this.stream = stream;
        this.catalog = catalog;
        this.texts = texts;
    }

    void map(TableMapEventData map) {
        if (!stream.cascading().isEmpty()) {
            maps.put(map.getTableId(), map);
        }
    }

    void endTransaction() {
        maps.clear();
    }

    /** Ignores any event but one that deletes or updates rows. */
    void rows(Event event) {
        EventType type = event.getHeader().getEventType();
        boolean deletes = EventType.isDelete(type);
        if (maps.isEmpty() || !(deletes || EventType.isUpdate(type) || type == EventType.PARTIAL_UPDATE_ROWS_EVENT)) {
            return;
        }
        readCatalogIfNeeded();
        exposed.forEach(stream::cascade);
        byte[] bytes = UndecodedEvents.bytes(event);
        try (ByteArrayInputStream in = new EventBytes(bytes)) {
            TableMapEventData map = maps.get(in.readLong(6));
            if (map == null) {
                return;
            }
            List<Link> reached = links.getOrDefault(key(new TableName(map.getDatabase(), map.getTable())), List.of());
            // MariaDB logs a delete from a versioned table as an update.
            boolean mayHideDelete = map instanceof MariaDbTableMap;
            Optional<Set<String>> changed = deletes
                            || reached.stream()
                                    .allMatch(link -> link.trigger.columns().isEmpty() && !mayHideDelete)
                    ? Optional.of(Set.of())
                    : changedColumns(reached.get(0).parent, map, type, in);
            reached.stream()
                    .filter(link -> deletes
                            ? link.trigger.deletes()
                            : (mayHideDelete && changed.isEmpty())
                                    || link.trigger.columns().stream()
                                            .anyMatch(column -> changed.map(some -> some.contains(column))
                                                    .orElse(true)))
                    .forEach(link -> stream.cascade(link.child));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The columns that an update has changed in any row. Empty if its rows cannot be read, or if it ends a row's version. */
    private Optional<Set<String>> changedColumns(
            TableName parent, TableMapEventData map, EventType type, ByteArrayInputStream in) {
        RowImages images = readers.computeIfAbsent(parent, this::reader).orElse(null);
        try {
            if (images == null
                    || !images.fit(map, texts)
                    || !EventType.isUpdate(type)
                    || !RowEvents.hasWholeRows(type, Operation.UPDATE, in)) {
                return Optional.empty();
            }
            Set<String> changed = new HashSet<>();
            List<String> names = images.shape().names();
            while (in.available() > 0) {
                @Nullable Object[] before = images.read(map, in);
                @Nullable Object[] after = images.read(map, in);
                if (before == null || after == null) {
                    return Optional.empty();
                }
                IntStream.range(0, names.size())
                        .filter(i -> !Objects.equals(before[i], after[i]))
                        .forEach(i -> changed.add(names.get(i).toLowerCase(Locale.ROOT)));
            }
            return Optional.of(changed);
        } catch (IOException | IndexOutOfBoundsException | IllegalArgumentException | BufferUnderflowException e) {
            return Optional.empty();
        }
    }

    private Optional<RowImages> reader(TableName parent) {
        try {
            return catalog.describe(parent).map(shape -> new RowImages(shape, texts));
        } catch (AccreteException | SqlConnection.Refused e) {
            return Optional.empty();
        }
    }

    /** The catalog is later than the log, so a statement that may have changed what is known counts as a cascade itself. */
    void statement(String sql) {
        if (stream.cascading().isEmpty()) {
            return;
        }
        Set<String> words = new HashSet<>(List.of(sql.toLowerCase(Locale.ROOT).split("[^\\w$]+", -1)));
        readCatalogIfNeeded();
        List<TableName> named = reachedBy(sql, words);
        boolean concernsAny = links.values().stream().anyMatch(some -> names(words, some.get(0).parent));
        if (concernsAny || !named.isEmpty()) {
            readCatalog();
            named.addAll(reachedBy(sql, words));
        }
        named.stream().filter(stream::publishes).forEach(stream::cascade);
    }

    private List<TableName> reachedBy(String sql, Set<String> words) {
        List<TableName> reached = new ArrayList<>();
        if (ALTERS_KEYS.matcher(sql).find()) {
            children.stream().filter(child -> names(words, child)).forEach(reached::add);
        }
        if (ALTERS_PARENT.matcher(sql).find()) {
            reached.addAll(exposed);
            links.values().stream()
                    .flatMap(List::stream)
                    .filter(link -> names(words, link.parent))
                    .forEach(link -> reached.add(link.child));
        }
        return reached;
    }

    /** A name with other characters than those of a word counts as named if all its words are. */
    private static boolean names(Set<String> words, TableName table) {
        return Pattern.compile("[\\w$]+")
                .matcher(table.table().toLowerCase(Locale.ROOT))
                .results()
                .allMatch(word -> words.contains(word.group()));
    }

    @SuppressWarnings("ReferenceEquality") // Comparing the sets would cost each event as much as there are tables.
    private void readCatalogIfNeeded() {
        Set<TableName> now = stream.cascading();
        if (now != children) {
            boolean same = now.equals(children);
            children = now;
            if (!same) {
                readCatalog();
            }
        }
    }

    private void readCatalog() {
        links.clear();
        readers.clear();
        exposed.clear();
        for (TableName child : children) {
            Ancestry ancestry = catalog.ancestry(child);
            // With none, its foreign keys have gone by now, and the log has yet to say so.
            if (!ancestry.whole() || ancestry.triggers().isEmpty()) {
                exposed.add(child);
            }
            ancestry.triggers()
                    .forEach((parent, trigger) -> links.computeIfAbsent(key(parent), first -> new ArrayList<>())
                            .add(new Link(parent, trigger, child)));
        }
    }

    private static String key(TableName table) {
        return table.quoted().toLowerCase(Locale.ROOT);
    }
}
