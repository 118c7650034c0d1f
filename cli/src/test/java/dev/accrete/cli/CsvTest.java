package dev.accrete.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "=1+1 | '=1+1",
                "+1+1 | '+1+1",
                "-1+1 | '-1+1",
                "@SUM(A1) | '@SUM(A1)",
                "~ =1~ | ' =1",
                "＝1 | '＝1",
                "a;=1 | a;'=1",
                "a;\"=1 | a;'\"=1",
                "~\t=1~ | ~\t'=1~",
                "~a\r\n=1~ | ~a\r\n'=1~"
            })
    void aFormulaBecomesText(String exact, String safe) {
        assertThat(Csv.withoutFormulas(exact)).isEqualTo(safe);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-5", "-0.25", "-1.0E-7", "a=b", "2027-01-14", "ada@example.com", "a; b"})
    void numbersAndPlainTextStayAsTheyAre(String text) {
        assertThat(Csv.withoutFormulas(text)).isEqualTo(text);
    }
}
