package dev.accrete.source.mysql.ddl;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.mysql.StorageEngines;
import io.debezium.ddl.parser.mysql.generated.MySqlParser;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works out what a logged statement did to each table. What it cannot follow is said to be unknown, never skipped. */
public final class StatementInterpreter {
    private static final Logger LOG = LoggerFactory.getLogger(StatementInterpreter.class);
    private static final Pattern TABLE_DDL = Pattern.compile(
            "(ALTER (ONLINE |OFFLINE )?(TABLE|IGNORE)|CREATE TABLE|CREATE UNIQUE|DROP (TABLES?|INDEX|DATABASE|SCHEMA)|RENAME TABLES?|TRUNCATE) .*");

    /** These keep a table's shape, but may copy its rows. */
    private static final Pattern COPYING = Pattern.compile(
            "(CREATE ((FULLTEXT|SPATIAL) )?INDEX|(OPTIMIZE|REPAIR) ((NO_WRITE_TO_BINLOG|LOCAL) )?TABLES?) .*");

    /** TiDB's statements that bring back what was dropped or truncated, under a name that is free. */
    private static final Pattern RESTORING = Pattern.compile("(RECOVER TABLE|FLASHBACK (TABLE|DATABASE|SCHEMA)) .*");

    private static final Pattern HARMLESS = Pattern.compile(
            "((CREATE|ALTER|DROP|RENAME|GRANT|REVOKE|SET|FLUSH|ANALYZE (TABLES?|NO_WRITE_TO_BINLOG|LOCAL)|OPTIMIZE|REPAIR|INSTALL|UNINSTALL|SAVEPOINT|RELEASE) .*)? ?");

    private final StatementSyntax syntax;
    private final KnownTables known;
    private final Map<TableName, Change> changes = new LinkedHashMap<>();

    private StatementInterpreter(StatementSyntax syntax) {
        this.syntax = syntax;
        this.known = syntax.known();
    }

    public static Map<TableName, Change> interpret(LoggedStatement statement, KnownTables known) {
        StatementSyntax syntax = new StatementSyntax(statement, known);
        String opening = syntax.opening();
        StatementInterpreter interpreter = new StatementInterpreter(syntax);
        if (syntax.replaces() && opening.matches("CREATE (DATABASE|SCHEMA) .*")) {
            interpreter.dropDatabase(
                    StatementSyntax.unquote(syntax.tokens().toList().get(2).getText()));
        } else if (TABLE_DDL.matcher(opening).matches() || (syntax.replaces() && opening.startsWith("CREATE INDEX "))) {
            interpreter.follow();
        } else if (COPYING.matcher(opening).matches()) {
            NamedTables.in(syntax).forEach(table -> interpreter.changeConstraints(table, keys -> {}));
            interpreter.changes.values().removeIf(change -> change.effects().isEmpty());
        } else if (RESTORING.matcher(opening).matches()) {
            NamedTables.in(syntax).stream()
                    .reduce((dropped, restored) -> restored)
                    .filter(table -> known.shapeOf(table) == null)
                    .ifPresent(table -> interpreter.changes.put(table, new Change(null, null, List.of())));
        } else if (!HARMLESS.matcher(opening).matches()) {
            return LoggedWrites.of(syntax);
        }
        return interpreter.changes;
    }

    private void follow() {
        try {
            read(syntax.parse());
        } catch (RuntimeException | StackOverflowError e) {
            LOG.debug("A DDL statement cannot be followed, so the catalog is asked about its tables", e);
            String why =
                    e instanceof IllegalArgumentException ? e.getMessage() : "it has syntax that Accrete does not know";
            changes.clear();
            NamedTables.in(syntax).stream()
                    .filter(table -> known.followed().contains(table))
                    .forEach(table -> changes.put(table, CatalogFallback.forStatement(known, table, why)));
        }
    }

    private void read(MySqlParser.SimpleStatementContext statement) {
        if (statement.alterStatement() != null) {
            alter(statement.alterStatement().alterTable());
        } else if (statement.createStatement() != null) {
            create(statement.createStatement());
        } else if (statement.dropStatement() != null) {
            drop(statement.dropStatement());
        } else if (statement.truncateTableStatement() != null) {
            keepShape(
                    syntax.table(statement.truncateTableStatement().tableRef()),
                    Effect.onTable(Kind.TABLE_EMPTIED, "TRUNCATE"));
        } else {
            rename(statement.renameTableStatement().renamePair().stream()
                    .map(pair -> Map.entry(syntax.table(pair.tableRef()), syntax.table(pair.tableName())))
                    .toList());
        }
    }

    private void alter(MySqlParser.AlterTableContext alter) {
        TableName table = syntax.table(alter.tableRef());
        List<Effect> effects = storageEffects(alter);
        // EXCHANGE PARTITION replaces the rows of the other table as well.
        StatementSyntax.all(alter, MySqlParser.AlterPartitionContext.class)
                .filter(partition -> partition.EXCHANGE_SYMBOL() != null)
                .forEach(partition -> keepShape(syntax.table(partition.tableRef()), effects.get(0)));
        List<MySqlParser.AlterListItemContext> items = StatementSyntax.all(
                        alter, MySqlParser.AlterListItemContext.class)
                .toList();
        Shape before = known.shapeOf(table);
        if (before != null) {
            TableAlteration alteration = new TableAlteration(syntax, table, before, alter);
            items.forEach(alteration::apply);
            changes.put(table, CatalogFallback.onProvisional(alteration.result(effects), alteration.touchesColumns()));
        }
        noteMergedTables(alter);
        items.stream()
                .filter(item -> item.tableName() != null)
                .reduce((earlier, later) -> later)
                .map(item -> syntax.table(item.tableName()))
                .filter(target -> !target.equals(table))
                .ifPresent(target -> rename(List.of(Map.entry(table, target))));
    }

    private void noteMergedTables(ParseTree statement) {
        StatementSyntax.all(statement, MySqlParser.CreateTableOptionContext.class)
                .flatMap(option -> StatementSyntax.all(option.tableRefList(), MySqlParser.TableRefContext.class))
                .map(syntax::table)
                .forEach(member -> Optional.ofNullable(known.shapeOf(member))
                        .ifPresent(shape -> changes.put(
                                member, new Change(shape, shape.withEngine(StorageEngines.INSIDE_MERGE), List.of()))));
    }

    private List<Effect> storageEffects(ParseTree alter) {
        List<Effect> effects = new ArrayList<>();
        StatementSyntax.all(alter, MySqlParser.StandaloneAlterCommandsContext.class)
                .forEach(command -> {
                    String verb = command.getStart().getText().toUpperCase(Locale.ROOT);
                    // A row whose value is in none of the new lists is deleted.
                    boolean relists = verb.equals("REORGANIZE")
                            && StatementSyntax.all(command, MySqlParser.PartitionValuesInContext.class)
                                    .findAny()
                                    .isPresent();
                    if (relists
                            || Set.of("DROP", "TRUNCATE", "EXCHANGE", "DISCARD", "IMPORT")
                                    .contains(verb)) {
                        effects.add(Effect.onTable(
                                Kind.ROWS_REMOVED,
                                verb + (command.alterPartition() != null ? " PARTITION" : " TABLESPACE")));
                    }
                });
        return effects;
    }

    private void create(MySqlParser.CreateStatementContext statement) {
        MySqlParser.CreateIndexContext index = statement.createIndex();
        if (index != null) {
            changeConstraints(syntax.table(index.createIndexTarget().tableRef()), keys -> keys.create(index));
            return;
        }
        MySqlParser.CreateTableContext create = statement.createTable();
        TableName table = syntax.table(create.tableName());
        if (create.ifNotExists() != null && known.shapeOf(table) != null) {
            return;
        }
        Shape shape = null;
        if (create.tableRef() != null) {
            Shape model = known.shapeOf(syntax.table(create.tableRef()));
            shape = model == null || model.provisional()
                    ? null
                    : new Shape(List.of(), model.uniqueKeys(), List.of(), model.characterSet())
                            .with(model.columns(), model.skipped())
                            .withComment(model.comment())
                            .withEngine(StorageEngines.INSIDE_MERGE.equals(model.engine()) ? null : model.engine());
        } else if (StatementSyntax.all(create, MySqlParser.DuplicateAsQeContext.class)
                .findAny()
                .isEmpty()) {
            Shape empty = new Shape(List.of(), List.of(), List.of(), known.characterSetOf(table.database()));
            TableAlteration alteration = new TableAlteration(syntax, table, empty, create);
            alteration.add(create.tableElementList());
            shape = alteration.result(List.of()).after();
        }
        Shape replaced = syntax.replaces() ? known.shapeOf(table) : null;
        changes.put(
                table,
                new Change(
                        replaced,
                        shape,
                        replaced == null
                                ? List.of()
                                : List.of(Effect.onTable(Kind.ROWS_REMOVED, "CREATE OR REPLACE"))));
        noteMergedTables(create);
    }

    private void drop(MySqlParser.DropStatementContext statement) {
        Effect gone = Effect.onTable(Kind.TABLE_DROPPED, "");
        if (statement.dropTable() != null) {
            statement.dropTable().tableRefList().tableRef().forEach(table -> lose(syntax.table(table), gone));
        } else if (statement.dropIndex() != null) {
            changeConstraints(
                    syntax.table(statement.dropIndex().tableRef()),
                    keys -> keys.dropKey(syntax.name(statement.dropIndex().indexRef())));
        } else {
            dropDatabase(syntax.name(statement.dropDatabase().schemaRef()));
        }
    }

    private void dropDatabase(String database) {
        known.followed().stream()
                .filter(table ->
                        known.resolve(new TableName(database, table.table())).equals(table))
                .forEach(table -> lose(table, Effect.onTable(Kind.TABLE_DROPPED, "")));
    }

    /** Applies the renames of one statement by where each table ends up, since a swap goes through a third name. */
    private void rename(List<Map.Entry<TableName, TableName>> pairs) {
        Map<TableName, TableName> origins = new LinkedHashMap<>();
        Set<TableName> named = new LinkedHashSet<>();
        for (Map.Entry<TableName, TableName> pair : pairs) {
            origins.put(pair.getValue(), requireNonNullElse(origins.remove(pair.getKey()), pair.getKey()));
            named.addAll(List.of(pair.getKey(), pair.getValue()));
        }
        Map<TableName, Change> altered = Map.copyOf(changes);
        for (TableName name : named) {
            TableName origin = origins.get(name);
            if (origin == null) {
                origins.entrySet().stream()
                        .filter(move -> move.getValue().equals(name))
                        .forEach(move -> lose(
                                name,
                                Effect.onTable(Kind.TABLE_RENAMED, move.getKey().toString())));
            } else if (!origin.equals(name)) {
                Change alteration = altered.get(origin);
                Shape shape = alteration != null ? alteration.after() : known.shapeOf(origin);
                swap(name, shape, Effect.onTable(Kind.TABLE_SWAPPED, origin.toString()));
            }
        }
    }

    private void swap(TableName table, @Nullable Shape incoming, Effect swapped) {
        Shape before = known.shapeOf(table);
        if (before != null && (incoming == null || incoming.provisional() || before.provisional())) {
            changes.put(table, CatalogFallback.forSwap(known, table, swapped));
        } else {
            changes.put(table, new Change(before, incoming, List.of(swapped)));
        }
    }

    private void changeConstraints(TableName table, Consumer<Constraints> edit) {
        Shape before = known.shapeOf(table);
        if (before != null) {
            Shape logged = before.logged();
            Constraints constraints = new Constraints(syntax, table, before.uniqueKeys(), before.cascades());
            edit.accept(constraints);
            Shape after = constraints
                    .shape(logged.columns(), before.characterSet())
                    .withEngine(before.engine())
                    .withComment(before.comment());
            List<Effect> effects = SilentRewrites.of(syntax, new Change(logged, after, List.of()), Set.of());
            changes.put(
                    table,
                    CatalogFallback.onProvisional(TableAlteration.withoutSkipped(before, after, effects), false));
        }
    }

    private void keepShape(TableName table, Effect effect) {
        changes.put(table, new Change(known.shapeOf(table), known.shapeOf(table), List.of(effect)));
    }

    private void lose(TableName table, Effect effect) {
        changes.put(table, new Change(known.shapeOf(table), null, List.of(effect)));
    }
}
