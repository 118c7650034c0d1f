package dev.accrete.merge;

import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.junit.jupiter.api.Test;

class ChangedKeysTest {
    @Property(seed = "1")
    void aRoundedRangeHasEveryKey(@ForAll long one, @ForAll long other) {
        List<Literal> longs = ChangedKeys.rounded(Math.min(one, other), Math.max(one, other), LongType);
        assertThat(List.of(one, other))
                .allSatisfy(key -> assertThat(key).isBetween((Long) longs.get(0).value(), (Long)
                        longs.get(1).value()));
    }

    @Property(seed = "1")
    void soHasOneOfSmallKeys(@ForAll int one, @ForAll int other) {
        List<Literal> integers = ChangedKeys.rounded(Math.min(one, other), Math.max(one, other), IntegerType);
        assertThat(List.of(one, other))
                .allSatisfy(key -> assertThat(key)
                        .isBetween((Integer) integers.get(0).value(), (Integer)
                                integers.get(1).value()));
    }

    @Test
    void rangesThatAreNearlyTheSameRoundToOne() {
        assertThat(ChangedKeys.rounded(17L, 4_995_017L, LongType))
                .isEqualTo(ChangedKeys.rounded(4_000L, 4_999_000L, LongType))
                .extracting(Literal::value)
                .containsExactly(0L, 5_242_879L);
    }
}
