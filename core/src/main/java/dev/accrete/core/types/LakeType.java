package dev.accrete.core.types;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Names;
import java.io.Serializable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An Iceberg column type. Precision and scale are zero for all but decimals. With {@code list}, it is a list of
 * elements of that type.
 */
public record LakeType(Kind kind, int precision, int scale, boolean list) implements Serializable {
    public static final int MOST_DIGITS = 38;
    private static final Pattern DECIMAL =
            Pattern.compile("decimal *\\( *(\\d{1,2}) *, *(\\d{1,2}) *\\)", Pattern.CASE_INSENSITIVE);

    public enum Kind {
        BOOLEAN,
        INT,
        LONG,
        FLOAT,
        DOUBLE,
        DECIMAL,
        STRING,
        BINARY,
        DATE,
        TIMESTAMP,
        TIMESTAMPTZ
    }

    public static LakeType of(Kind kind) {
        return new LakeType(kind, 0, 0, false);
    }

    public static LakeType decimal(int precision, int scale) {
        return new LakeType(Kind.DECIMAL, precision, scale, false);
    }

    public LakeType asList() {
        return new LakeType(kind, precision, scale, true);
    }

    public LakeType element() {
        return new LakeType(kind, precision, scale, false);
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static LakeType parse(String text) {
        if (text.matches("list<[^<]*>")) {
            return parse(text.substring("list<".length(), text.length() - 1)).asList();
        }
        Matcher decimal = DECIMAL.matcher(text);
        LakeType type = decimal.matches()
                ? decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)))
                : of(Names.constant(Kind.class, text));
        if (type.kind == Kind.DECIMAL
                && (type.precision < 1 || type.precision > MOST_DIGITS || type.scale > type.precision)) {
            throw AccreteException.usage(
                    "'" + text + "' is not an Iceberg type",
                    "write decimal(precision,scale), with scale <= precision <= 38");
        }
        return type;
    }

    /** Whether Iceberg can turn this type into the other without rewriting files. */
    public boolean promotesTo(LakeType other) {
        if (list || other.list) {
            return equals(other);
        }
        return equals(other)
                || (kind == Kind.INT && other.kind == Kind.LONG)
                || (kind == Kind.FLOAT && other.kind == Kind.DOUBLE)
                || (kind == Kind.DECIMAL
                        && other.kind == Kind.DECIMAL
                        && scale == other.scale
                        && precision < other.precision);
    }

    public boolean isExactNumber() {
        return !list && (kind == Kind.INT || kind == Kind.LONG || kind == Kind.DECIMAL);
    }

    public boolean isFloating() {
        return kind == Kind.FLOAT || kind == Kind.DOUBLE;
    }

    public boolean canBeBucketed() {
        return kind != Kind.BOOLEAN && !isFloating();
    }

    @JsonValue
    @Override
    public String toString() {
        String element = kind == Kind.DECIMAL ? "decimal(" + precision + "," + scale + ")" : Names.label(kind);
        return list ? "list<" + element + ">" : element;
    }
}
