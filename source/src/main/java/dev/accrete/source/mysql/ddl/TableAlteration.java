package dev.accrete.source.mysql.ddl;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.mysql.CharacterSets;
import dev.accrete.core.mysql.MySqlTypes;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Effect.Kind;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import dev.accrete.source.mysql.Expression;
import dev.accrete.source.mysql.StorageEngines;
import dev.accrete.source.mysql.ddl.ColumnDeclaration.Fill;
import io.debezium.ddl.parser.mysql.generated.MySqlParser;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.AlterListItemContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/**
 * Applies the clauses of one ALTER TABLE as the server does: all at once, not in turn. Each names its column by the
 * name before the statement, while AFTER goes by the names after it. CREATE TABLE is the same, on an empty table.
 */
final class TableAlteration {
    private static final String GENERATED_KEY = "my_row_id";

    private final StatementSyntax syntax;
    private final Shape copied;
    /** With the columns that are skipped too. */
    private final Shape before;

    private final Constraints constraints;
    private final String characterSet;
    private final @Nullable String converted;
    private final @Nullable String engine;
    private final @Nullable String comment;

    private final Set<String> dropped = new LinkedHashSet<>();
    private final Map<String, Column> redefined = new LinkedHashMap<>();
    private final Map<String, Boolean> invisible = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final List<Placement> placements = new ArrayList<>();
    private final Map<String, Fill> fills = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final List<Runnable> newConstraints = new ArrayList<>();

    /** A column that is new, or that moves. */
    private record Placement(Column column, boolean isNew, MySqlParser.@Nullable PlaceContext place) {}

    TableAlteration(StatementSyntax syntax, TableName table, Shape shape, ParseTree statement) {
        this.syntax = syntax;
        copied = shape;
        before = shape.logged();
        engine = StatementSyntax.all(statement, MySqlParser.EngineRefContext.class)
                .map(syntax::name)
                .reduce((earlier, later) -> later)
                .map(named -> Optional.ofNullable(StorageEngines.unlogged(named)))
                .orElse(Optional.ofNullable(shape.engine()))
                .orElse(null);
        comment = StatementSyntax.all(statement, MySqlParser.CreateTableOptionContext.class)
                .filter(option -> option.COMMENT_SYMBOL() != null)
                .map(option -> syntax.text(option.textStringLiteral()))
                .reduce((earlier, later) -> later)
                .orElse(shape.comment());
        constraints = new Constraints(syntax, table, before.uniqueKeys(), before.cascades());
        converted = StatementSyntax.all(statement, AlterListItemContext.class)
                .filter(item -> item.CONVERT_SYMBOL() != null)
                .map(item -> item.charsetName() == null
                                || item.charsetName().getText().equalsIgnoreCase("default")
                        ? syntax.known().characterSetOf(table.database())
                        : CharacterSets.canonical(syntax.name(item.charsetName())))
                .findFirst()
                .orElse(null);
        characterSet = Stream.concat(
                        StatementSyntax.all(statement, MySqlParser.DefaultCharsetContext.class)
                                .map(option -> CharacterSets.canonical(syntax.name(option.charsetName()))),
                        StatementSyntax.all(statement, MySqlParser.DefaultCollationContext.class)
                                .map(option -> syntax.name(option.collationName()))
                                .filter(CharacterSets::isTiedToOne)
                                .map(CharacterSets::ofCollation))
                .findFirst()
                .orElse(requireNonNullElse(converted, before.characterSet()));
    }

    void add(MySqlParser.TableElementListContext elements) {
        for (MySqlParser.TableElementContext element : elements.tableElement()) {
            MySqlParser.ColumnDefinitionContext column = element.columnDefinition();
            if (column != null) {
                placements.add(new Placement(
                        declare(column.columnName(), column.fieldDefinition(), column.checkOrReferences()),
                        true,
                        null));
            } else {
                newConstraints.add(() -> constraints.add(element.tableConstraintDef()));
            }
        }
    }

    void apply(AlterListItemContext item) {
        if (syntax.isConditional(item) && doesNothing(item)) {
            return;
        }
        switch (item.getStart().getType()) {
            case MySqlParser.ADD_SYMBOL -> {
                if (item.tableElementList() != null) {
                    add(item.tableElementList());
                } else if (item.tableConstraintDef() != null) {
                    newConstraints.add(() -> constraints.add(item.tableConstraintDef()));
                } else {
                    placements.add(new Placement(
                            declare(item.identifier(), item.fieldDefinition(), item.checkOrReferences()),
                            true,
                            item.place()));
                }
            }
            case MySqlParser.CHANGE_SYMBOL, MySqlParser.MODIFY_SYMBOL -> {
                Column column = declare(
                        item.identifier() != null ? item.identifier() : item.columnInternalRef(),
                        item.fieldDefinition(),
                        null);
                if (converted != null
                        && !syntax.known().isMariaDb()
                        && item.fieldDefinition().dataType().fieldLength() == null) {
                    column = column.withType(TypeDeclarations.redefinedUnderConvert(
                                    MySqlTypes.parse(existing(item).type()), MySqlTypes.parse(column.type()))
                            .sql());
                }
                redefined.put(existing(item).name(), column);
                if (item.place() != null) {
                    placements.add(new Placement(column, false, item.place()));
                }
            }
            case MySqlParser.DROP_SYMBOL -> drop(item);
            case MySqlParser.RENAME_SYMBOL -> {
                if (item.COLUMN_SYMBOL() != null) {
                    redefined.put(
                            existing(item).name(), convert(existing(item)).withName(syntax.name(item.identifier())));
                } else if (item.indexRef() != null) {
                    constraints.renameKey(syntax.name(item.indexRef()), syntax.name(item.indexName()));
                }
            }
            case MySqlParser.ALTER_SYMBOL -> {
                if (item.SET_SYMBOL() != null && item.DEFAULT_SYMBOL() != null) {
                    fills.put(syntax.name(item.columnInternalRef()), Fill.COMPUTED);
                } else if (item.visibility() != null && item.columnInternalRef() != null) {
                    invisible.put(
                            syntax.name(item.columnInternalRef()),
                            item.visibility().INVISIBLE_SYMBOL() != null);
                }
            }
            case MySqlParser.CONVERT_SYMBOL,
                    MySqlParser.FORCE_SYMBOL,
                    MySqlParser.ORDER_SYMBOL,
                    MySqlParser.ENABLE_SYMBOL,
                    MySqlParser.DISABLE_SYMBOL -> {}
            default -> throw new IllegalArgumentException("an unknown clause");
        }
    }

    /** MariaDB's IF EXISTS and IF NOT EXISTS go by the columns before the statement, and by those that it has added. */
    private boolean doesNothing(AlterListItemContext item) {
        if (item.tableElementList() != null) {
            throw new IllegalArgumentException("it adds a list of columns under IF NOT EXISTS");
        }
        if (item.ADD_SYMBOL() == null || item.fieldDefinition() == null) {
            return item.columnInternalRef() != null
                    && item.FOREIGN_SYMBOL() == null
                    && before.find(syntax.name(item.columnInternalRef())).isEmpty();
        }
        String name = syntax.name(item.identifier());
        boolean exists = before.find(name).isPresent()
                || Stream.concat(placements.stream().map(Placement::column), redefined.values().stream())
                        .anyMatch(column -> column.name().equalsIgnoreCase(name));
        ColumnDeclaration declared =
                ColumnDeclaration.of(syntax, name, item.fieldDefinition(), characterSet, converted);
        if (exists && (declared.primary() || declared.unique() || item.checkOrReferences() != null)) {
            throw new IllegalArgumentException("the key of a column that was there already may have been added");
        }
        return exists;
    }

    private void drop(AlterListItemContext item) {
        if (item.PRIMARY_SYMBOL() != null) {
            constraints.dropKey(Shape.PRIMARY);
        } else if (item.FOREIGN_SYMBOL() != null) {
            constraints.dropForeignKey(syntax.name(item.columnInternalRef()));
        } else if (item.indexRef() != null) {
            constraints.dropKey(syntax.name(item.indexRef()));
        } else if (item.CONSTRAINT_SYMBOL() != null) {
            constraints.dropKey(syntax.name(item.identifier()));
            constraints.dropForeignKey(syntax.name(item.identifier()));
        } else if (item.CHECK_SYMBOL() == null) {
            dropped.add(existing(item).name());
        }
    }

    Change result(List<Effect> onTable) {
        List<Effect> effects = new ArrayList<>(onTable);
        List<Column> columns = new ArrayList<>();
        Map<String, String> renamed = new LinkedHashMap<>();
        for (Column old : before.columns()) {
            if (dropped.contains(old.name())) {
                effects.add(new Effect(Kind.COLUMN_DROPPED, old.name(), ""));
                continue;
            }
            Column column = redefined.getOrDefault(old.name(), convert(old));
            columns.add(column);
            if (!column.name().equals(old.name())) {
                renamed.put(old.name(), column.name());
                effects.add(new Effect(Kind.COLUMN_RENAMED, old.name(), column.name()));
            }
        }
        for (Placement placement : placements) {
            place(columns, placement);
            String name = placement.column.name();
            if (placement.isNew && fills.get(name) != Fill.NULL) {
                effects.add(
                        fills.get(name) == Fill.CONSTANT
                                ? Effect.filledWithConstant(name)
                                : new Effect(Kind.COLUMN_FILLED, name, ""));
            }
        }
        columns.replaceAll(column -> column.withInvisible(invisible.getOrDefault(column.name(), column.invisible())));
        keepGeneratedKeyFirst(columns);
        constraints.follow(dropped, renamed);
        newConstraints.forEach(Runnable::run);
        Shape after =
                constraints.shape(columns, characterSet).withEngine(engine).withComment(comment);
        effects.addAll(SilentRewrites.of(
                syntax,
                new Change(before, after, effects),
                converted == null ? redefined.keySet() : Set.copyOf(before.names())));
        return withoutSkipped(copied, after, effects);
    }

    /** The change as it concerns the columns that are copied. {@code after} has all of its columns. */
    static Change withoutSkipped(Shape before, Shape after, List<Effect> effects) {
        return new Change(
                before,
                Expression.skippingSessionDependent(after),
                effects.stream()
                        .filter(effect -> effect.kind() == Kind.COLUMN_FILLED
                                || !before.omitted().contains(effect.column()))
                        .toList());
    }

    /** Whether the statement adds, drops, moves or declares any column. */
    boolean touchesColumns() {
        return converted != null || !dropped.isEmpty() || !redefined.isEmpty() || !placements.isEmpty();
    }

    /** The key that sql_generate_invisible_primary_key adds stays the first column, whatever else is put FIRST. */
    private void keepGeneratedKeyFirst(List<Column> columns) {
        before.columns().stream()
                .limit(1)
                .filter(first -> first.name().equals(GENERATED_KEY)
                        && first.invisible()
                        && first.identity()
                        && first.type().equals("bigint unsigned")
                        && before.key().equals(List.of(GENERATED_KEY))
                        && !dropped.contains(GENERATED_KEY))
                .forEach(key -> columns.sort(
                        Comparator.comparing(column -> !column.name().equals(key.name()))));
    }

    private void place(List<Column> columns, Placement placement) {
        if (!placement.isNew) {
            columns.remove(placement.column);
        }
        MySqlParser.PlaceContext place = placement.place;
        int index = columns.size();
        if (place != null) {
            Shape soFar = Shape.of(columns, List.of());
            index = place.identifier() == null
                    ? 0
                    : columns.indexOf(
                                    soFar.find(syntax.name(place.identifier())).orElseThrow())
                            + 1;
        }
        if (placement.isNew
                && Shape.of(columns, List.of()).find(placement.column.name()).isPresent()) {
            throw new IllegalArgumentException("column " + placement.column.name() + " was there already");
        }
        columns.add(index, placement.column);
    }

    private Column declare(
            ParseTree name,
            MySqlParser.FieldDefinitionContext field,
            MySqlParser.@Nullable CheckOrReferencesContext references) {
        ColumnDeclaration declared = ColumnDeclaration.of(syntax, syntax.name(name), field, characterSet, converted);
        newConstraints.add(() -> constraints.add(declared, references));
        // Another clause may have set the column's default already.
        fills.merge(declared.column().name(), declared.fill(), (earlier, now) -> Fill.COMPUTED);
        return declared.column();
    }

    private Column convert(Column column) {
        return converted == null
                ? column
                : column.withType(TypeDeclarations.converted(MySqlTypes.parse(column.type()), converted)
                        .sql());
    }

    private Column existing(AlterListItemContext item) {
        String name = syntax.name(item.columnInternalRef());
        return before.find(name).orElseThrow(() -> new IllegalArgumentException("column " + name + " was not known"));
    }
}
