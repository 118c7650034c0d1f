package dev.accrete.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.merge.SourceRead.Range;
import java.util.List;
import org.junit.jupiter.api.Test;

class SourceReadTest {
    /** A table whose boundaries are 10, 20 and 30. */
    private static List<String> boundary(List<String> after) {
        int next = (after.isEmpty() ? 0 : Integer.parseInt(after.get(0))) + 10;
        return next > 30 ? List.of() : List.of(String.valueOf(next));
    }

    @Test
    void aRoundHasOneRangeForEachTask() {
        assertThat(SourceRead.ranges(List.of(), 2, SourceReadTest::boundary))
                .containsExactly(new Range(List.of(), List.of("10")), new Range(List.of("10"), List.of("20")));
    }

    @Test
    void theLastRoundEndsWithAnOpenRange() {
        assertThat(SourceRead.ranges(List.of("20"), 8, SourceReadTest::boundary))
                .containsExactly(new Range(List.of("20"), List.of("30")), new Range(List.of("30"), List.of()));
    }

    @Test
    void aRateLimitShrinksRangesButNeverToNothing() {
        assertThat(SourceRead.rowsPerRange(50_000, 4, 0)).isEqualTo(50_000);
        assertThat(SourceRead.rowsPerRange(50_000, 4, 400)).isEqualTo(500);
        assertThat(SourceRead.rowsPerRange(50_000, 16, 1)).isEqualTo(1);
        assertThat(SourceRead.rowsPerRange(50_000, 1, Integer.MAX_VALUE)).isEqualTo(50_000);
    }
}
