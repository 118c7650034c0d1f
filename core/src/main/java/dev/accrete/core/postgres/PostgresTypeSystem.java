package dev.accrete.core.postgres;

import dev.accrete.core.text.Names;
import dev.accrete.core.types.LakeType;
import dev.accrete.core.types.TypeChange;
import dev.accrete.core.types.TypeSystem;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** PostgreSQL's types in the lake, and what a change of type does to stored values. Widenings are a closed list. */
public class PostgresTypeSystem implements TypeSystem {
    public static final PostgresTypeSystem INSTANCE = new PostgresTypeSystem();

    private static final int UNLIMITED = Integer.MAX_VALUE;
    private static final int MICROSECONDS = 6;
    private static final Map<String, Integer> INTEGER_DIGITS = Map.of("smallint", 5, "integer", 10, "bigint", 19);
    private static final Set<String> FLOATS = Set.of("real", "double precision");
    private static final Set<String> TEXTS = Set.of("text", "character varying", "character");

    protected PostgresTypeSystem() {}

    @Override
    public String normalize(String type) {
        return type.strip();
    }

    @Override
    public Optional<LakeType> lakeType(String type) {
        return Optional.of(PostgresType.parse(type).lakeType());
    }

    @Override
    public Optional<Element> element(String type) {
        return Optional.of(PostgresType.parse(type))
                .filter(PostgresType::array)
                .map(array -> new Element(array.name(), array.element().lakeType()));
    }

    @Override
    public TypeChange compare(String before, String after) {
        PostgresType from = PostgresType.parse(before);
        PostgresType to = PostgresType.parse(after);
        if (from.equals(to) || from.array() != to.array()) {
            return from.equals(to) ? TypeChange.NONE : TypeChange.OTHER;
        }
        TypeChange change = between(from, to);
        // An array is stored as text, in which a real has other digits once it is a double.
        boolean respelled = from.array() && FLOATS.contains(from.name());
        return change == TypeChange.WIDEN && (respelled || !from.lakeType().promotesTo(to.lakeType()))
                ? TypeChange.OTHER
                : change;
    }

    private static TypeChange between(PostgresType from, PostgresType to) {
        if (isExact(from) && isExact(to)) {
            return exact(from, to);
        }
        if (FLOATS.contains(from.name()) && FLOATS.contains(to.name())) {
            return TypeChange.of(from.name().equals("real"), true);
        }
        if (TEXTS.contains(to.name())
                && (TEXTS.contains(from.name()) || from.name().equals(PostgresType.ENUM))) {
            int longest = from.labels().stream()
                    .mapToInt(label -> label.codePointCount(0, label.length()))
                    .max()
                    .orElse(from.size(UNLIMITED));
            // A character(n) pads its values, and loses the padding when it becomes anything else.
            return TypeChange.of(
                    to.size(UNLIMITED) >= longest,
                    !from.name().equals("character") && !to.name().equals("character"));
        }
        if (!from.name().equals(to.name())) {
            return TypeChange.OTHER;
        }
        return switch (from.name()) {
            case PostgresType.ENUM -> TypeChange.of(true, to.labels().containsAll(from.labels()));
            case "bit", "bit varying" ->
                TypeChange.of(
                        to.size(UNLIMITED) >= from.size(UNLIMITED), !from.name().equals("bit"));
            default ->
                from.name().matches("time(stamp)? with(out)? time zone|interval.*")
                        ? TypeChange.of(to.size(MICROSECONDS) >= from.size(MICROSECONDS), true)
                        : TypeChange.OTHER;
        };
    }

    private static boolean isExact(PostgresType type) {
        return type.name().equals("numeric") || INTEGER_DIGITS.containsKey(type.name());
    }

    private static TypeChange exact(PostgresType from, PostgresType to) {
        if (to.name().equals("numeric") && to.numbers().isEmpty()) {
            return TypeChange.WIDEN;
        }
        // An integer type does not hold every number of as many digits as its largest.
        int room = digits(to) - (INTEGER_DIGITS.containsKey(to.name()) ? 1 : 0);
        return TypeChange.of(room >= digits(from) && to.scale() >= from.scale(), to.scale() == from.scale());
    }

    /** The number of digits before the decimal point. */
    private static int digits(PostgresType type) {
        return INTEGER_DIGITS.getOrDefault(type.name(), type.size(UNLIMITED) - type.scale());
    }

    @Override
    public String quote(String identifier) {
        return Names.doubleQuotes(identifier);
    }

    /** The server prints a value in the same way for a SELECT as for the log. */
    @Override
    public String select(String column, String type) {
        return quote(column);
    }
}
