package dev.accrete.lake;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.event.Watermark;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.state.AppliedState;
import dev.accrete.core.state.Hold;
import dev.accrete.core.state.Verified;
import dev.accrete.core.text.Json;
import dev.accrete.core.text.StoredFormat;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.Transactions;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/** A table of current rows. Its metadata holds all of the controller's state for it, so rows and state commit together. */
public final class BaseTable {
    private static final String WATERMARK = "accrete.watermark";
    static final String WATERMARK_TAG = "accrete_watermark";
    private static final String LOST = "accrete.unrepresentable-values";

    private static final String MAINTAINED = "accrete.maintained-at";
    static final String COMPLETE = "accrete.complete-through";
    private static final String OWNER = "accrete.project";
    private static final String VERIFIED = "accrete.verified";
    private static final String GENERATION = "accrete.generation";

    private final Table table;

    public BaseTable(Table table) {
        this.table = table;
    }

    public static BaseTable create(Lake lake, TableId source, Contract contract, TableDefinition definition) {
        return create(lake, source, contract, definition, null);
    }

    /** {@code owner} is the id of the project that copies into it. */
    public static BaseTable create(
            Lake lake, TableId source, Contract contract, TableDefinition definition, @Nullable String owner) {
        Map<String, String> properties =
                new HashMap<>(AppliedState.first(source, contract, definition).asProperties());
        if (owner != null) {
            properties.put(OWNER, owner);
        }
        Schemas.commit(Schemas.create(lake, definition), properties);
        return new BaseTable(lake.load(definition.name()));
    }

    /**
     * Has {@code write} fill the table anew, under a new definition. Readers see the old table until all is done.
     *
     * @param renamed the new names of columns, by those that they have now; these keep their Iceberg ids
     */
    public static void replace(
            Lake lake,
            TableDefinition definition,
            Map<String, String> renamed,
            Map<String, String> properties,
            Consumer<Transaction> write) {
        Table table = lake.load(definition.name());
        TableOperations operations = ((HasTableOperations) table).operations();
        Schema schema = Schemas.schema(definition);
        FileLayout layout = new FileLayout(definition);
        Transaction change = Transactions.replaceTableTransaction(
                table.name(),
                operations,
                Schemas.renamed(operations.current(), renamed)
                        .buildReplacement(
                                schema,
                                layout.spec(schema),
                                layout.order(schema),
                                table.location(),
                                definition.properties()));
        write.accept(change);
        change.updateProperties().remove(FileLayout.MISPLACED).commit();
        Docs.forgetColumns(table, change);
        startGeneration(change);
        Schemas.commit(change, properties);
    }

    private static void startGeneration(Transaction change) {
        change.updateProperties().set(GENERATION, UUID.randomUUID().toString()).commit();
    }

    /** It changes whenever the table's rows come to be something other than what the CDC table's events make of them. */
    String generation() {
        return table.uuid() + "/" + table.properties().getOrDefault(GENERATION, "");
    }

    /** The entries to put in a snapshot's summary so that its commit moves the watermark. */
    public static Map<String, String> summary(Watermark watermark) {
        return Map.of(WATERMARK, Json.write(watermark));
    }

    /** Empty if the table is not Accrete's. */
    public Optional<AppliedState> applied() {
        return state(AppliedState.PROPERTY, AppliedState.class);
    }

    private <T> Optional<T> state(String property, Class<T> type) {
        requireKnownFormat(table.properties(), table.name());
        return Schemas.property(table, property, type);
    }

    /** The version in the applied state stands for all of the table's state, the watermark and the hold included. */
    static void requireKnownFormat(Map<String, String> properties, String table) {
        Schemas.requireKnownState(StoredFormat.BASE_TABLE_STATE, AppliedState.PROPERTY, properties, table);
    }

    /** Empty until the first bootstrap is published. */
    public Optional<Watermark> watermark() {
        requireKnownFormat(table.properties(), table.name());
        return Lineage.of(table).watermark();
    }

    static Watermark watermarkOf(Snapshot own) {
        return Json.read(requireNonNull(own.summary().get(WATERMARK)), Watermark.class);
    }

    public Table iceberg() {
        return table;
    }

    static boolean isOwn(Snapshot snapshot) {
        return snapshot.summary().containsKey(WATERMARK);
    }

    /** Describes a change that someone else made to the table, if there is one. Compaction does not count. */
    public Optional<String> outsideChange() {
        if (Schemas.alteredOutside(table)) {
            return Optional.of("the lake table's columns were altered from outside Accrete");
        }
        return Lineage.of(table).outsideWrite();
    }

    /**
     * Changes the schema in place. With a watermark, the same commit moves it, and may remove every row.
     *
     * @param renames the source's renames since the last change, whose columns keep their Iceberg ids
     */
    public void evolve(AppliedState next, Map<String, String> renames, @Nullable Watermark watermark, boolean empty) {
        evolve(next, renames, watermark, empty, InitialDefaults.NONE);
    }

    /** Adds columns in which every row has one value, and writes no row. The table must have format 3. */
    public void fill(AppliedState next, InitialDefaults defaults, Watermark watermark) {
        evolve(next, Map.of(), watermark, false, defaults);
    }

    private void evolve(
            AppliedState next,
            Map<String, String> renames,
            @Nullable Watermark watermark,
            boolean empty,
            InitialDefaults defaults) {
        AppliedState now = applied().orElseThrow();
        Map<String, String> kept = new HashMap<>();
        now.definition()
                .successors(next.definition(), renames)
                .forEach((old, column) -> kept.put(column.name(), old.name()));
        now.definition().withKept().stream()
                .filter(old -> next.definition().keeps(old) && !kept.containsValue(old.name()))
                .forEach(old -> kept.put(old.name(), old.name()));
        Transaction change = reshaping(next.definition(), kept, defaults);
        // While no history followed the table, its events may have been trimmed.
        if (empty
                || !defaults.byColumn().isEmpty()
                || now.definition().history() != next.definition().history()) {
            startGeneration(change);
        }
        if (watermark != null) {
            commit(
                    empty ? change.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()) : change.newFastAppend(),
                    watermark);
        }
        Schemas.commit(change, next.asProperties());
        table.refresh();
    }

    /** Begins a change to a new definition. {@code kept} has the name now of each column that stays, by its new name. */
    Transaction reshaping(TableDefinition next, Map<String, String> kept, InitialDefaults defaults) {
        TableDefinition now = applied().orElseThrow().definition();
        Set<String> dropped = now.withKept().stream()
                .map(LakeColumn::name)
                .filter(name -> !kept.containsValue(name))
                .collect(Collectors.toSet());
        Transaction change = table.newTransaction();
        Schemas.align(change, next, kept, dropped, defaults);
        FileLayout layout = new FileLayout(next);
        boolean repartitioned = layout.alignPartitions(change);
        if (now.arrangement() != null || next.arrangement() != null) {
            boolean reordered = layout.alignOrder(change);
            if (repartitioned || reordered) {
                change.updateProperties().set(FileLayout.MISPLACED, "true").commit();
            }
        }
        return change;
    }

    /** Moves the watermark over a stretch of the log that has no rows for this table. */
    public void advance(Watermark watermark) {
        commit(table.newFastAppend(), watermark);
    }

    private static void commit(SnapshotUpdate<?> update, Watermark watermark) {
        summary(watermark).forEach(update::set);
        update.commit();
    }

    /** After a write: keeps the watermark's snapshot from expiring, and sets the count of unrepresentable values. */
    public void settle(long lost) {
        table.refresh();
        Transaction change = table.newTransaction();
        tag(change.manageSnapshots(), WATERMARK_TAG, Lineage.of(table).lastOwn().orElseThrow())
                .commit();
        change.updateProperties().set(LOST, Long.toString(lost)).commit();
        change.commitTransaction();
    }

    /** Whether the tag of the watermark is on the current snapshot. A compaction leaves it behind. */
    public boolean isSettled() {
        Snapshot tagged = table.snapshot(WATERMARK_TAG);
        return tagged != null && tagged.snapshotId() == table.currentSnapshot().snapshotId();
    }

    public KeptSnapshots kept() {
        return new KeptSnapshots(this);
    }

    /** The time of the last upkeep, or of the oldest snapshot if there has been none. */
    public Instant maintainedAt() {
        return Optional.ofNullable(table.properties().get(MAINTAINED))
                .map(Instant::parse)
                .orElseGet(() -> Lineage.of(table)
                        .snapshots()
                        .reduce((later, earlier) -> earlier)
                        .map(first -> Instant.ofEpochMilli(first.timestampMillis()))
                        .orElse(Instant.now()));
    }

    /** It has every transaction that the source committed before then. The epoch if that was never noted. */
    public Instant completeThrough() {
        return Optional.ofNullable(table.properties().get(COMPLETE))
                .map(Instant::parse)
                .orElse(Instant.EPOCH);
    }

    public void setCompleteThrough(Instant time) {
        table.updateProperties().set(COMPLETE, time.toString()).commit();
    }

    /** Grows by one with each snapshot. */
    public long commits() {
        return table.currentSnapshot() == null ? 0 : table.currentSnapshot().sequenceNumber();
    }

    public void setMaintainedAt(Instant time) {
        table.refresh();
        table.updateProperties().set(MAINTAINED, time.toString()).commit();
    }

    /** Creates or moves a tag, once the result is committed. */
    ManageSnapshots tag(ManageSnapshots refs, String name, Snapshot snapshot) {
        return table.refs().containsKey(name)
                ? refs.replaceTag(name, snapshot.snapshotId())
                : refs.createTag(name, snapshot.snapshotId());
    }

    /** Makes the next onboarding of this table rebuild it. */
    public void markOffboarded() {
        table.updateProperties()
                .set(AppliedState.PROPERTY, Json.write(applied().orElseThrow().offboarded()))
                .commit();
    }

    /** Makes an offboarded table the copy of another, which the source has renamed its own to. */
    public void handOver(TableId source) {
        table.updateProperties()
                .set(AppliedState.PROPERTY, Json.write(applied().orElseThrow().handedTo(source)))
                .commit();
    }

    /** The id of the project that copies into it. Empty if an earlier release made the table. */
    public Optional<String> owner() {
        return Optional.ofNullable(table.properties().get(OWNER));
    }

    public void setOwner(String project) {
        table.updateProperties().set(OWNER, project).commit();
    }

    public Optional<Verified> verified() {
        return state(VERIFIED, Verified.class);
    }

    public void setVerified(Verified verified) {
        table.updateProperties().set(VERIFIED, Json.write(verified)).commit();
    }

    /** After a rebuild, what an earlier comparison found is no longer so. */
    public void forgetDifferences() {
        if (verified().filter(last -> last.differing() > 0).isPresent()) {
            table.updateProperties().remove(VERIFIED).commit();
        }
    }

    public long lost() {
        return Long.parseLong(table.properties().getOrDefault(LOST, "0"));
    }

    public Optional<Hold> hold() {
        return state(Hold.PROPERTY, Hold.class);
    }

    public void setHold(Hold hold) {
        UpdateProperties properties = table.updateProperties();
        hold.asProperties().forEach(properties::set);
        properties.commit();
    }

    public void release() {
        if (hold().isPresent()) {
            table.updateProperties()
                    .remove(Hold.PROPERTY)
                    .remove(Hold.RULE_PROPERTY)
                    .commit();
        }
    }
}
