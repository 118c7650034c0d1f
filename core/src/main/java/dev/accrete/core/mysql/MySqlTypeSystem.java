package dev.accrete.core.mysql;

import dev.accrete.core.text.Names;
import dev.accrete.core.types.LakeType;
import dev.accrete.core.types.LakeType.Kind;
import dev.accrete.core.types.TypeChange;
import dev.accrete.core.types.TypeSystem;
import java.util.Optional;

/** MySQL's types in the lake. */
public final class MySqlTypeSystem implements TypeSystem {
    public static final MySqlTypeSystem INSTANCE = new MySqlTypeSystem();

    private MySqlTypeSystem() {}

    @Override
    public String normalize(String type) {
        return MySqlTypes.parse(type).sql();
    }

    @Override
    public Optional<LakeType> lakeType(String sql) {
        if (sql.equals(SHARD_TYPE)) {
            return Optional.of(LakeType.of(Kind.STRING));
        }
        MySqlType type = MySqlTypes.parse(sql);
        return type instanceof MySqlType.Unsupported ? Optional.empty() : Optional.of(lakeType(type));
    }

    private static LakeType lakeType(MySqlType type) {
        if (type instanceof MySqlType.Int whole) {
            int bits = whole.bytes() * 8 + (whole.unsigned() ? 1 : 0);
            return bits > 64 ? LakeType.decimal(20, 0) : LakeType.of(bits > 32 ? Kind.LONG : Kind.INT);
        }
        if (type instanceof MySqlType.Decimal decimal) {
            return decimal.precision() <= LakeType.MOST_DIGITS
                    ? LakeType.decimal(decimal.precision(), decimal.scale())
                    : LakeType.of(Kind.STRING);
        }
        if (type instanceof MySqlType.Floating floating) {
            return LakeType.of(floating.isDouble() ? Kind.DOUBLE : Kind.FLOAT);
        }
        if (type instanceof MySqlType.Bit bit) {
            return LakeType.of(bit.bits() == 1 ? Kind.BOOLEAN : Kind.BINARY);
        }
        if (type instanceof MySqlType.Temporal temporal) {
            return LakeType.of(
                    switch (temporal.clock()) {
                        case DATE -> Kind.DATE;
                        case TIME -> Kind.STRING;
                        case DATETIME -> Kind.TIMESTAMP;
                        case TIMESTAMP -> Kind.TIMESTAMPTZ;
                    });
        }
        if (type instanceof MySqlType.Year) {
            return LakeType.of(Kind.INT);
        }
        return LakeType.of(type.isReadAsText() ? Kind.STRING : Kind.BINARY);
    }

    @Override
    public TypeChange compare(String before, String after) {
        MySqlType from = MySqlTypes.parse(before);
        MySqlType to = MySqlTypes.parse(after);
        TypeChange change = MySqlTypeChanges.between(from, to);
        return change == TypeChange.WIDEN && !lakeType(from).promotesTo(lakeType(to)) ? TypeChange.OTHER : change;
    }

    @Override
    public String quote(String identifier) {
        return Names.backticks(identifier);
    }

    @Override
    public String select(String column, String sql) {
        MySqlType type = MySqlTypes.parse(sql);
        String name = quote(column);
        if (type instanceof MySqlType.Floating) {
            // The server prints a FLOAT with six digits, and a DOUBLE(m,d) with d.
            return "CAST(" + name + " AS DOUBLE) AS " + name;
        }
        if (type instanceof MySqlType.Temporal || type instanceof MySqlType.Year) {
            // Dates and times are read as text, so that no driver applies a calendar or a time zone, or drops a zero
            // date.
            return "CAST(" + name + " AS CHAR) AS " + name;
        }
        return name;
    }
}
