package dev.accrete.gate;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.finding.Rule;
import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.rules.Comparisons;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.Shards;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.SourceDatabase;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Checks a change that is given as two finished schemas, with no migration that leads from one to the other. */
public final class SchemaComparison {
    private SchemaComparison() {}

    /** Where a table is declared. */
    private record Place(String file, SqlScript.Statement statement) {}

    /** The tables that a folder of CREATE TABLE files gives, with their columns that have a default. */
    private record Loaded(
            Map<TableName, Shape> shapes, Map<TableName, Place> places, Map<TableName, List<String>> defaults) {}

    /** Compares the tables that two sets of CREATE TABLE files make. */
    public static CheckResult declared(
            Scratch scratch, String database, List<SqlFile> before, List<SqlFile> now, Scope scope) {
        Loaded old = load(scratch, database, before);
        scratch.clear();
        Loaded current = load(scratch, database, now);
        List<TableName> added = current.shapes.keySet().stream()
                .filter(table -> !old.shapes.containsKey(table))
                .toList();
        CheckResult outcome = new CheckResult(new ArrayList<>(), new TreeMap<>());
        for (TableName table : new TreeSet<>(scope.checkedAmong(old.shapes.keySet()))) {
            Place place = current.places.getOrDefault(table, old.places.get(table));
            SqlScript.Statement statement = requireNonNull(place).statement;
            Waivers waivers =
                    new Waivers(place.file, current.places.containsKey(table) ? statement.comments() : List.of());
            Change change = change(
                    requireNonNull(old.shapes.get(table)),
                    current.shapes.get(table),
                    current.defaults.getOrDefault(table, List.of()),
                    true);
            outcome.findings()
                    .addAll(scope.judge(
                            table,
                            change,
                            classify(scope.config(table), change, added),
                            finding -> new Scope.Place(
                                    place.file,
                                    statement.line() + CheckFinding.lineOf(finding.column(), statement.sql()),
                                    waivers)));
            outcome.findings().addAll(waivers.faults(scope.hasProject()));
            outcome.shapes().compute(table, (name, none) -> change.after());
        }
        for (TableName table : new TreeSet<>(added)) {
            Place place = requireNonNull(current.places.get(table));
            outcome.findings()
                    .addAll(scope.judgeNew(
                            table, requireNonNull(current.shapes.get(table)), place.file, place.statement.line()));
        }
        return outcome;
    }

    /**
     * Compares a database that is migrated already with the contracts.
     *
     * @param contracts by the path of each one's file
     * @param database what the contracts' database is called on this server, if it has another name there
     */
    public static CheckResult database(
            Endpoint endpoint, @Nullable String database, Map<String, Contract> contracts, Scope scope) {
        CheckResult outcome = new CheckResult(new ArrayList<>(), new TreeMap<>());
        try (SourceDatabase server = SourceDatabase.open(endpoint)) {
            contracts.forEach((file, contract) -> {
                TableName there = new TableName(requireNonNullElse(database, contract.database()), contract.table());
                Change change = change(
                        contract.shape(),
                        server.describe(there)
                                .map(shape -> Shards.like(contract, shape))
                                .orElse(null),
                        server.columnsWithDefaults(there),
                        false);
                outcome.findings()
                        .addAll(scope.judge(
                                contract.name(),
                                change,
                                classify(scope.config(contract.name()), change, List.of()),
                                finding -> new Scope.Place(
                                        file,
                                        1
                                                + CheckFinding.lineOf(
                                                        finding.column() == null ? null : "name: " + finding.column(),
                                                        contract.toYaml()),
                                        new Waivers(file, List.of()))));
                outcome.shapes().compute(contract.name(), (name, none) -> change.after());
            });
        }
        if (outcome.shapes().isEmpty() && !contracts.isEmpty()) {
            throw AccreteException.usage(
                    endpoint + " has none of the project's tables",
                    "migrate it first; if its database has another name, put that at the URL's end");
        }
        return outcome;
    }

    private static Loaded load(Scratch scratch, String database, List<SqlFile> files) {
        Map<TableName, Place> places = new HashMap<>();
        try (Session session = scratch.session(database);
                SourceDatabase server = SourceDatabase.open(session.endpoint())) {
            Observer observer = session.observe();
            session.runInAnyOrder(files, (file, statement) -> {
                observer.changes();
                observer.shapes()
                        .keySet()
                        .forEach(table -> places.putIfAbsent(table, new Place(file.name(), statement)));
            });
            observer.changes();
            Map<TableName, List<String>> defaults = new HashMap<>();
            observer.shapes().keySet().forEach(table -> defaults.put(table, server.columnsWithDefaults(table)));
            return new Loaded(observer.shapes(), places, defaults);
        }
    }

    /**
     * The change between two shapes. Contracts lack generated columns' expressions, so those are compared only if both
     * shapes come from a server.
     */
    private static Change change(Shape before, @Nullable Shape after, List<String> defaults, boolean bothFromServer) {
        if (after == null) {
            return new Change(before, null, List.of(Effect.onTable(Effect.Kind.TABLE_DROPPED, "")));
        }
        List<Effect> effects = new ArrayList<>();
        for (Column column : after.columns()) {
            Optional<Column> old = before.column(column.name());
            if (old.isEmpty() && defaults.contains(column.name())) {
                effects.add(new Effect(Effect.Kind.COLUMN_FILLED, column.name(), ""));
            }
            old.filter(was -> bothFromServer
                            && after.relation() == null
                            && ((column.expression() != null
                                            && !column.expression().equals(was.expression()))
                                    || (column.identity() && !was.identity())))
                    .ifPresent(was -> effects.add(new Effect(
                            Effect.Kind.VALUES_CHANGED,
                            column.name(),
                            "the server computes this column's values anew")));
        }
        return new Change(before, after, effects);
    }

    private static List<Finding> classify(TableConfig config, Change change, List<TableName> newTables) {
        return Comparisons.classify(config, change).stream()
                .map(finding -> finding.rule() != Rule.DROP_TABLE || newTables.isEmpty()
                        ? finding
                        : finding.asHold(
                                ", or else renamed to " + newTables.get(0)
                                        + ": this diff could be either a rename or a drop and an add",
                                finding.help()))
                .toList();
    }
}
