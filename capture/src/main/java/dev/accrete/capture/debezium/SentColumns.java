package dev.accrete.capture.debezium;

import static java.util.Objects.requireNonNull;

import dev.accrete.capture.debezium.ConnectValues.Lost;
import dev.accrete.core.postgres.PostgresType;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Relation;
import dev.accrete.core.schema.Shape;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds a PostgreSQL table's columns in a row that was written while the table had the first shape, the last, or one between. */
record SentColumns(Shape first, Shape last, RowImage row) {
    /** The name under which the row has, or should have, a column of the last shape. Empty if it need not, or if that cannot be told. */
    Optional<String> nameOf(Column column) {
        Relation before = requireNonNull(first.relation());
        Relation after = requireNonNull(last.relation());
        int number = requireNonNull(after.attributes().get(column.name())).number();
        Relation.Attribute namesake = before.attributes().get(column.name());
        if (namesake != null && namesake.number() == number) {
            requireSameSpelling(column.name(), column);
            return Optional.of(column.name());
        }
        Optional<String> old = before.nameOf(number);
        old.ifPresent(name -> requireSameSpelling(name, column));
        // A name that two columns have had could be either's.
        return Stream.concat(
                        Stream.of(column.name()).filter(name -> namesake == null),
                        old.filter(name -> !after.attributes().containsKey(name)).stream())
                .filter(row.columns()::has)
                .findFirst();
    }

    /** With no schema, only its column's type says what a value means. */
    private void requireSameSpelling(String firstName, Column column) {
        String old = first.column(firstName).orElseThrow().type();
        if (!old.equals(column.type())
                && row.message().fields() == null
                && !spelling(old).equals(spelling(column.type()))) {
            throw new Lost("the type of " + column.name()
                    + " has changed, and messages with no schema do not say which type a value has");
        }
    }

    private static String spelling(String sql) {
        PostgresType type = PostgresType.parse(sql);
        return switch (type.name()) {
            case "smallint", "integer", "bigint" -> "integer";
            case "text", "character varying", "enum" -> "text";
            case "numeric" -> type.numbers().isEmpty() ? sql : "numeric " + type.scale();
            default -> sql;
        };
    }
}
