package dev.accrete.plan.simulation;

import dev.accrete.core.finding.Rule;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.source.Trait;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Makes up the next statement for a source's table as it is. Each kind is empty if the table has no column for it. */
record Migrations(Source source, Chance chance) {
    /** Few, so that a dropped or renamed column's name comes back. */
    private static final List<String> NAMES = List.of("a", "b", "c", "d", "e", "f");

    Optional<Ddl> any() {
        return switch (chance.below(16)) {
            case 0, 1, 2 -> add(false);
            case 3, 4, 5 -> add(true);
            case 6, 7 -> widen();
            case 8 ->
                column(column -> !column.nullable())
                        .map(column -> safe(
                                "DROP NOT NULL " + column.name(),
                                replacing(column, new Column(column.name(), column.type(), true)),
                                rows()));
            case 9 -> column(Column::nullable).flatMap(this::tighten);
            case 10 -> column(column -> true).map(this::drop);
            case 11 -> column(column -> true).flatMap(this::rename);
            case 12 ->
                column(column -> !column.type().equals(source.type("text"))).map(this::retype);
            case 13 ->
                Optional.of(new Ddl(
                        text("TRUNCATE"),
                        unchanged(Effect.Kind.TABLE_EMPTIED),
                        Rows.NONE,
                        Rule.REMOVE_ROWS,
                        null,
                        true));
            default -> Optional.of(replaceRows());
        };
    }

    private Optional<Ddl> add(boolean filled) {
        return freeName().map(name -> {
            Column added = new Column(
                    name,
                    source.type(chance.among(List.of("smallint", "integer", "bigint", "text"))),
                    !filled || chance.oneIn(2));
            Change change = to(Stream.concat(shape().columns().stream(), Stream.of(added)));
            if (filled && chance.oneIn(2)) {
                Object constant = source.value(added);
                return safe(
                        "ADD " + name + " DEFAULT " + constant,
                        change.with(Effect.filledWithConstant(name)),
                        rows().editing(row -> row.put(name, constant)));
            }
            return filled
                    ? safe(
                            "ADD " + name + " DEFAULT",
                            change.with(new Effect(Effect.Kind.COLUMN_FILLED, name, "")),
                            rows().editing(row -> row.put(name, source.value(added))))
                    : safe("ADD " + name, change, rows());
        });
    }

    /** The key may be widened too. A server that logs no old rows may write the table again for it. */
    private Optional<Ddl> widen() {
        Map<String, String> wider =
                Map.of(source.type("smallint"), source.type("integer"), source.type("integer"), source.type("bigint"));
        return chance.any(shape().columns().stream().filter(column -> wider.containsKey(column.type())))
                .map(column -> {
                    Change change = replacing(column, column.withType(wider.get(column.type())));
                    return !source.dialect.logsOldRows() && chance.oneIn(2)
                            ? new Ddl(
                                    text("WIDEN AND REWRITE " + column.name()),
                                    change.with(Effect.onTable(Effect.Kind.TABLE_REWRITTEN, "")),
                                    rows(),
                                    Rule.REWRITE_VALUES,
                                    null,
                                    false)
                            : safe("WIDEN " + column.name(), change, rows());
                });
    }

    private Optional<Ddl> tighten(Column column) {
        String name = column.name();
        Change change = replacing(column, column.required());
        Rows filled = rows().editing(row -> row.computeIfAbsent(name, absent -> source.value(column)));
        boolean hadNulls = !filled.equals(rows());
        if (source.dialect.has(Trait.REPLACES_NULLS)) {
            return Optional.of(
                    new Ddl(text("SET NOT NULL " + name), change, filled, Rule.TIGHTEN_NULL, name, hadNulls));
        }
        return hadNulls ? Optional.empty() : Optional.of(safe("SET NOT NULL " + name, change, rows()));
    }

    private Ddl drop(Column column) {
        String name = column.name();
        Change change = to(shape().columns().stream().filter(other -> !other.equals(column)))
                .with(new Effect(Effect.Kind.COLUMN_DROPPED, name, ""));
        return new Ddl(
                text("DROP " + name), change, rows().editing(row -> row.remove(name)), Rule.DROP_COLUMN, name, true);
    }

    private Optional<Ddl> rename(Column column) {
        String from = column.name();
        return freeName()
                .map(to -> new Ddl(
                        text("RENAME " + from + " TO " + to),
                        replacing(column, column.withName(to)).with(new Effect(Effect.Kind.COLUMN_RENAMED, from, to)),
                        rows().editing(row ->
                                Optional.ofNullable(row.remove(from)).ifPresent(value -> row.put(to, value))),
                        Rule.RENAME_COLUMN,
                        from,
                        true));
    }

    private Ddl retype(Column column) {
        boolean narrows = column.type().equals(source.type("bigint"));
        Column after = column.withType(source.type(narrows ? "integer" : "text"));
        if (column.type().equals(source.type("integer")) && chance.oneIn(2)) {
            // The lake's type stays, and so may every value.
            Column smaller = column.withType(source.type("smallint"));
            return new Ddl(
                    text("NARROW " + column.name()),
                    replacing(column, smaller),
                    chance.oneIn(2)
                            ? rows()
                            : rows().editing(row ->
                                    row.computeIfPresent(column.name(), (name, old) -> source.value(smaller))),
                    Rule.NARROW_TYPE,
                    column.name(),
                    true);
        }
        return new Ddl(
                text("MODIFY " + column.name() + " " + after.type()),
                replacing(column, after),
                rows().editing(row -> row.computeIfPresent(column.name(), (name, old) -> source.value(after))),
                narrows ? Rule.NARROW_TYPE : Rule.CHANGE_TYPE,
                column.name(),
                true);
    }

    /** An online schema change or a rewrite, which now and then loses a row. */
    private Ddl replaceRows() {
        boolean swaps = source.dialect.logsOldRows();
        Optional<Long> lost = chance.any(rows().byKey().keySet().stream()).filter(key -> chance.oneIn(3));
        Rows left = lost.map(key -> rows().with(key, null)).orElse(rows());
        Ddl statement = chance.oneIn(3) ? add(true).orElse(null) : null;
        Effect replaced =
                Effect.onTable(swaps ? Effect.Kind.TABLE_SWAPPED : Effect.Kind.TABLE_REWRITTEN, "a statement");
        return new Ddl(
                text((lost.isPresent() ? "REPLACE, LOSING A ROW" : "REPLACE")
                        + (statement == null ? "" : ", " + statement.text())),
                (statement == null ? new Change(shape(), shape(), List.of()) : statement.change()).with(replaced),
                statement == null
                        ? left
                        : lost.map(key -> statement.rows().with(key, null)).orElse(statement.rows()),
                swaps ? Rule.SWAP_TABLE : Rule.REWRITE_VALUES,
                null,
                lost.isPresent());
    }

    private Ddl safe(String what, Change change, Rows rows) {
        return new Ddl(text(what), change, rows, null, null, false);
    }

    private String text(String what) {
        return what + " /* " + source.end().offset() + " */";
    }

    private Optional<Column> column(Predicate<Column> fitting) {
        return chance.any(shape().columns().stream()
                .filter(column -> !column.name().equals(Source.KEY))
                .filter(fitting));
    }

    private Optional<String> freeName() {
        return chance.any(NAMES.stream().filter(name -> shape().column(name).isEmpty()));
    }

    private Change unchanged(Effect.Kind effect) {
        return new Change(shape(), shape(), List.of(Effect.onTable(effect, "a statement")));
    }

    private Change replacing(Column before, Column after) {
        return to(shape().columns().stream().map(column -> column.equals(before) ? after : column));
    }

    private Change to(Stream<Column> columns) {
        return new Change(shape(), Shape.of(columns.toList(), shape().key()), List.of());
    }

    private Shape shape() {
        return source.now().shape();
    }

    private Rows rows() {
        return source.now().rows();
    }
}
