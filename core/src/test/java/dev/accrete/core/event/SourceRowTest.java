package dev.accrete.core.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.AccreteException;
import dev.accrete.core.transform.SourceRow;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceRowTest {
    private static final Map<String, Function<SourceRow, Object>> AS = Map.of(
            "boolean", row -> row.asBoolean("c"),
            "int", row -> row.asInt("c"),
            "double", row -> row.asDouble("c"),
            "decimal", row -> row.asDecimal("c", 4, 2),
            "binary", row -> row.asBinary("c"),
            "date", row -> row.asDate("c"),
            "timestamp", row -> row.asTimestamp("c"),
            "epoch", row -> row.fromEpochSeconds("c"),
            "dates", row -> row.asList("c", "date", item -> item.asDate("c")));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            date      | 0000-00-00
            date      | 2024-00-10
            date      | 2023-02-29
            date      | -infinity
            timestamp | 0000-00-00 00:00:00
            timestamp | 2024-04-31 10:00:00.5
            timestamp | infinity
            timestamp | 294276-12-31 23:59:59
            decimal   | NaN
            decimal   | -Infinity
            decimal   | 100.00
            decimal   | 0.001
            boolean   | NaN
            int       | 18446744073709551615
            int       | 1.5
            epoch     | 9223372036854775807
            dates     | {{2024-01-01}}
            dates     | [0:0]={2024-01-01}
            """)
    void aValueThatTheLakeCannotHoldIsNullAndCounted(String type, String value) {
        SourceRow row = new SourceRow(Map.of("c", value));
        assertThat(AS.get(type).apply(row)).isNull();
        assertThat(row.lost()).isOne();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            date      | 2024-13-01
            date      | 2024-01-32
            date      | 01/02/2024
            timestamp | 2024-01-01 25:00:00
            timestamp | 2024-01-01 10:00:00.5+02
            decimal   | 1,50
            decimal   | 1e2
            int       | seven
            double    | 1,5
            binary    | not*base64
            dates     | {2024-01-01
            dates     | {yesterday}
            """)
    void aValueThatCannotBeReadIsAnErrorThatDoesNotQuoteIt(String type, String value) {
        assertThatThrownBy(() -> AS.get(type).apply(new SourceRow(Map.of("c", value))))
                .isInstanceOf(AccreteException.class)
                .hasNoCause()
                .hasMessageContaining("column c")
                .hasMessageNotContaining(value);

        SourceRow ofAnotherSchema = SourceRow.lenient(Map.of("c", value));
        assertThat(AS.get(type).apply(ofAnotherSchema)).isIn(null, new Object[] {null});
        assertThat(ofAnotherSchema.lost()).isOne();
    }
}
