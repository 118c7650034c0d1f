package dev.accrete.merge.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.settings.Settings;
import dev.accrete.merge.read.Round.Range;
import java.util.List;
import org.junit.jupiter.api.Test;

class RoundTest {
    /** A table whose boundaries are 10, 20 and 30. */
    private static List<String> boundary(List<String> after) {
        int next = (after.isEmpty() ? 0 : Integer.parseInt(after.get(0))) + 10;
        return next > 30 ? List.of() : List.of(String.valueOf(next));
    }

    @Test
    void aRoundHasOneRangeForEachTask() {
        assertThat(Round.ranges(List.of(), 2, RoundTest::boundary))
                .containsExactly(new Range(List.of(), List.of("10")), new Range(List.of("10"), List.of("20")));
    }

    @Test
    void theLastRoundEndsWithAnOpenRange() {
        assertThat(Round.ranges(List.of("20"), 8, RoundTest::boundary))
                .containsExactly(new Range(List.of("20"), List.of("30")), new Range(List.of("30"), List.of()));
    }

    @Test
    void aRateLimitShrinksRangesButNeverToNothing() {
        assertThat(Round.rowsPerRange(new Settings.Read(4, 50_000, 0))).isEqualTo(50_000);
        assertThat(Round.rowsPerRange(new Settings.Read(4, 50_000, 400))).isEqualTo(500);
        assertThat(Round.rowsPerRange(new Settings.Read(16, 50_000, 1))).isEqualTo(1);
        assertThat(Round.rowsPerRange(new Settings.Read(1, 50_000, Integer.MAX_VALUE)))
                .isEqualTo(50_000);
    }

    @Test
    void eachTaskOfALoadGetsAdjoiningRangesAndNoneGetsNothing() {
        List<Range> ranges = Round.ranges(List.of(), 8, RoundTest::boundary);
        Round round = new Round(ranges, "", false, 0);

        assertThat(round.among(3)).containsExactly(ranges.subList(0, 1), ranges.subList(1, 2), ranges.subList(2, 4));
        assertThat(round.among(9)).hasSize(4).allMatch(share -> share.size() == 1);
        assertThat(round.progress(35).done()).isTrue();
    }

    @Test
    void theRoundsOfALoadGrowWithIt() {
        Settings.Read free = new Settings.Read(4, 100_000, 0);

        assertThat(Loading.rangesPerTask(free, 0)).isEqualTo(16);
        assertThat(Loading.rangesPerTask(free, 20_000_000)).isEqualTo(50);
        assertThat(Loading.rangesPerTask(free, 5_000_000_000L)).isEqualTo(128);
        assertThat(Loading.rangesPerTask(new Settings.Read(4, 100_000, 400), 0)).isEqualTo(1);
    }
}
