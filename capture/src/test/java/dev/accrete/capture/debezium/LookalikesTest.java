package dev.accrete.capture.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.Column;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LookalikesTest {
    @ParameterizedTest
    @CsvSource({
        "tinyint, true, true",
        "tinyint, false, false",
        "tinyint, 1, false",
        "bit(1), true, false",
        "json, '\"{}\"', true",
        "json, null, false",
        "text, '\"{}\"', false"
    })
    void onlyATrueBooleanAndADocumentAreAmbiguous(String type, String sent, boolean ambiguous) {
        assertThat(Lookalikes.isAmbiguous(new Column("c", type, true), Sent.json(sent)))
                .isEqualTo(ambiguous);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            null                                 | {}                            | true
            {"at": "2024-01-02 03:04:05.000000"} | {"at": "2024-01-02 03:04:05"} | true
            ["03:04:05.250000", 1e15]            | ["03:04:05.25", 1000000000000000] | true
            ["base64:type252:yv4=\\nyv4="]       | ["yv4=yv4="]                  | true
            [1.50]                               | [1.5]                         | true
            {"at": "2024-01-02 03:04:06.000000"} | {"at": "2024-01-02 03:04:05"} | false
            [9007199254740993]                   | [9007199254740992]            | false
            [1.5]                                | [1.5, 2]                      | false
            [1.5]                                | ["1.5"]                       | false
            ["a b"]                              | ["a  b"]                      | false
            {}                                   | null                          | false
            """)
    void aStoredDocumentIsTakenOnlyIfDebeziumWouldSendItSo(String stored, String sent, boolean taken) {
        assertThat(Lookalikes.match(sent, stored).orElse(sent)).isEqualTo(taken ? stored : sent);
    }

    @Test
    void trueStandsForAnyNumberButZero() {
        assertThat(Lookalikes.match(1L, "-128")).contains(-128L);
        assertThat(Lookalikes.match(1L, "0")).isEmpty();
        assertThat(Lookalikes.match(1L, "now of another type")).isEmpty();
    }
}
