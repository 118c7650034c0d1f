package dev.accrete.source.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Json;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gathers what the DDL trigger and TRUNCATE say of the followed tables, until their transaction ends. */
public final class SchemaChanges {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaChanges.class);
    private static final int REWRITE_FOR_TYPE = 4;

    private final Supplier<Map<TableName, Shape>> followed;
    private final Map<TableName, TableHistory> histories = new TreeMap<>();

    /** What trigger.sql sends. {@code statement} is the command's name, for when the query's {@code statements} are not known. */
    private record Report(
            int version,
            @Nullable String statement,
            @Nullable List<String> statements,
            @Nullable List<Description> tables,
            @Nullable Set<Long> dropped,
            @Nullable Set<Long> empty,
            long rewriting,
            int reason) {}

    /** {@code followed} gives the tables' shapes as they were before the transaction. */
    public SchemaChanges(Supplier<Map<TableName, Shape>> followed) {
        this.followed = followed;
    }

    /**
     * Takes in one report of the trigger, and returns all the tables that it describes. Empty if the trigger failed,
     * and so may have missed a change.
     */
    public Optional<List<Description>> report(String json) {
        Report report;
        try {
            report = Json.read(json, Report.class);
        } catch (UncheckedIOException e) {
            LOG.warn("A report of the DDL trigger cannot be read, so a change may have been missed", e);
            return Optional.empty();
        }
        if (report.version != 1) {
            return Optional.empty();
        }
        List<String> statements = report.statements == null || report.statements.isEmpty()
                ? List.of(requireNonNullElse(report.statement, ""))
                : report.statements;
        List<Description> tables = requireNonNullElse(report.tables, List.of());
        owners(report.rewriting).forEach(table -> of(table).rewriting((report.reason & REWRITE_FOR_TYPE) != 0));
        followed.get().forEach((table, shape) -> {
            long oid = TableHistory.relation(shape).oid();
            if (report.dropped != null && report.dropped.contains(oid)) {
                of(table).dropped(statements);
            }
            tables.stream()
                    .filter(description -> description.oid() == oid)
                    .forEach(description ->
                            of(table).described(description, requireNonNullElse(report.empty, Set.of()), statements));
        });
        return Optional.of(tables);
    }

    public void truncate(Set<Long> leaves) {
        leaves.stream()
                .flatMap(leaf -> owners(leaf).stream())
                .distinct()
                .forEach(table -> of(table).truncated(leaves));
    }

    /** The followed tables whose rows include those of this table or partition. */
    public List<TableName> owners(long leaf) {
        return followed.get().entrySet().stream()
                .filter(table -> TableHistory.relation(shapeOf(table.getKey()))
                        .leaf(leaf)
                        .isPresent())
                .map(Map.Entry::getKey)
                .toList();
    }

    public List<TableName> withOids(List<Long> oids) {
        return followed.get().keySet().stream()
                .filter(table ->
                        oids.contains(TableHistory.relation(shapeOf(table)).oid()))
                .toList();
    }

    /** The table's shape at this point of the transaction. */
    public Shape shapeOf(TableName table) {
        return histories.containsKey(table)
                ? of(table).shape()
                : requireNonNull(followed.get().get(table));
    }

    public TableHistory of(TableName table) {
        return histories.computeIfAbsent(
                table,
                name -> new TableHistory(name, requireNonNull(followed.get().get(name))));
    }

    /**
     * The history of each table that the transaction has touched. The caller clears this map when the transaction ends.
     */
    public Map<TableName, TableHistory> histories() {
        return histories;
    }
}
