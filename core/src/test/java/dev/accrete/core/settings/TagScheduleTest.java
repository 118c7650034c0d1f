package dev.accrete.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.text.YamlReader;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TagScheduleTest {
    private static TagSchedule schedule(String yaml) {
        return YamlReader.read("accrete.yaml", "{tables: 'shop.*', " + yaml + "}", TagSchedule.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            name: 'day_{date}'                            | 2027-01-14T00:00:00Z | day_20270114
            name: 'day_{date}'                            | 2027-01-14T00:15:00Z |
            name: 'day_{date}'                            | 2027-01-13T23:59:59Z |
            name: 'day_{date}', zone: Europe/Berlin       | 2027-01-13T23:01:00Z | day_20270114
            name: 'day_{date}', zone: Europe/Berlin       | 2027-07-13T22:01:00Z | day_20270714
            name: 'day_{date}', zone: America/Havana      | 2027-03-14T05:01:00Z | day_20270314
            name: 'at_{date}_{time}', every: 6h           | 2027-01-14T18:14:00Z | at_20270114_1800
            """)
    void aTagIsDueJustAfterItsTimeInItsZone(String yaml, Instant now, String name) {
        assertThat(schedule(yaml).dueAt(now).orElse(null)).isEqualTo(name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            name: daily                        | the same for several
            name: 'd{date}', every: 1h         | the same for several
            name: 'd{date}{time}', every: 7h   | every is 7h
            name: '{date}'                     | cannot name a tag
            name: 'accrete_{date}'             | cannot name a tag
            name: 'd{date}', zone: Berlin      | not a time zone
            """)
    void aMistakeIsNamed(String yaml, String message) {
        assertThatThrownBy(() -> schedule(yaml)).hasMessageContaining(message);
    }
}
