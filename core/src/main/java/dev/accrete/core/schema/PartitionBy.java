package dev.accrete.core.schema;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Names;
import dev.accrete.core.types.LakeType;
import dev.accrete.core.types.LakeType.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The setting `partition-by`: Iceberg's transforms, each of one column. */
public record PartitionBy(List<Field> fields) {
    public static final PartitionBy NONE = new PartitionBy(List.of());

    private static final Pattern CALL = Pattern.compile("(?is)(year|month|day|hour|identity) *\\((.+)\\)");
    private static final Pattern SIZED_CALL = Pattern.compile("(?is)(bucket|truncate) *\\( *([1-9]\\d{0,8}) *,(.+)\\)");

    /** What is left of `bucket(16, id)` in a YAML list in brackets, which ends an item at the comma. */
    private static final Pattern CUT_AT_COMMA = Pattern.compile("\\w+ *\\([^()]*");

    public enum Transform {
        IDENTITY,
        YEAR,
        MONTH,
        DAY,
        HOUR,
        BUCKET,
        TRUNCATE;

        public boolean fits(LakeType type) {
            boolean timestamp = type.kind() == Kind.TIMESTAMP || type.kind() == Kind.TIMESTAMPTZ;
            return !type.list()
                    && switch (this) {
                        case IDENTITY -> !type.isFloating();
                        case YEAR, MONTH, DAY -> timestamp || type.kind() == Kind.DATE;
                        case HOUR -> timestamp;
                        case BUCKET -> type.canBeBucketed();
                        case TRUNCATE ->
                            type.isExactNumber()
                                    || Set.of(Kind.STRING, Kind.BINARY).contains(type.kind());
                    };
        }
    }

    /** {@code size} is the number of buckets or the width to truncate to, and zero for the other transforms. */
    public record Field(Transform transform, int size, String column) {
        private static Field parse(String text) {
            Matcher call = CALL.matcher(text);
            Matcher sized = SIZED_CALL.matcher(text);
            if (call.matches()) {
                return new Field(
                        Names.constant(Transform.class, call.group(1)),
                        0,
                        call.group(2).strip());
            }
            if (sized.matches()) {
                return new Field(
                        Names.constant(Transform.class, sized.group(1)),
                        Integer.parseInt(sized.group(2)),
                        sized.group(3).strip());
            }
            if (text.contains("(")) {
                throw AccreteException.usage(
                        "'" + text + "' is not a transform",
                        "use a column, year(c), month(c), day(c), hour(c), bucket(N, c) or truncate(N, c),"
                                + " or identity(c) for a column with a bracket in its name");
            }
            return new Field(Transform.IDENTITY, 0, text);
        }

        @Override
        public String toString() {
            return transform == Transform.IDENTITY && !column.contains("(")
                    ? column
                    : Names.label(transform) + "(" + (size == 0 ? "" : size + ", ") + column + ")";
        }
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static PartitionBy parse(List<String> items) {
        List<Field> fields = new ArrayList<>();
        String begun = "";
        for (String item : items) {
            if (begun.isEmpty() && CUT_AT_COMMA.matcher(item).matches()) {
                begun = item + ", ";
            } else {
                fields.add(Field.parse(begun + item));
                begun = "";
            }
        }
        if (!begun.isEmpty()) {
            fields.add(Field.parse(begun.substring(0, begun.length() - ", ".length())));
        }
        return new PartitionBy(List.copyOf(fields));
    }

    @JsonValue
    public List<String> items() {
        return fields.stream().map(Field::toString).toList();
    }

    public List<String> columns() {
        return fields.stream().map(Field::column).toList();
    }

    public PartitionBy renamed(UnaryOperator<String> name) {
        return new PartitionBy(fields.stream()
                .map(field -> new Field(field.transform, field.size, name.apply(field.column)))
                .toList());
    }
}
