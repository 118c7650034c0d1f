package dev.accrete.capture.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PackedTimesTest {
    @Test
    void aDateKeepsItsZeros() {
        assertThat(PackedTimes.date((2024 << 9) | (2 << 5) | 29)).isEqualTo("2024-02-29");
        assertThat(PackedTimes.date(2024 << 9)).isEqualTo("2024-00-00");
        assertThat(PackedTimes.date(0)).isEqualTo("0000-00-00");
    }

    @ParameterizedTest
    @CsvSource({
        "800000, 00:00:00",
        "b46efb, 838:59:59",
        "4b9105, -838:59:59",
        "7fffffff, -00:00:00.01",
        "7ffffef6, -00:00:01.1",
        "8000010001, 00:00:01.0001",
        "7fffffffffff, -00:00:00.000001"
    })
    void aTimeMayBeNegativeOrLongerThanADay(String stored, String expected) {
        assertThat(PackedTimes.time(HexFormat.of().parseHex(stored))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "8000000000, 0000-00-00 00:00:00",
        "fef3ff7efb0f423f, 9999-12-31 23:59:59.999999",
        "8cb242000032, 1000-01-01 00:00:00.5"
    })
    void aDateTimeCoversItsWholeRange(String stored, String expected) {
        assertThat(PackedTimes.dateTime(HexFormat.of().parseHex(stored))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "00000000, 0000-00-00 00:00:00",
        "00000001, 1970-01-01 00:00:01",
        "7fffffff04ce, 2038-01-19 03:14:07.123"
    })
    void aTimestampIsInUtc(String stored, String expected) {
        assertThat(PackedTimes.timestamp(HexFormat.of().parseHex(stored))).isEqualTo(expected);
    }
}
