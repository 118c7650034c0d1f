package dev.accrete.source.debezium;

import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Shape;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The values of a table that Debezium changes on their way, with no sign of it in the message. */
final class Losses {
    private static final String READ_BACK = ", so capture reads each changed row's value from the source";

    private final Shape shape;
    private final ConnectorSettings settings;

    Losses(Shape shape, ConnectorSettings settings) {
        this.shape = shape;
        this.settings = settings;
    }

    /** {@code booleans} are the columns that the catalog shows as TINYINT(1). */
    List<String> inMySql(List<String> withDefaults, List<String> booleans) {
        return Stream.of(
                        inEither(),
                        of(
                                column ->
                                        is(column, "date|datetime.*") && !settings.is("enable.time.adjuster", "false"),
                                "a year before 100 arrives as one near 2000, unless the connector has enable.time.adjuster=false"),
                        of(
                                column -> is(column, "date|datetime.*|timestamp.*")
                                        && !column.nullable()
                                        && withDefaults.contains(column.name()),
                                "a zero date arrives as the column's default"),
                        of(
                                column -> booleans.contains(column.name()),
                                "if it was declared as BOOLEAN, any number but 0 arrives as 1" + READ_BACK),
                        of(
                                column -> is(column, "json"),
                                "a time, a number or a value that was never set may arrive spelled otherwise"
                                        + READ_BACK))
                .flatMap(some -> some)
                .toList();
    }

    List<String> inPostgres() {
        return Stream.of(
                        inEither(),
                        of(
                                column -> is(column, "numeric") && !has(ConnectorSettings.DECIMALS, "string"),
                                "zeros at the end of a fraction are lost, and NaN and the infinities arrive as null,"
                                        + " unless the connector has decimal.handling.mode=string"),
                        of(
                                column -> is(column, ".*\\[]"),
                                "an array that does not start at 1 arrives as one that does"))
                .flatMap(some -> some)
                .toList();
    }

    private Stream<String> inEither() {
        return Stream.of(
                        of(
                                column -> has(ConnectorSettings.DECIMALS, "double")
                                        && is(column, "numeric|(decimal|numeric)\\((1[6-9]|[2-9]\\d|\\d{3,}),.*"),
                                "decimal.handling.mode=double keeps only 15 digits"),
                        of(
                                column -> has(ConnectorSettings.TIMES, "connect")
                                        && is(
                                                column,
                                                "(datetime|time)\\([4-6]\\)|time(stamp)?(\\([4-6]\\))? without time zone"),
                                "time.precision.mode=connect keeps only milliseconds"),
                        of(
                                column -> has(ConnectorSettings.TIMES, "nanoseconds")
                                        && is(column, "datetime.*|timestamp.* without time zone"),
                                "time.precision.mode=nanoseconds keeps only the years 1678 to 2261"))
                .flatMap(some -> some);
    }

    private boolean has(String name, String mode) {
        return settings.mode(name).filter(mode::equals).isPresent();
    }

    private static boolean is(Column column, String types) {
        return column.type().matches(types);
    }

    private Stream<String> of(Predicate<Column> concerned, String loss) {
        List<String> names =
                shape.columns().stream().filter(concerned).map(Column::name).toList();
        return names.isEmpty() ? Stream.empty() : Stream.of("in " + String.join(", ", names) + ", " + loss);
    }
}
