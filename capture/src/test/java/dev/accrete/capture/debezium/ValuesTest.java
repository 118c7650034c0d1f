package dev.accrete.capture.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.schema.Column;
import dev.accrete.source.debezium.ConnectorSettings;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values with no schema, in the connectors' modes. scripts/test-debezium compares the commonest with real connectors. */
class ValuesTest {
    private static Object read(String connector, String mode, String type, String value) {
        Map<String, String> live = mode == null ? Map.of() : Map.of(mode.split("=", -1)[0], mode.split("=", -1)[1]);
        ConnectValues values = new ConnectValues(new ConnectorSettings(Map.of(), live));
        return new RowImage(Sent.json("{'c': " + value + "}"), Sent.message("{}"))
                .read(
                        new Column("c", type, false),
                        "c",
                        connector.equals("mysql")
                                ? new MySqlConnectorValues(values)
                                : new PostgresConnectorValues(values, "unavailable"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            mysql    |                                      | decimal(9,2)    | '/2o='          | -1.50
            mysql    | decimal.handling.mode=string         | decimal(9,2)    | '1234'          | 1234.00
            mysql    | decimal.handling.mode=double         | decimal(9,2)    | 0.1             | 0.10
            mysql    |                                      | bigint unsigned | -1              | 18446744073709551615
            mysql    |                                      | bigint unsigned | 'AP//////////'  | 18446744073709551615
            mysql    | binary.handling.mode=hex             | binary(3)       | 'ff'            | /wAA
            mysql    | binary.handling.mode=base64-url-safe | blob            | '_wAA'          | /wAA
            mysql    |                                      | bit(12)         | 'AgE='          | AQI=
            mysql    |                                      | year            | 1900            | 0
            mysql    |                                      | time            | -3020399000000  | -838:59:59
            mysql    | time.precision.mode=connect          | time(6)         | 1500            | 00:00:01.5
            mysql    |                                      | datetime(3)     | -1              | 1969-12-31 23:59:59.999
            mysql    |                                      | datetime(4)     | 100             | 1970-01-01 00:00:00.0001
            mysql    | time.precision.mode=nanoseconds      | datetime        | 1000000000      | 1970-01-01 00:00:01
            mysql    | time.precision.mode=isostring        | date            | '2024-01-02Z'   | 2024-01-02
            mysql    |                                      | timestamp       | '1970-01-01T00:00:00Z' | 0000-00-00 00:00:00
            postgres |                                      | time(3) without time zone | 86400000 | 24:00:00
            postgres | time.precision.mode=adaptive_time_microseconds | time(3) without time zone | 1000000 | 00:00:01
            postgres | time.precision.mode=microseconds     | timestamp(0) without time zone | 1000000 | 1970-01-01 00:00:01
            postgres |                                      | timestamp(3) without time zone | 9223372036825200000 | infinity
            postgres |                                      | timestamp with time zone | '-0043-03-15T00:00:00.000000Z' | 0044-03-15 00:00:00 BC
            postgres |                                      | date            | -2147472691     | -infinity
            postgres |                                      | numeric         | {'scale': 1, 'value': 'Dw=='} | 1.5
            postgres | decimal.handling.mode=string         | numeric         | 'NEGATIVE_INFINITY' | -Infinity
            postgres |                                      | real            | 'NaN'           | NaN
            postgres |                                      | bit(5)          | 'BQ=='          | 00101
            postgres |                                      | text[]          | ['a b', '', null, 'null', 'c'] | {"a b","",NULL,"null",c}
            """)
    void aValueIsWhatAQueryGives(String connector, String mode, String type, String value, String expected) {
        assertThat(read(connector, mode, type, value)).hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            mysql    | date                            | 0            | zero date
            mysql    | decimal(9,2)                    | 1.5          | is no decimal(9,2)
            mysql    | enum('a')                       | 'b'          | a label that its type lacks
            mysql    | varchar(5) character set latin1 | '\uFFFD'     | could not decode
            postgres | integer[]                       | [null, null] | several dimensions
            postgres | integer                         | 1.5          | is no integer
            """)
    void aValueThatCannotBeKnownIsNotGuessed(String connector, String type, String value, String why) {
        assertThatThrownBy(() -> read(connector, null, type, value))
                .isInstanceOf(ConnectValues.Lost.class)
                .hasMessageContaining(why);
    }
}
