package dev.accrete.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MariaDbStateTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', emptyValue = "", textBlock = """
            0-1-100         | 0-1-100,0-2-101 | 0-1-100 | true
            0-1-100         | 0-1-99,0-2-120  | 0-1-99  | false
            0-1-100         | 0-2-101         | 0-1-100 | true
            0-1-100         | 0-2-131         | 0-2-130 | false
            0-1-100,0-9-7   | 0-1-100         | 0-1-100 | true
            0-1-100,4-1-7   | 0-1-100         | 0-1-100 | false
            """)
    void aReplicaMustHaveAppliedAllThatWasRead(String read, String logged, String applied, boolean has) {
        assertThat(MariaDbState.parse(read).isAppliedBy(MariaDbState.parse(logged), MariaDbState.parse(applied)))
                .isEqualTo(has);
    }

    @Test
    void progressIsReadAsItWasWritten() {
        MariaDbState read = MariaDbState.parse("[0-1-100,0-9-7,\n1-1-5]");
        MariaDbProgress progress = new MariaDbProgress(
                read, read.between(MariaDbState.parse("0-1-90,1-1-5"), MariaDbState.parse("0-1-120,1-1-5")));

        assertThat(progress)
                .hasToString("0-1-100,0-9-7,1-1-5 awaiting 0-1-100")
                .isEqualTo(MariaDbProgress.parse(progress.toString()));
    }

    @Test
    void aSetOfMySqlsHasNoGtidOfMariaDbs() {
        assertThat(MariaDbState.parse("12345678-1234-1234-1234-123456789012:1-5")
                        .numbers())
                .isEmpty();
    }
}
