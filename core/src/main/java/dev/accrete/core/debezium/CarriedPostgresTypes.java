package dev.accrete.core.debezium;

import dev.accrete.core.postgres.PostgresType;
import dev.accrete.core.postgres.PostgresTypeSystem;
import dev.accrete.core.types.LakeType;
import dev.accrete.core.types.TypeSystem;
import java.util.Optional;
import java.util.regex.Pattern;

/** PostgreSQL's types, less those whose values Debezium leaves out, rounds or spells in a way that cannot be undone. */
public final class CarriedPostgresTypes extends PostgresTypeSystem {
    public static final TypeSystem INSTANCE = new CarriedPostgresTypes();

    private static final Pattern IN_ARRAYS =
            Pattern.compile("smallint|integer|bigint|boolean|text|character( varying)?|uuid");
    private static final Pattern ALONE = Pattern.compile(IN_ARRAYS
            + "|oid|numeric|real|double precision|bytea|bit|date|time(stamp)? with(out)? time zone|enum|jsonb?|xml"
            + "|inet|cidr|macaddr8?|(int4|int8|num|date|ts)range|(.+\\.)?citext");

    private CarriedPostgresTypes() {}

    @Override
    public Optional<LakeType> lakeType(String sql) {
        PostgresType type = PostgresType.parse(sql);
        return super.lakeType(sql)
                .filter(any ->
                        (type.array() ? IN_ARRAYS : ALONE).matcher(type.name()).matches());
    }
}
