package dev.accrete.lake;

import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.event.Position;
import dev.accrete.core.event.Watermark;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.StoredFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;

/**
 * A table of every change. Each append notes in the same commit how far its topic has been read, so events arrive
 * exactly once with no state in Flink.
 */
public final class CdcTable {
    private static final String DEFINITION = "accrete.definition";
    private static final String RECEIVED = "accrete.received.";
    private static final String RETYPED = "accrete.retyped-through";
    private static final String FILLED = "accrete.filled-through";

    private final Table table;

    /**
     * How far one partition has been read.
     *
     * @param gap events up to here may be missing, because the topic lost them unread
     * @param lastRaw the last event that is kept raw
     * @param raw how many events were kept raw
     * @param time when the source made the last event's change
     */
    public record Received(
            String topicId, long nextOffset, Position last, Position gap, Position lastRaw, long raw, long time) {
        public static final Received NOTHING =
                new Received("", 0, Position.START, Position.START, Position.START, 0, 0);
    }

    public CdcTable(Table table) {
        this.table = table;
    }

    public static CdcTable create(Lake lake, TableDefinition definition) {
        Schemas.commit(Schemas.create(lake, definition), Map.of(DEFINITION, Json.write(definition)));
        return new CdcTable(lake.load(definition.name()));
    }

    public Table iceberg() {
        return table;
    }

    /** The table's definition, which keeps the columns that the source has dropped. Empty if the table is not Accrete's. */
    public Optional<TableDefinition> definition() {
        return state(DEFINITION, TableDefinition.class);
    }

    private <T> Optional<T> state(String property, Class<T> type) {
        requireKnownFormat();
        return Schemas.property(table, property, type);
    }

    /** The version in the definition stands for all of the table's state. */
    private void requireKnownFormat() {
        Schemas.requireKnownState(StoredFormat.CDC_TABLE_STATE, DEFINITION, table.properties(), table.name());
    }

    public Received received(int partition) {
        return state(RECEIVED + partition, Received.class).orElse(Received.NOTHING);
    }

    public boolean hasReceived(JournalEntry.Tail tail) {
        return tail.partitions().entrySet().stream()
                .noneMatch(last -> last.getValue()
                        .position()
                        .isAfter(received(last.getKey()).last()));
    }

    public Position gap() {
        return furthest(Received::gap);
    }

    public Position lastRaw() {
        return furthest(Received::lastRaw);
    }

    /** Events up to here were written to columns that have since been replaced. */
    public Position retyped() {
        return state(RETYPED, Position.class).orElse(Position.START);
    }

    /** The base table's watermark when the typed columns of raw events were last filled in. */
    public Watermark filled() {
        return state(FILLED, Watermark.class).orElse(new Watermark(Position.START, 0, 0, null));
    }

    public void setFilled(Watermark watermark) {
        table.updateProperties().set(FILLED, Json.write(watermark)).commit();
    }

    /** A scan of the files that may hold an event in (after, through]. */
    public TableScan scan(Position after, Position through) {
        return scanAfter(after).filter(Expressions.lessThanOrEqual(TableDefinition.POSITION, through.toString()));
    }

    /** The same with no end. */
    public TableScan scanAfter(Position after) {
        return table.newScan().filter(Expressions.greaterThan(TableDefinition.POSITION, after.toString()));
    }

    /** An upper bound on the events in (after, through]: the rows of all files that may hold one. */
    public long countAround(Position after, Position through) {
        try (CloseableIterable<FileScanTask> files = scan(after, through).planFiles()) {
            return StreamSupport.stream(files.spliterator(), false)
                    .mapToLong(file -> file.file().recordCount())
                    .sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public long rawEvents() {
        return partitions().mapToLong(Received::raw).sum();
    }

    public long lastEventTime() {
        return partitions().mapToLong(Received::time).max().orElse(0);
    }

    private Position furthest(Function<Received, Position> part) {
        return partitions().map(part).reduce(Position.START, Position::max);
    }

    private Stream<Received> partitions() {
        requireKnownFormat();
        return table.properties().entrySet().stream()
                .filter(property -> property.getKey().startsWith(RECEIVED))
                .map(property -> Json.read(property.getValue(), Received.class));
    }

    /** Fails if another writer has moved any of these partitions from {@code before}. */
    public void append(List<DataFile> files, Map<Integer, Received> before, Map<Integer, Received> after) {
        requireKnownFormat();
        Transaction change = table.newTransaction();
        AppendFiles append = change.newAppend();
        files.forEach(append::appendFile);
        // Iceberg runs this again, on the refreshed table, whenever it retries the commit.
        append.validateWith(snapshots -> before.entrySet().stream()
                .allMatch(old -> received(old.getKey()).equals(old.getValue())));
        append.commit();
        UpdateProperties properties = change.updateProperties();
        after.forEach((partition, received) -> properties.set(RECEIVED + partition, Json.write(received)));
        properties.commit();
        change.commitTransaction();
    }

    /** The Iceberg ids of the columns that have values for these, by their names. A column that is replaced gets a new id. */
    public Map<String, Integer> fieldsFor(TableDefinition wanted) {
        Map<String, Integer> ids = new HashMap<>();
        intactDefinition()
                .ifPresent(stored -> wanted.columns()
                        .forEach(column -> stored.supplying(column)
                                .ifPresent(present -> ids.put(
                                        column.name(),
                                        table.schema()
                                                .asStruct()
                                                .field(present.name())
                                                .fieldId()))));
        return ids;
    }

    /** Empty if the table's columns were altered from outside, so that the definition no longer describes them. */
    public Optional<TableDefinition> intactDefinition() {
        return definition().filter(stored -> !Schemas.alteredOutside(table));
    }

    public boolean fits(TableDefinition wanted) {
        return intactDefinition().filter(stored -> stored.startsWith(wanted)).isPresent();
    }

    /**
     * Makes the table fit a definition, matching columns by their source. Nothing may be writing to it.
     *
     * @param unwanted source columns whose old values should go too
     */
    public void align(TableDefinition wanted, Predicate<String> unwanted) {
        boolean tampered = Schemas.alteredOutside(table);
        boolean retyped = tampered;
        Map<String, String> kept = new HashMap<>();
        List<LakeColumn> columns = new ArrayList<>(wanted.columns());
        TableDefinition stored = definition().orElseThrow();
        for (LakeColumn old : stored.columns()) {
            Optional<LakeColumn> next = old.source() == null
                    ? Optional.of(old)
                    : wanted.copyOf(old.source()).or(() -> renamedInSource(old, stored, wanted));
            if (old.source() != null && (tampered || unwanted.test(old.source()))) {
                continue;
            }
            if (next.isPresent() && old.carriesOverTo(next.get())) {
                kept.put(next.get().name(), old.name());
            } else if (next.isEmpty()
                    && wanted.columns().stream()
                            .noneMatch(column -> column.name().equalsIgnoreCase(old.name()))) {
                columns.add(old);
                kept.put(old.name(), old.name());
            } else {
                retyped = true;
            }
        }
        Set<String> dropped = new HashSet<>();
        table.schema().columns().forEach(field -> dropped.add(field.name()));
        kept.values().retainAll(dropped);
        dropped.removeAll(kept.values());
        TableDefinition whole = TableDefinition.plain(wanted.name(), wanted.properties(), columns);
        Transaction change = table.newTransaction();
        Schemas.align(change, whole, kept, dropped, InitialDefaults.NONE);
        Schemas.commit(
                change,
                Map.of(
                        DEFINITION,
                        Json.write(whole),
                        RETYPED,
                        Json.write(retyped ? furthest(Received::last) : retyped())));
        table.refresh();
    }

    /** The column for a source column that has a new name, and keeps its old one in the lake. */
    private static Optional<LakeColumn> renamedInSource(
            LakeColumn old, TableDefinition stored, TableDefinition wanted) {
        return wanted.copied().stream()
                .filter(column -> column.name().equals(old.name())
                        && stored.copyOf(column.source()).isEmpty())
                .findFirst();
    }
}
