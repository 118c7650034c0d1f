package dev.accrete.source.mysql.ddl;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.Shape.UniqueKey;
import dev.accrete.core.schema.TableName;
import io.debezium.ddl.parser.mysql.generated.MySqlParser;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/** A table's unique keys and cascading foreign keys, while a statement changes them. */
final class Constraints {
    private final StatementSyntax syntax;
    private final TableName table;
    private final List<UniqueKey> keys;
    private final List<String> cascades;

    Constraints(StatementSyntax syntax, TableName table, List<UniqueKey> keys, List<String> cascades) {
        this.syntax = syntax;
        this.table = table;
        this.keys = new ArrayList<>(keys);
        this.cascades = new ArrayList<>(cascades);
    }

    void add(ColumnDeclaration declared, MySqlParser.@Nullable CheckOrReferencesContext references) {
        List<String> columns = List.of(declared.column().name());
        if (declared.primary()) {
            addKey(Shape.PRIMARY, columns);
        }
        if (declared.unique()) {
            addKey(null, columns);
        }
        // MySQL before 9 reads a REFERENCES on a column and ignores it.
        if (references != null
                && references.references() != null
                && syntax.known().serverVersion() >= 90_000) {
            addForeignKey(null, references.references());
        }
    }

    void add(MySqlParser.TableConstraintDefContext constraint) {
        String constraintName = firstName(constraint.constraintName());
        if (constraint.PRIMARY_SYMBOL() != null) {
            if (!has(Shape.PRIMARY)) {
                addKey(Shape.PRIMARY, constraint.keyListWithExpression());
            }
        } else if (constraint.UNIQUE_SYMBOL() != null) {
            String indexName = firstName(constraint.indexNameAndType());
            addUnique(indexName != null ? indexName : constraintName, constraint.keyListWithExpression(), constraint);
        } else if (constraint.references() != null) {
            // MariaDB names a foreign key after its index, if it has no name of its own.
            addForeignKey(
                    constraintName == null && syntax.known().isMariaDb()
                            ? firstName(constraint.indexName())
                            : constraintName,
                    constraint.references());
        }
    }

    void create(MySqlParser.CreateIndexContext index) {
        String name = syntax.name(index.indexName());
        if (syntax.replaces()) {
            dropKey(name);
        }
        if (index.UNIQUE_SYMBOL() != null) {
            addUnique(name, index.createIndexTarget().keyListWithExpression(), index);
        }
    }

    /** IF NOT EXISTS also gives way to a plain index of that name, and those are not tracked. It matters only without a primary key. */
    private void addUnique(@Nullable String name, MySqlParser.KeyListWithExpressionContext parts, ParseTree clause) {
        if (syntax.isConditional(clause)) {
            if (has(name != null ? name : requireNonNullElse(firstName(parts), ""))) {
                return;
            }
            if (!has(Shape.PRIMARY)) {
                throw new IllegalArgumentException("whether the table had an index of that name is not known");
            }
        }
        addKey(name, parts);
    }

    private boolean has(String name) {
        return keys.stream().anyMatch(key -> key.name().equalsIgnoreCase(name));
    }

    private void addKey(@Nullable String name, MySqlParser.KeyListWithExpressionContext parts) {
        addKey(
                name,
                parts.keyPartOrExpression().stream()
                        .map(part -> part.keyPart() == null
                                ? ""
                                : syntax.name(part.keyPart().identifier()))
                        .toList());
    }

    private void addKey(@Nullable String name, List<String> columns) {
        String first = columns.get(0).isEmpty() ? "functional_index" : columns.get(0);
        keys.add(new UniqueKey(
                name != null ? name : unused(number -> number == 1 ? first : first + "_" + number), columns));
    }

    private void addForeignKey(@Nullable String name, MySqlParser.ReferencesContext references) {
        boolean acts = references.deleteOption().stream()
                .anyMatch(action -> action.CASCADE_SYMBOL() != null || action.nullLiteral() != null);
        if (acts && !cascades.contains(name) && !syntax.known().catalog().logsCascades()) {
            cascades.add(name != null ? name : unused(number -> table.table() + "_ibfk_" + number));
        }
    }

    /**
     * The name that the server gives an unnamed constraint. If an untracked constraint has that name, this is wrong
     * until the next drift scan.
     */
    private String unused(IntFunction<String> candidates) {
        List<String> taken = Stream.concat(keys.stream().map(UniqueKey::name), cascades.stream())
                .toList();
        return IntStream.iterate(1, number -> number + 1)
                .mapToObj(candidates)
                .filter(candidate -> taken.stream().noneMatch(candidate::equalsIgnoreCase))
                .findFirst()
                .orElseThrow();
    }

    void dropKey(String name) {
        keys.removeIf(key -> key.name().equalsIgnoreCase(name));
    }

    void dropForeignKey(String name) {
        cascades.removeIf(name::equalsIgnoreCase);
    }

    void renameKey(String from, String to) {
        keys.replaceAll(key -> key.name().equalsIgnoreCase(from) ? new UniqueKey(to, key.columns()) : key);
    }

    /** Applies drops and renames of columns to the keys. A key is dropped with its last column. */
    void follow(Set<String> dropped, Map<String, String> renamed) {
        keys.replaceAll(key -> new UniqueKey(
                key.name(),
                key.columns().stream()
                        .filter(column -> !dropped.contains(column))
                        .map(column -> renamed.getOrDefault(column, column))
                        .toList()));
        keys.removeIf(key -> key.columns().isEmpty());
    }

    Shape shape(List<Column> columns, String characterSet) {
        Shape bare = Shape.of(columns, List.of());
        List<UniqueKey> spelled = keys.stream()
                .map(key -> new UniqueKey(
                        key.name(),
                        key.columns().stream()
                                .map(name -> bare.find(name).map(Column::name).orElse(name))
                                .toList()))
                .sorted(Comparator.comparing(UniqueKey::name))
                .toList();
        List<String> primary = spelled.stream()
                .filter(key -> key.name().equals(Shape.PRIMARY))
                .flatMap(key -> key.columns().stream())
                .toList();
        return new Shape(
                columns.stream()
                        .map(column -> primary.contains(column.name()) ? column.required() : column)
                        .toList(),
                spelled,
                cascades,
                characterSet);
    }

    private @Nullable String firstName(@Nullable ParseTree clause) {
        return StatementSyntax.all(clause, MySqlParser.IdentifierContext.class)
                .findFirst()
                .map(syntax::name)
                .orElse(null);
    }
}
