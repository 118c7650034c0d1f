package dev.accrete.core.postgres;

import static java.util.stream.Collectors.joining;

import dev.accrete.core.types.LakeType;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A PostgreSQL type as contracts spell it: as format_type does, but a domain is its base type, an enum lists its
 * labels, and any composite is {@code record}.
 *
 * @param name without the numbers, such as {@code timestamp with time zone}
 */
public record PostgresType(String name, List<Integer> numbers, List<String> labels, boolean array) {
    private static final Pattern NUMBERS = Pattern.compile("\\((\\d{1,9})(?:,(-?\\d{1,4}))?\\)");
    private static final Pattern LABEL = Pattern.compile("'((?:[^']++|'')*+)'");
    static final String ENUM = "enum";

    public static PostgresType parse(String type) {
        boolean array = type.endsWith("[]");
        String element = array ? type.substring(0, type.length() - 2) : type;
        if (element.startsWith(ENUM + "(")) {
            return new PostgresType(
                    ENUM,
                    List.of(),
                    LABEL.matcher(element)
                            .results()
                            .map(label -> label.group(1).replace("''", "'"))
                            .toList(),
                    array);
        }
        Matcher sized = NUMBERS.matcher(element);
        return sized.find()
                ? new PostgresType(
                        element.substring(0, sized.start()) + element.substring(sized.end()),
                        Stream.of(sized.group(1), sized.group(2))
                                .filter(Objects::nonNull)
                                .map(Integer::valueOf)
                                .toList(),
                        List.of(),
                        array)
                : new PostgresType(element, List.of(), List.of(), array);
    }

    public static String ofLabels(List<String> labels) {
        return labels.stream()
                .map(label -> "'" + label.replace("'", "''") + "'")
                .collect(joining(",", ENUM + "(", ")"));
    }

    PostgresType element() {
        return new PostgresType(name, numbers, labels, false);
    }

    /** The declared length or precision, or {@code undeclared} if the type has none. */
    public int size(int undeclared) {
        return numbers.isEmpty() ? undeclared : numbers.get(0);
    }

    public int scale() {
        return numbers.size() > 1 ? numbers.get(1) : 0;
    }

    LakeType lakeType() {
        if (!array
                && name.equals("numeric")
                && size(Integer.MAX_VALUE) <= LakeType.MOST_DIGITS
                && scale() >= 0
                && scale() <= size(0)) {
            return LakeType.decimal(size(0), scale());
        }
        return LakeType.of(
                switch (array ? "" : name) {
                    case "smallint", "integer" -> LakeType.Kind.INT;
                    case "bigint", "oid" -> LakeType.Kind.LONG;
                    case "real" -> LakeType.Kind.FLOAT;
                    case "double precision" -> LakeType.Kind.DOUBLE;
                    case "boolean" -> LakeType.Kind.BOOLEAN;
                    case "bytea" -> LakeType.Kind.BINARY;
                    case "date" -> LakeType.Kind.DATE;
                    case "timestamp without time zone" -> LakeType.Kind.TIMESTAMP;
                    case "timestamp with time zone" -> LakeType.Kind.TIMESTAMPTZ;
                    default -> LakeType.Kind.STRING;
                });
    }
}
