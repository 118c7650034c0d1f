package dev.accrete.merge.small;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TiersTest {
    private static final Tiers TIERS = new Tiers(4, 1_000_000);

    private static List<Long> chosen(Long... rows) {
        return TIERS.choose(List.of(rows), Long::longValue);
    }

    @Test
    void smallFilesAreJoinedOnceThereAreEnoughAndALargeOneIsLeft() {
        assertThat(chosen(900_000L, 5L, 7L, 6L)).isEmpty();
        assertThat(chosen(900_000L, 5L, 7L, 6L, 9_000L)).containsExactly(5L, 6L, 7L, 9_000L);
    }

    @Test
    void noFileIsWrittenAgainJustToAddALittle() {
        assertThat(chosen(50_000L, 100L, 100L, 100L)).isEmpty();
    }

    @Test
    void noFileGrowsPastTheLimit() {
        assertThat(chosen(300_000L, 300_000L, 300_000L, 300_000L)).isEmpty();
    }

    @Test
    void aTableThatIsMergedForLongKeepsFewFilesAndWritesEachRowFewTimes() {
        List<Long> files = new ArrayList<>();
        long written = 0;
        for (int merge = 1; merge <= 2_000; merge++) {
            files.add(400L + merge % 7);
            List<Long> joined = merge % 8 == 0 ? TIERS.choose(files, Long::longValue) : List.of();
            if (!joined.isEmpty()) {
                joined.forEach(files::remove);
                files.add(joined.stream().mapToLong(Long::longValue).sum());
                written += files.get(files.size() - 1);
            }
            assertThat(files).hasSizeLessThan(24);
        }
        assertThat(written)
                .isLessThan(6 * files.stream().mapToLong(Long::longValue).sum());
    }
}
