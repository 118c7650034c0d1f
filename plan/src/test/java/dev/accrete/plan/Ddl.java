package dev.accrete.plan;

import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A statement on the source's table. Columns are written as "name type", with a final ! for NOT NULL. */
record Ddl(String statement, UnaryOperator<Shape> reshape, List<Effect> effects) {
    static final Ddl TRUNCATE = onTable("TRUNCATE orders", Effect.Kind.TABLE_EMPTIED);
    static final Ddl DROP_PARTITION = onTable("DROP PARTITION p1", Effect.Kind.ROWS_REMOVED);
    static final Ddl SWAP = onTable("RENAME TABLE orders TO old, new TO orders", Effect.Kind.TABLE_SWAPPED);
    static final Ddl REWRITE = onTable("ALTER n TYPE smallint USING n", Effect.Kind.TABLE_REWRITTEN);
    static final Ddl PURGED_LOG = onTable("(a purged log)", Effect.Kind.LOG_INCOMPLETE);
    static final Ddl UNREADABLE = onTable("(unreadable DDL)", Effect.Kind.UNKNOWN);
    static final Ddl ADD_INDEX = new Ddl("ADD INDEX (n)", shape -> shape, List.of());
    static final Ddl DROP_TABLE =
            new Ddl("DROP TABLE orders", shape -> null, List.of(Effect.onTable(Effect.Kind.TABLE_DROPPED, "")));
    static final Ddl ADD_CASCADE = new Ddl(
            "ADD FOREIGN KEY (n) REFERENCES parent (id) ON DELETE CASCADE",
            shape -> new Shape(shape.columns(), shape.uniqueKeys(), List.of("to_parent"), ""),
            List.of());

    static Column column(String definition) {
        String[] parts = definition.split(" ", 2);
        return new Column(parts[0], parts[1].replace("!", ""), !parts[1].endsWith("!"));
    }

    static Ddl add(String definition) {
        return onColumns("ADD " + definition, columns -> Stream.concat(columns, Stream.of(column(definition))));
    }

    static Ddl addWithDefault(String definition) {
        return add(definition)
                .with(Effect.Kind.COLUMN_FILLED, column(definition).name(), "");
    }

    static Ddl addWithConstant(String definition) {
        Ddl add = add(definition);
        return new Ddl(
                add.statement,
                add.reshape,
                List.of(Effect.filledWithConstant(column(definition).name())));
    }

    static Ddl modify(String definition) {
        Column next = column(definition);
        return onColumns(
                "MODIFY " + definition, columns -> columns.map(old -> old.name().equals(next.name()) ? next : old));
    }

    /** A NOT NULL that the server would have refused if a row held null. */
    static Ddl modifyStrictly(String definition) {
        return modify(definition)
                .with(Effect.Kind.NULLS_CHECKED, column(definition).name(), "");
    }

    static Ddl drop(String name) {
        return onColumns(
                        "DROP " + name,
                        columns -> columns.filter(old -> !old.name().equals(name)))
                .with(Effect.Kind.COLUMN_DROPPED, name, "");
    }

    static Ddl dropAndAdd(String name) {
        return onColumns("DROP " + name + ", ADD " + name, columns -> columns)
                .with(Effect.Kind.COLUMN_DROPPED, name, "");
    }

    static Ddl rename(String from, String to) {
        UnaryOperator<String> renamed = name -> name.equals(from) ? to : name;
        return new Ddl(
                        "RENAME " + from + " TO " + to,
                        shape -> Shape.of(
                                shape.columns().stream()
                                        .map(old -> old.withName(renamed.apply(old.name())))
                                        .toList(),
                                shape.key().stream().map(renamed).toList()),
                        List.of())
                .with(Effect.Kind.COLUMN_RENAMED, from, to);
    }

    static Ddl primaryKey(String... key) {
        return new Ddl("PRIMARY KEY " + List.of(key), shape -> Shape.of(shape.columns(), List.of(key)), List.of());
    }

    Ddl with(Effect.Kind kind, String column, String detail) {
        return new Ddl(
                statement,
                reshape,
                Stream.concat(effects.stream(), Stream.of(new Effect(kind, column, detail)))
                        .toList());
    }

    private static Ddl onTable(String statement, Effect.Kind kind) {
        return new Ddl(statement, shape -> shape, List.of(Effect.onTable(kind, statement)));
    }

    private static Ddl onColumns(String statement, UnaryOperator<Stream<Column>> edit) {
        return new Ddl(
                statement,
                shape -> Shape.of(edit.apply(shape.columns().stream()).toList(), shape.key()),
                List.of());
    }

    @Override
    public String toString() {
        return statement;
    }
}
